# shellcheck shell=bash disable=SC2154
# ./dev package and ./dev install-check: passlens away from its checkout.

serves_an_asset() {
  get "$(get /explore | grep -o '/assets/[^"]*core.wasm')"
}

passes_a_fixture() {
  get /api/v1/files/fixtures/lanai/countdown.mir >"$scratch/test.mir" &&
    env -i -C / "$1" test "$scratch/test.mir"
}

# judges_loops FILE COMMAND…: FILE is libc-headers.c, as the command sees it.
judges_loops() {
  "${@:2}" loops --no-cache --json "$1" |
    jq -e 'any(.loops[]; .function == "dot" and .verdict == "tail-predicated")'
}

# check_program PROGRAM: it works with no environment, and with nothing beside it but the toolchain.
check_program() {
  start_server env -i -C / "$1" serve --listen 127.0.0.1:0 --data "$scratch/data"
  expect "it serves the home page" get /
  expect "it serves the explorer's core" serves_an_asset
  expect "it runs a built-in test" passes_a_fixture "$1"
  stop_server
  bring_headers && bring_clang || die "this needs clang and its headers"
  expect "it judges the loops of C with libc's headers" judges_loops \
    "$PWD/testdata/source/libc-headers.c" \
    env -i -C / "PATH=$TOOLS/bin:$PATH" "PASSLENS_HEADERS=$TOOLS/headers" "$1"
  [ "$failures" -eq 0 ]
}

package() {
  local name
  need_programs curl jq
  need_web_toolchain
  cargo build --release --locked
  PASSLENS_BIN=target/release/passlens need_release
  make_scratch
  name=$("$passlens" --version | tr ' ' -)-$(uname -m)-$(uname -s | tr '[:upper:]' '[:lower:]')
  mkdir -p dist "$scratch/$name" "$scratch/unpacked"
  cp -R "$passlens" README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs "$scratch/$name"
  tar -czf "dist/$name.tar.gz" -C "$scratch" "$name"
  (cd dist && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256")
  echo "dist/$name.tar.gz"
  tar -xzf "dist/$name.tar.gz" -C "$scratch/unpacked"
  check_program "$scratch/unpacked/$name/passlens"
}

# The arguments go to `cargo install`.
install_check() {
  need_programs curl jq
  need_web_toolchain
  make_scratch
  cargo install --locked --git "file://$PWD" --root "$scratch" "$@" passlens
  check_program "$scratch/bin/passlens"
}
