FROM python:3.11-slim-trixie

# Render's shell needs a user with a login shell and a ~/.ssh outside the disk.
RUN useradd --uid 1000 --create-home --shell /bin/bash receptionist \
    && install -d -o receptionist -g receptionist -m 700 /data /home/receptionist/.ssh

ARG EXTRAS=all
COPY . /src
# caldav brings urllib3-future, which finishes installing itself when Python next starts, and needs root for that.
RUN python -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --constraint /src/constraints.txt "/src[${EXTRAS}]" \
    && /opt/venv/bin/python -c "import urllib3"
# ONNX Runtime would otherwise report its use to Microsoft.
ENV PATH="/opt/venv/bin:${PATH}" PYTHONUNBUFFERED=1 ORT_DISABLE_TELEMETRY=1

USER 1000:1000
WORKDIR /data

# The models go in ~/.cache. Once the recogniser is converted, its download is dead weight, so that has a throwaway cache.
RUN HF_HUB_CACHE=/tmp/hub receptionist models \
    && rm -rf /tmp/hub \
    && receptionist models

# The business file, .env, backups and, unless DATABASE_URL says otherwise, the database.
VOLUME /data
ENV PORT=8000
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import os, urllib.request as web; web.build_opener(web.ProxyHandler({})).open(f'http://127.0.0.1:{os.environ[\"PORT\"]}/readyz', timeout=4)"]
CMD ["sh", "-c", "exec receptionist serve --host 0.0.0.0 --port \"$PORT\""]
