# Finds what px needs, and installs what is missing: from Debian where this user may, otherwise from
# conda-forge into $tools. Sourced by the scripts. Everything it prints goes to standard error.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=java.sh
. "$root/scripts/lib/java.sh"

# PostgreSQL does not run as root, so root's copy must be where other users can read it.
if ((EUID == 0)); then
  tools=${PX_TOOLS:-/var/cache/px}
else
  tools=${PX_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/px}
fi

say() { echo "px: $*" >&2; }

fail() {
  say "$*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# from_debian PACKAGE...: fails quietly if there is no apt, no privilege or no such package.
from_debian() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  have apt-get || return 1
  if ((EUID != 0)); then
    have sudo && sudo -n true 2>/dev/null || return 1
    apt=(sudo -n "${apt[@]}")
  fi
  if [[ -z ${apt_updated:-} ]]; then
    "${apt[@]}" update >&2 || true
    apt_updated=yes
  fi
  "${apt[@]}" install --simulate "$@" >/dev/null 2>&1 || return 1
  say "installing $* from Debian"
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# from_conda NAME SPEC...: makes the environment $tools/NAME.
from_conda() {
  local name=$1
  shift
  have micromamba || return 1
  say "installing $* from conda-forge into $tools/$name"
  (
    umask 022
    mkdir -p "$tools"
    rm -rf "${tools:?}/$name"
    micromamba create --quiet --yes --root-prefix "$tools/mamba" --prefix "$tools/$name" \
      --override-channels --channel conda-forge "$@" >&2
  )
}

cannot_install() {
  fail "could not install $1. Install it yourself, or install micromamba and run this again."
}

# Sets JAVA_HOME.
need_jdk() {
  if ! find_java javac "$tools/jdk/lib/jvm" >/dev/null; then
    from_debian "openjdk-$java_version-jdk-headless" || from_conda jdk "openjdk=$java_version" ||
      cannot_install "JDK $java_version"
  fi
  JAVA_HOME=$(find_java javac "$tools/jdk/lib/jvm")
  export JAVA_HOME
}

has_maven() { [[ $(cd / && mvn --version 2>/dev/null) =~ Apache\ Maven\ (3\.[1-9][0-9]|[4-9])\. ]]; }

# Puts mvn on the PATH.
need_maven() {
  has_maven && return
  PATH=$tools/maven/bin:$PATH
  has_maven || from_conda maven "maven>=3.10" || fail "px builds with Maven 3.10 or later. Install it, and run this again."
}

# maven ARGUMENT...: Maven on this project.
maven() {
  need_jdk
  need_maven
  (cd "$root" && mvn --batch-mode --no-transfer-progress "$@")
}

# Prints the folder of PostgreSQL's server programs: of that major version, or of any that will do.
find_postgres() {
  local wanted=${1:-'1[5-8]'} on_path folder
  on_path=$(readlink -f "$(command -v initdb)" 2>/dev/null) || true
  for folder in "${on_path%/*}" /usr/lib/postgresql/$wanted/bin /usr/pgsql-$wanted/bin \
    /opt/homebrew/opt/postgresql@$wanted/bin "$tools"/postgresql-$wanted/bin; do
    if [[ -x $folder/initdb && $("$folder/initdb" --version) == *") "$wanted[.a-z]* ]]; then
      echo "$folder"
      return 0
    fi
  done
  return 1
}

# need_postgres [VERSION]: as find_postgres, installing it first if need be. Debian's package also starts
# a system-wide server, so it is preferred only before 17, where conda-forge's builds lack ICU.
need_postgres() {
  local version=${1:-}
  if ! find_postgres "$version" >/dev/null; then
    { ((${version:-18} < 17)) && from_debian "postgresql-$version"; } ||
      from_conda "postgresql-${version:-18}" "postgresql=${version:-18}" ||
      from_debian "postgresql${version:+-$version}" ||
      cannot_install "PostgreSQL ${version:-15 or later}"
  fi
  find_postgres "$version"
}

# postgres_option VALUE: the programs that --pg means by a folder or by a major version.
postgres_option() {
  if [[ -d $1 ]]; then (cd "$1" && pwd); else need_postgres "$1"; fi
}

# The tests of collations need ICU.
has_icu() { [[ ! -x $1/pg_config || $("$1/pg_config" --configure) != *--without-icu* ]]; }
