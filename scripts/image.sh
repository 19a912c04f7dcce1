# shellcheck shell=bash disable=SC2154
# ./dev image: builds the Dockerfile and tests the result, with no container engine and no image
# registry. The two base images are stand-ins, made here.

STORE=$TOOLS/images
CA_BUNDLE=/etc/ssl/certs/ca-certificates.crt
BUILDAH=(buildah --root "$STORE/storage" --runroot "$STORE/run" --storage-driver vfs)
export BUILDAH_ISOLATION=chroot

# Debian with micromamba. It trusts what this machine trusts, for a proxy's sake.
need_base_image() {
  local container root=$scratch/rootfs
  ! "${BUILDAH[@]}" inspect --type image localhost/base >/dev/null 2>&1 || return 0
  debootstrap --variant=minbase --include=ca-certificates bookworm "$root" >/dev/null
  rm "$root"/var/cache/apt/archives/*.deb
  cp "$CA_BUNDLE" "$root/etc/ssl/host.crt"
  cp "$(command -v micromamba)" "$root/bin/"
  container=$("${BUILDAH[@]}" from scratch)
  "${BUILDAH[@]}" add --quiet "$container" "$root" / >/dev/null
  "${BUILDAH[@]}" config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    --env={SSL_CERT_FILE,CURL_CA_BUNDLE,NODE_EXTRA_CA_CERTS}=/etc/ssl/host.crt \
    --env={MAMBA_SSL_VERIFY,CARGO_HTTP_CAINFO}=/etc/ssl/host.crt "$container"
  "${BUILDAH[@]}" commit --quiet --rm "$container" localhost/base >/dev/null
}

# setting FILTER: from the image's configuration.
setting() { "${BUILDAH[@]}" inspect --type image localhost/passlens | jq -r ".Docker.config | $1"; }

inside() { "${BUILDAH[@]}" run "${mounts[@]}" "$container" -- "$@"; }

is_healthy() {
  inside env "PASSLENS_LISTEN=${url#http://}" sh -c "$(setting '.Healthcheck.Test[1]')"
}

offers() { get /api/v1/engines | jq -e --arg tool "$1" 'any(.engines[].tools[]; . == $tool)'; }

compiles() {
  local request='{engine: "llvm", name: "a", source: ., pick: {kind: "command", line: $line}}'
  jq -Rs --arg line "$2" "$request" "testdata/source/$1" |
    curl --fail --silent --noproxy '*' --json @- "$url/api/v1/explore" |
    jq -e '.trace.functions != [] and all(.diagnostics[]; .severity != "error")'
}

finds() { get "/api/v1/search?q=$1&path=corpus/" | jq -e '.total.files > 0'; }

browser_tests() {
  cp "$("${BUILDAH[@]}" mount "$container")/usr/local/bin/passlens" "$scratch/passlens"
  PASSLENS_URL=$url PASSLENS_BIN=$scratch/passlens npm --prefix web test >&2
}

check_image() {
  local command
  container=$("${BUILDAH[@]}" from --pull-never localhost/passlens)
  trap 'stop_server; "${BUILDAH[@]}" rm "$container" >/dev/null; rm -rf "$scratch"' EXIT
  install -d -o "$(setting .User)" "$scratch/data"
  cp -R fixtures "$scratch/corpus"
  cp testdata/source/libc-headers.c "$scratch/data"
  mounts=(--volume "$scratch/data:/data" --volume "$scratch/corpus:/corpus:ro")
  mapfile -t command < <(setting '.Cmd[]')
  start_server "${BUILDAH[@]}" run "${mounts[@]}" --env PASSLENS_LISTEN=127.0.0.1:0 \
    "$container" -- "${command[@]}"

  expect "it does not run as root" [ "$(inside id -u)" -gt 0 ]
  expect "its health check passes" is_healthy
  expect "it keeps links in the volume" [ -s "$scratch/data/links.sqlite" ]
  expect "it searches the mounted corpus" finds RUN:
  expect "it has LLVM with clang" offers clang
  expect "it has C's headers for bare metal" compiles libc-headers.c "clang --target=arm-none-eabi"
  expect "it has C's headers for Linux" compiles libc-headers.c "clang --target=aarch64-linux-gnu"
  expect "it has C++'s headers" compiles template.cpp clang++
  expect "it judges the loops of C with libc's headers" judges_loops /data/libc-headers.c \
    inside passlens
  expect "the browser tests pass against it" browser_tests
  [ "$failures" -eq 0 ]
}

# With the argument `check`, it tests the image that was built last.
image() {
  [ "$(id -u)" -eq 0 ] || die "this needs root, for debootstrap and chroot"
  have micromamba || die "this needs micromamba on PATH"
  need_programs buildah debootstrap curl jq
  need_oracle
  need_chromium
  need_node_modules
  make_scratch
  need_base_image
  [ "${1:-}" = check ] || "${BUILDAH[@]}" build --format docker --pull-never \
    --build-arg BASE=localhost/base --build-arg MICROMAMBA=localhost/base --tag localhost/passlens .
  check_image
}
