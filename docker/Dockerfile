# From the repository's root:
#   docker build -f docker/Dockerfile -t eaves .
#   docker build -f docker/Dockerfile -t eaves-gpu --target gpu .

FROM python:3.14-slim-trixie AS wheel
COPY . /source
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /source


FROM python:3.14-slim-trixie AS base
# LightGBM needs libgomp, and rasterio and osmium libexpat. tini reaps the workers' orphans.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 libgomp1 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home eaves \
    && install --directory --owner eaves --mode 700 /data
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    pip install --no-cache-dir "$(ls /wheel/*.whl)[s3,ifc]"
COPY --chmod=755 docker/worker_health.py /usr/local/bin/worker-health
ENV EAVES_DATA_DIR=/data
VOLUME /data
WORKDIR /data
ENTRYPOINT ["tini", "--", "eaves"]


# PyPI's torch brings CUDA with it, and ldconfig shows those libraries to ONNX Runtime.
FROM base AS gpu
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    pip install --no-cache-dir "$(ls /wheel/*.whl)[train]" \
    && pip uninstall --yes onnxruntime \
    && pip install --no-cache-dir "onnxruntime-gpu>=1.32,<2" \
    && ls -d /usr/local/lib/python3.14/site-packages/nvidia/*/lib >/etc/ld.so.conf.d/nvidia.conf \
    && ldconfig
USER 10001
HEALTHCHECK --start-period=1m CMD ["worker-health"]
CMD ["worker", "--queue", "gpu"]


FROM base AS eaves
USER 10001
EXPOSE 8000
HEALTHCHECK --start-period=5m --start-interval=3s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://localhost:8000/healthz')"]
CMD ["up", "--host", "0.0.0.0"]
