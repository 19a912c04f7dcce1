# shellcheck shell=bash disable=SC2154
# ./dev load: a corpus of 1 GB, search against ripgrep, and 200 connections for a minute.
# ./dev strain: the costliest requests.

CORPUS_BYTES=1000000000
# A name that many tests have, and one that few have.
QUERIES=(incdec.ptr llvm.arm.neon.vshiftn)

now_ms() { date +%s%3N; }

# memory_mb FIELD: of the server, from /proc.
memory_mb() { awk -v field="$1:" '$1 == field { print int($2 / 1024) }' "/proc/$server_pid/status"; }

make_corpus() {
  local bytes copy copies
  bytes=$(find "$1" -type f -printf '%s\n' | awk '{ sum += $1 } END { printf "%.0f", sum }')
  copies=$(((CORPUS_BYTES + bytes - 1) / bytes))
  mkdir "$scratch/corpus"
  for copy in $(seq -w "$copies"); do cp -R --no-preserve=mode "$1" "$scratch/corpus/$copy"; done
  echo "      $((copies * bytes / 1000000)) MB in $(find "$scratch/corpus" -type f | wc -l) files"
}

check_start() {
  local started ms
  started=$(now_ms)
  # Without PATH it finds no LLVM, on which so many tests would take hours.
  start_server env PATH= "$passlens" serve --listen 127.0.0.1:0 --data "$scratch/data" \
    --corpus "$scratch/corpus" --rate-limit 0 --log-level warn
  get / >/dev/null
  ms=$(($(now_ms) - started))
  expect "$1: the first page after $ms ms (at most 2000)" [ "$ms" -le 2000 ]
  wait_for_phase 'running|done'
  echo "      indexed after $((($(now_ms) - started) / 1000)) s, into $(du -sm "$scratch/data" | cut -f1) MB"
  wait_for_phase 'done'
  echo "      every status known after $((($(now_ms) - started) / 1000)) s"
}

check_search() {
  local ours theirs times
  hyperfine --shell=none --warmup 2 --runs 7 --output=pipe --export-json "$scratch/times.json" \
    "curl --fail --silent --noproxy * $url/search?q=$1" \
    "rg --no-config --fixed-strings --line-number $1 $scratch/corpus" >/dev/null 2>&1
  read -r ours theirs times < <(
    jq -r '[.results[].median * 1000] | . + [.[1] / .[0]] | map(floor) | @tsv' "$scratch/times.json"
  )
  expect "$1: $ours ms, ripgrep $theirs ms, $times times faster (at least 10)" [ "$times" -ge 10 ]
}

check_connections() {
  local early late answers refused failed broken
  wrk --threads 1 --connections 200 --duration 60s --timeout 30s --script scripts/load.lua \
    "$url" >"$scratch/wrk" &
  sleep 20 && early=$(memory_mb VmRSS)
  sleep 39 && late=$(memory_mb VmRSS)
  wait $!
  read -r answers refused failed broken < <(tail -1 "$scratch/wrk")
  expect "200 connections for 60 s: $answers answers, $refused 4xx, $failed 5xx, $broken lost" \
    [ "$((answers > 0 && refused + failed + broken == 0))" = 1 ]
  expect "memory is flat: $early MB after 20 s, $late MB after 59 s (at most 10% more)" \
    [ "$((late * 10))" -le "$((early * 11))" ]
}

check_peak() {
  local peak
  peak=$(memory_mb VmHWM)
  expect "peak memory $peak MB (under 500)" [ "$peak" -lt 500 ]
}

load() {
  local query
  [ -d "${1:-}" ] || die "usage: ./dev load LLVM_TESTS"
  need_programs curl jq hyperfine wrk
  have rg || debian_install ripgrep || die "this needs ripgrep"
  need_release
  make_scratch
  make_corpus "$1"
  check_start "first start"
  for query in "${QUERIES[@]}"; do check_search "$query"; done
  check_connections
  check_peak
  stop_server
  check_start "restart"
  [ "$failures" -eq 0 ]
}

strain() {
  need_oracle
  need_release
  cargo xtask strain --passlens "$passlens" "$@"
}
