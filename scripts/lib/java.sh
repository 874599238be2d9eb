# Finds a Java that is new enough. Sourced by bin/px and by the scripts.
java_version=25

# find_java PROGRAM [HOME...]: prints the first Java home that has bin/PROGRAM.
find_java() {
  local program=$1 on_path home major
  shift
  on_path=$(readlink -f "$(command -v "$program")" 2>/dev/null) || true
  for home in "${JAVA_HOME:-}" "${on_path%/bin/*}" "$@" /usr/lib/jvm/* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    [[ -n $home && -x $home/bin/$program && -f $home/release ]] || continue
    major=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
    if ((${major:-0} >= java_version)); then
      echo "$home"
      return 0
    fi
  done
  return 1
}
