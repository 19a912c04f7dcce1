# shellcheck shell=bash disable=SC2154
# ./dev bench and ./dev fuzz, which both need optimised builds.

FUZZ_TARGETS=(mir ir c runs logs traces run-lines lit-config patterns links names compile-commands reports)
# The counters and comparisons that guide libFuzzer. Stable Rust has them as options of LLVM's.
FUZZ_RUSTFLAGS="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3
  -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table
  -Cllvm-args=-sanitizer-coverage-trace-compares"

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

# fuzz [SECONDS [TARGET…]]
fuzz() {
  local seconds=${1:-600} host target
  shift || true
  [ $# -gt 0 ] || set -- "${FUZZ_TARGETS[@]}"
  have c++ || debian_install g++ || die "libFuzzer needs a C++ compiler"
  host=$(rustc --print host-tuple)
  # With `--target`, build scripts get no counters.
  RUSTFLAGS=${FUZZ_RUSTFLAGS//$'\n'/} cargo build --locked --profile fuzz --target "$host" \
    --package passlens-fuzz --features libfuzzer
  for target; do mkdir -p "target/fuzz/corpus/$target"; done
  # A WebAssembly module has 1 MB of stack, and 4 GB of memory.
  ulimit -s 1024
  printf '%s\n' "$@" | xargs -P "$(getconf _NPROCESSORS_ONLN)" -I NAME \
    env PASSLENS_FUZZ=NAME PASSLENS_FUZZ_CORPUS=target/fuzz/corpus/NAME \
    "target/$host/fuzz/passlens-fuzz" target/fuzz/corpus/NAME -artifact_prefix=target/fuzz/NAME- \
    -max_total_time="$seconds" -timeout=20 -rss_limit_mb=4000 -verbosity=0 -print_funcs=0 \
    -print_final_stats=1
}
