# The image of a person's browser. `hearth browser build` builds it.
FROM debian:stable-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji python3 \
    && rm -rf /var/lib/apt/lists/*
