# One image for every part of a farm. All is built here, so a container needs no network, and writes only to /tmp and
# /var/cache/lark. docs/kubernetes.md has the commands.
FROM debian:bookworm-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/cache/lark lark

WORKDIR /opt/lark
ENV LARK_ENV=/opt/toolchain

# The toolchain has a layer of its own, which a change to the sources leaves alone.
COPY environment.yml ./
COPY scripts/setup.sh scripts/
RUN LARK_HOME=/opt/lark LARK_CACHE_DIR=/tmp/setup bash -euc 'source scripts/setup.sh; create_environment' \
    && rm -rf /tmp/setup /root/.cache \
    && chmod -R a+rX /opt/toolchain

COPY . .
RUN LARK_CACHE_DIR=/tmp/setup ./lark --version \
    && /opt/toolchain/bin/python -m compileall -q python \
    && find build \( -name '*.o' -o -name '*.a' -o -name '*.gch' \) -delete \
    && rm -rf /tmp/setup \
    && chmod -R a+rX .

ENV PATH=/opt/toolchain/bin:$PATH LARK_SKIP_BUILD=1 LARK_CACHE_DIR=/var/cache/lark
USER 10001:10001
ENTRYPOINT ["/opt/lark/lark"]
CMD ["--help"]
