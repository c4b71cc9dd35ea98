#!/bin/sh
# The address goes into .env, where the commands in Render's shell find it too.
set -eu
if [ ! -e .env ]; then
  receptionist init --env-only
  sed -i "s|^RECEPTIONIST_PUBLIC_URL=.*|RECEPTIONIST_PUBLIC_URL=${RENDER_EXTERNAL_URL:-}|" .env
fi
exec receptionist serve --host 0.0.0.0 --port "$PORT"
