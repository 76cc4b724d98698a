# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python -m venv /opt/voxtrail
WORKDIR /source
COPY constraints.txt .
# On Linux, PyPI's torch brings several gigabytes of GPU libraries.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN /opt/voxtrail/bin/pip install --constraint constraints.txt --index-url "$TORCH_INDEX" --no-deps torch
COPY . .
RUN /opt/voxtrail/bin/pip install --constraint constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --home-dir /var/lib/voxtrail --shell /usr/sbin/nologin voxtrail \
    && install -d -o voxtrail -g voxtrail -m 700 /var/lib/voxtrail /var/cache/voxtrail /var/backups/voxtrail
COPY --from=build /opt/voxtrail /opt/voxtrail
ENV PATH=/opt/voxtrail/bin:$PATH \
    VOXTRAIL_HOME=/var/lib/voxtrail \
    HF_HOME=/var/cache/voxtrail \
    PYTHONUNBUFFERED=1
USER 10001
EXPOSE 8000
ENTRYPOINT ["voxtrail"]
CMD ["run", "web", "--bind=0.0.0.0:8000"]
