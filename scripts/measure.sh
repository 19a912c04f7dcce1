# shellcheck shell=bash disable=SC2154
# ./dev bench and ./dev fuzz, which both need optimised builds.

FUZZ_TARGETS=(mir ir logs run-lines patterns links passes)
# A WebAssembly module has no more.
FUZZ_MEMORY_KB=4000000

need_release_tools() {
  need_web_toolchain
  need_oracle
  cargo build --profile quick --locked --package passlens --package xtask
}

# With a text, only the command line's rows whose names contain it.
bench() {
  local status=0
  need_release_tools
  [ -x /usr/bin/time ] || debian_install time || die "this needs GNU time"
  have dot || debian_install graphviz || die "this needs Graphviz"
  export PASSLENS_BIN=$PWD/target/quick/passlens
  target/quick/xtask bench "$@" || status=1
  if [ $# -eq 0 ]; then
    need_chromium
    need_node_modules
    npm --prefix web run --silent bench || status=1
  fi
  return $status
}

# The arguments go to each target: see `cargo xtask fuzz --help`.
fuzz() {
  need_release_tools
  ulimit -v $FUZZ_MEMORY_KB
  printf '%s\n' "${FUZZ_TARGETS[@]}" |
    xargs -P "$(getconf _NPROCESSORS_ONLN)" -I TARGET target/quick/xtask fuzz TARGET "$@"
}
