# shellcheck shell=bash disable=SC2154
# What C and C++ need: clang, LLVM and the libraries' headers. None of it takes root.

# Debian's names of the Linux targets whose headers are fetched.
LINUX_TARGETS=(amd64 arm64 armhf riscv64)
# These get C's only, where the distribution has them.
C_ONLY_TARGETS=(i386 ppc64el s390x mips mipsel)

# unpack_headers FOLDER: from Debian's packages. The folder appears whole, or not at all.
unpack_headers() (
  local work options gcc target package packages=(libnewlib-dev libstdc++-arm-none-eabi-dev)
  mkdir -p "$(dirname "$1")" && work=$(mktemp -d "$1.XXXXXX") || exit
  trap 'rm -rf "$work"' EXIT
  cd "$work" && mkdir -p lists/partial cache root || exit
  # The machine's own lists of packages may be missing or old, and only root can renew them.
  options=(-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o Debug::NoLocking=1
    -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
  apt-get "${options[@]}" -qq update || exit
  gcc=$(apt-cache "${options[@]}" depends g++ | sed -n 's/.*Depends: g++-\([0-9]*\)$/\1/p')
  for target in "${LINUX_TARGETS[@]}"; do
    packages+=({libc6-dev,linux-libc-dev,"libstdc++-$gcc-dev"}"-$target-cross")
  done
  apt-get "${options[@]}" -qq download "${packages[@]}" || exit
  for target in "${C_ONLY_TARGETS[@]}"; do
    apt-get "${options[@]}" -qq download {libc6-dev,linux-libc-dev}"-$target-cross" || true
  done
  for package in ./*.deb; do
    dpkg-deb --fsys-tarfile "$package" >package.tar || exit
    # In some releases a package holds only links to another's headers, or nothing.
    tar -xf package.tar -C root --no-same-owner --wildcards '*/include/*' 2>/dev/null || true
  done
  [ -f root/usr/include/newlib/string.h ] && chmod 755 root && mv -T root "$1"
)

has_headers() { [ -d "$TOOLS/headers" ]; }

bring_headers() {
  has_headers && return
  have apt-get || return
  echo "dev: unpacking the C and C++ headers into $TOOLS/headers" >&2
  unpack_headers "$TOOLS/headers" || has_headers
}

has_clang() {
  [ -x "$TOOLS/bin/clang" ] || { is_llvm_22 clang && is_llvm_22 llc; }
}

is_llvm_22() { have "$1-22" || "$1" --version 2>/dev/null | grep -q 'version 22\.'; }

# A running server notices the links in $TOOLS/bin, so they are made last.
bring_clang() {
  local bin=$TOOLS/clang-22/bin
  has_clang && return
  rm -rf "$TOOLS/clang-22"
  if conda_install "$TOOLS/clang-22" llvm-tools=22.1 clang-22=22.1; then
    ln -sf clang-22 "$bin/clang"
  else
    # Nobody is there to type a password.
    [ "$(id -u)" -eq 0 ] || sudo -n true || return
    debian_install clang-22 llvm-22 || return
    bin=$DEBIAN_LLVM
  fi
  mkdir -p "$TOOLS/bin" && ln -sf "$bin/llc" "$bin/clang" "$TOOLS/bin/"
}

# For ./dev serve. It returns at once.
bring_toolchain_meanwhile() {
  export PATH=$TOOLS/bin:$PATH
  has_clang && { has_headers || ! have apt-get; } && return
  mkdir -p "$TOOLS"
  echo "dev: fetching clang and headers for C and C++ meanwhile; see $TOOLS/toolchain.log" >&2
  (bring_toolchain </dev/null >>"$TOOLS/toolchain.log" 2>&1 &)
}

bring_toolchain() {
  # The build comes first.
  renice 19 -p "$(exec sh -c 'echo $PPID')" >/dev/null || true
  exec 9>"$TOOLS/toolchain.lock"
  ! have flock || flock --nonblock 9 || return 0
  bring_headers || echo "dev: no headers: they come from Debian's packages, through apt-get"
  bring_clang || echo "dev: no clang: it comes through micromamba, mamba or conda, or apt as root"
}
