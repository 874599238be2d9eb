# The other programs that the tests run against px. Sourced after tools.sh.

has_python_drivers() { "$1" -c 'import psycopg, asyncpg' 2>/dev/null; }

find_python() {
  local python
  for python in python3 /usr/bin/python3 "$tools/python/bin/python3"; do
    if has_python_drivers "$python"; then
      command -v "$python"
      return 0
    fi
  done
  return 1
}

# Sets PX_PYTHON to a Python with psycopg and asyncpg.
need_python_drivers() {
  find_python >/dev/null || from_debian python3-psycopg python3-asyncpg ||
    from_conda python python psycopg asyncpg || cannot_install "psycopg 3 and asyncpg"
  PX_PYTHON=$(find_python)
  export PX_PYTHON
}

# Puts node on the PATH, and its driver on NODE_PATH.
need_node_driver() {
  PATH=$PATH:$tools/node/bin
  have npm || from_conda node nodejs || from_debian nodejs npm || cannot_install Node.js
  export NODE_PATH=$tools/npm/node_modules
  if [[ ! -d $NODE_PATH/pg ]]; then
    say "installing pg from npm into $tools/npm"
    npm install --silent --no-audit --no-fund --prefix "$tools/npm" pg@8 >&2
  fi
}

# Puts chromium on the PATH if it can be had: only Debian has it.
need_chromium() {
  have chromium || from_debian chromium || say "without Chromium, the web page is not tested in a browser"
}
