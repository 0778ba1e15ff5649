# Any image with Node 20 or later, and any Debian-based one with Python 3.11 or later, will do.
ARG NODE_IMAGE=node:22-bookworm-slim
ARG BASE_IMAGE=python:3.12-slim-bookworm

FROM ${NODE_IMAGE} AS web
WORKDIR /source/frontend
COPY frontend/package.json frontend/package-lock.json ./
RUN npm ci --no-audit --no-fund
COPY frontend ./
RUN npm run build

FROM ${BASE_IMAGE} AS build
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/inquest UV_PYTHON_DOWNLOADS=never UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --frozen --no-dev --all-extras --no-install-project
COPY README.md hatch_build.py ./
COPY migrations migrations
COPY eval/results eval/results
COPY backend/inquest backend/inquest
COPY --from=web /source/backend/inquest/api/static backend/inquest/api/static
RUN /opt/uv/bin/uv sync --frozen --no-dev --all-extras --no-editable

FROM ${BASE_IMAGE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home inquest \
    && install --directory --owner inquest /data
COPY --from=build /opt/inquest /opt/inquest
ENV PATH=/opt/inquest/bin:$PATH INQUEST_HOME=/data INQUEST_CACHE=/data/cache INQUEST_SANDBOX=docker
USER inquest
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["inquest"]
CMD ["serve", "--host", "0.0.0.0"]
