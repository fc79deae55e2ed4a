# Build from the repository's root: docker build -f deploy/Dockerfile -t thrice:0.1.0 .
# The base needs Python 3.11 or newer as `python3`, with venv; and sh, find and grep.
ARG BASE_IMAGE=python:3.11-slim

FROM $BASE_IMAGE AS build
WORKDIR /source
COPY pyproject.toml ./
RUN python3 -m venv /opt/thrice \
 && python3 -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
  > requirements.txt \
 && /opt/thrice/bin/pip install --no-cache-dir --requirement requirements.txt
COPY README.md LICENSE ./
COPY producers producers
COPY pipeline pipeline
COPY workers workers
RUN /opt/thrice/bin/pip install --no-cache-dir --no-deps . \
 && XDG_CACHE_HOME=/tmp /opt/thrice/bin/python -P -c "import shutil; \
from thrice.pipeline import embedder; \
shutil.copytree(embedder.fetch(embedder.DEFAULT_MODEL), '/opt/thrice/model')" \
 && chmod -R a+rX /opt/thrice/model

FROM $BASE_IMAGE
COPY --from=build /opt/thrice /opt/thrice
RUN mkdir /data && chown 10001:10001 /data && echo thrice:x:10001:10001::/data:/bin/sh >> /etc/passwd
# The root may be read-only, so another THRICE_MODEL is downloaded to /tmp.
ENV PATH=/opt/thrice/bin:$PATH \
    THRICE_MODEL=/opt/thrice/model \
    XDG_CACHE_HOME=/tmp/cache \
    THRICE_HOME=/data \
    SQLITE_TMPDIR=/data \
    THRICE_PULSE_FILE=/tmp/pulse
USER 10001
WORKDIR /data
EXPOSE 7333
HEALTHCHECK --interval=15s --start-period=30s CMD find /tmp/pulse -mmin -1 | grep -q .
ENTRYPOINT ["thrice"]
CMD ["--help"]
