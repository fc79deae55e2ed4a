# Build from the repository's root: docker build -f deploy/Dockerfile -t thrice:0.1.0 .
FROM python:3.11-slim AS build
ENV XDG_CACHE_HOME=/opt/thrice/cache
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY producers producers
COPY pipeline pipeline
COPY workers workers
RUN python -m venv /opt/thrice && /opt/thrice/bin/pip install --no-cache-dir .
RUN /opt/thrice/bin/python -P -c "from thrice.pipeline.stores import embedder; embedder.fetch(embedder.DEFAULT_MODEL)"
# py-rattler only downloads the embedded stack's Redis.
RUN /opt/thrice/bin/pip uninstall --yes py-rattler pip setuptools && chmod -R a+rX /opt/thrice

FROM python:3.11-slim
COPY --from=build /opt/thrice /opt/thrice
RUN useradd --uid 10001 --home-dir /data --create-home thrice
ENV PATH=/opt/thrice/bin:$PATH \
    XDG_CACHE_HOME=/opt/thrice/cache \
    THRICE_HOME=/data \
    SQLITE_TMPDIR=/data \
    THRICE_PULSE_FILE=/tmp/pulse
USER 10001
WORKDIR /data
EXPOSE 7333
HEALTHCHECK --interval=15s --start-period=30s CMD find /tmp/pulse -mmin -1 | grep -q .
ENTRYPOINT ["thrice"]
CMD ["--help"]
