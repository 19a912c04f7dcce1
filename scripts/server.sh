# shellcheck shell=bash
# What the checks of a running server share: a scratch folder, the server, and verdicts.

failures=0
server_pid=

# Leaves $scratch, which is removed on exit, after the server has been stopped.
make_scratch() {
  scratch=$(mktemp -d)
  trap 'stop_server; rm -rf "$scratch"' EXIT
}

# start_server COMMAND…: leaves $url, without a slash at its end, and $server_pid.
start_server() {
  : >"$scratch/out"
  "$@" >"$scratch/out" 2>"$scratch/log" &
  server_pid=$!
  until url=$(grep -o -m1 'http://[^/]*' "$scratch/out"); do
    kill -0 "$server_pid" 2>/dev/null || die "the server did not start: $(cat "$scratch/log")"
    sleep 0.02
  done
}

stop_server() {
  [ -n "$server_pid" ] || return 0
  kill "$server_pid" 2>/dev/null || true
  wait "$server_pid" || true
  server_pid=
}

get() { curl --fail --silent --show-error --noproxy '*' "$url$1"; }

# wait_for_phase REGEX: until the indexers reach a phase that matches.
wait_for_phase() {
  local status
  until status=$(get /api/v1/status) && jq -r .phase <<<"$status" | grep -Eq "$1"; do
    [ -n "$status" ] || die "the server stopped: $(tail "$scratch/log")"
    sleep 0.5
  done
}

# expect WHAT COMMAND…: prints a verdict, and counts a failure.
expect() {
  local what=$1
  shift
  if "$@" >/dev/null; then
    echo "ok    $what"
  else
    echo "FAIL  $what"
    failures=$((failures + 1))
  fi
}

# need_programs NAME…: each is also the name of its Debian package.
need_programs() {
  local program
  for program; do
    have "$program" || debian_install "$program" || die "this needs $program"
  done
}

# The program under test: PASSLENS_BIN, or else a release build. Leaves $passlens.
need_release() {
  [ -n "${PASSLENS_BIN:-}" ] || build
  passlens=$(realpath "${PASSLENS_BIN:-target/release/passlens}")
}
