FROM python:3.13-slim-trixie AS base
ENV PATH=/opt/threadbard/bin:$PATH PYTHONUNBUFFERED=1

FROM base AS build
WORKDIR /source
COPY requirements.txt ./
RUN python -m venv /opt/threadbard \
    && /opt/threadbard/bin/pip install --no-cache-dir --only-binary :all: --require-hashes -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . && pip check

FROM base
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home threadbard \
    && install -d -o threadbard -g threadbard -m 700 /data
COPY --from=build /opt/threadbard /opt/threadbard
ENV THREADBARD_STATE_DIR=/data/state HF_HOME=/data/models
USER 10001:10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=30s --timeout=15s --start-period=2m CMD ["threadbard", "health"]
CMD ["threadbard"]
