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

node_version=26
pg_driver=pg@8.23.1

has_node() { have node && (($(node --print 'parseInt(process.versions.node)') >= node_version)); }

# Puts node on the PATH, and its driver on NODE_PATH.
need_node_driver() {
  has_node || PATH=$tools/node/bin:$PATH
  has_node || from_conda node "nodejs=$node_version" || cannot_install "Node.js $node_version"
  export NODE_PATH=$tools/$pg_driver/node_modules
  if [[ ! -d $NODE_PATH/pg ]]; then
    say "installing $pg_driver from npm into $tools"
    npm install --silent --no-audit --no-fund --prefix "$tools/$pg_driver" "$pg_driver" >&2
  fi
}

# Puts chromium on the PATH if it can be had: only Debian has it.
need_chromium() {
  have chromium || from_debian chromium || say "without Chromium, the web page is not tested in a browser"
}
