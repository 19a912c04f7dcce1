# docker build -t passlens .
# docker run -p 8080:8080 -v passlens:/data -v ~/llvm-project/llvm/test:/corpus:ro passlens

ARG BASE=docker.io/library/debian:bookworm-slim
ARG MICROMAMBA=docker.io/mambaorg/micromamba:2

FROM ${MICROMAMBA} AS micromamba

FROM ${BASE} AS conda
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates
COPY --from=micromamba /bin/micromamba /usr/local/bin/

# Stock LLVM comes from conda-forge: Debian's build has other CPU defaults.
FROM conda AS llvm
RUN micromamba create -y -q -p /opt/llvm -c conda-forge llvm-tools=22.1 clang-22=22.1 \
 && cd /opt/llvm \
 && ln -sf clang-22 bin/clang \
 && rm -rf conda-meta include share lib/cmake lib/clang/*/lib lib/*.a \
 && bin/llc --version && bin/clang --version

FROM conda AS headers
COPY scripts/toolchain.sh /
RUN bash -c 'source /toolchain.sh && unpack_headers /opt/headers'

FROM conda AS build
RUN micromamba create -y -q -p /opt/tools -c conda-forge \
      rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0 nodejs=22 \
 && apt-get install -y --no-install-recommends gcc libc6-dev
ENV PATH=/opt/tools/bin:$PATH
WORKDIR /src
COPY . .
RUN cargo build --release --locked

FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --home-dir /data passlens \
 && install -d -o passlens /data && install -d /corpus
COPY --from=llvm /opt/llvm /opt/llvm
COPY --from=headers /opt/headers /opt/headers
COPY --from=build /src/target/release/passlens /usr/local/bin/
COPY LICENSE /usr/share/doc/passlens/
ENV PASSLENS_LISTEN=0.0.0.0:8080 \
    PASSLENS_DATA=/data \
    PASSLENS_CORPUS=/corpus \
    PASSLENS_LLVM=/opt/llvm/bin \
    PASSLENS_HEADERS=/opt/headers \
    PASSLENS_LOG_FORMAT=json
USER 10001
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=3s \
  CMD curl --fail --silent --noproxy '*' "http://127.0.0.1:${PASSLENS_LISTEN##*:}/healthz"
CMD ["passlens", "serve"]
