# shellcheck shell=bash
# What ./dev needs, and how each thing is found or installed.

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/passlens
DEBIAN_LLVM=/usr/lib/llvm-22/bin

have() { command -v "$1" >/dev/null; }

die() {
  echo "dev: $*" >&2
  exit 1
}

# In CI a check may not be skipped, so what it needs may not be missing.
do_without() {
  [ -z "${CI:-}" ] || die "$1"
  echo "dev: $1; the checks that need it will say that they were skipped" >&2
}

# conda_install FOLDER PACKAGE…: fails where there is no conda client.
conda_install() {
  local folder=$1 client
  shift
  for client in micromamba mamba conda; do
    if have $client; then
      echo "dev: installing $* from conda-forge into $folder" >&2
      $client create --yes --quiet --prefix "$folder" --channel conda-forge "$@" >/dev/null
      return
    fi
  done
  return 1
}

# debian_install PACKAGE…: fails where there is no apt, or no right to use it.
debian_install() {
  local missing=() package as_root=()
  have apt-get || return 1
  for package; do
    dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  echo "dev: installing ${missing[*]} with apt" >&2
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_web_toolchain() {
  have cargo || die "passlens needs Rust 1.95 or later: see https://rustup.rs"
  have npm || debian_install nodejs npm || die "passlens needs Node.js 20 or later, with npm"
  [ -z "${PASSLENS_WASM_RUSTC:-}" ] || return 0
  [ ! -d "$(rustc --print sysroot)/lib/rustlib/wasm32-unknown-unknown" ] || return 0
  local rust=$TOOLS/rust-wasm
  if [ -x "$rust/bin/rustc" ] ||
    conda_install "$rust" rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0; then
    export PASSLENS_WASM_RUSTC=$rust/bin/rustc
  else
    rustup target add wasm32-unknown-unknown
  fi
}

need_node_modules() {
  [ web/node_modules/.package-lock.json -nt web/package-lock.json ] ||
    npm --prefix web ci --no-audit --no-fund
}

need_chromium() {
  [ -n "${CHROMIUM:-}" ] || have chromium-headless-shell ||
    debian_install chromium-headless-shell fonts-dejavu-core || have chromium ||
    debian_install chromium fonts-dejavu-core ||
    do_without "no Chromium on PATH or in CHROMIUM"
}

need_firefox() {
  have firefox-esr || have firefox || debian_install firefox-esr || do_without "no Firefox on PATH"
}

# Stock llc and opt come first: Debian's build differs in its CPU defaults.
need_oracle() {
  bring_headers || do_without "no headers for bare metal (they come from Debian, through apt-get)"
  export PASSLENS_HEADERS=${PASSLENS_HEADERS:-$TOOLS/headers}
  [ -z "${PASSLENS_ORACLE:-}" ] || return 0
  local stock=$TOOLS/llvm-22
  [ -x "$stock/bin/llc" ] || conda_install "$stock" llvm-tools=22.1 ||
    do_without "no stock LLVM 22 (it comes from conda-forge, through micromamba, mamba or conda)"
  debian_install llvm-22-tools llvm-22-dev clang-22 lld-22 llvm-14 llvm-19 g++ \
    libnewlib-dev qemu-user qemu-system-arm ripgrep postgresql ||
    do_without "could not install FileCheck, clang and the other tools that tests compare with"
  export PASSLENS_ORACLE=$stock/bin:$DEBIAN_LLVM
}

# use_llvm_tests FOLDER: the acceptance files, if any, lie beside it.
use_llvm_tests() {
  [ -d "$1" ] || die "$1 is not a folder of LLVM tests"
  PASSLENS_LLVM_TESTS=$(cd "$1" && pwd)
  export PASSLENS_LLVM_TESTS
  [ ! -d "$PASSLENS_LLVM_TESTS/../acceptance" ] || export PASSLENS_SHARED=${PASSLENS_LLVM_TESTS%/*}
}
