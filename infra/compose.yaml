# The receptionist on PostgreSQL, behind Caddy. It reads .env in this folder: see docs/operator/install.md.
name: receptionist

x-every-service: &every-service
  restart: unless-stopped
  logging:
    driver: local # it rotates, unlike the default

services:
  receptionist:
    <<: *every-service
    build: ..
    init: true
    env_file: .env
    environment:
      DATABASE_URL: postgresql://receptionist:${POSTGRES_PASSWORD:?set it in infra/.env}@postgres/receptionist
      RECEPTIONIST_PUBLIC_URL: https://${DOMAIN:?set it in infra/.env}
      RECEPTIONIST_DRAIN_SECONDS: "300"
      # Only Caddy can reach the port, and the limit on failed logins needs the visitor's address.
      FORWARDED_ALLOW_IPS: "*"
    stop_grace_period: 340s # the drain and 30 seconds of closing must fit
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      postgres:
        condition: service_healthy
      caddy: # so that it stops last, and carries the calls that are finishing
        condition: service_started

  postgres:
    <<: *every-service
    image: postgres:17
    environment:
      POSTGRES_USER: receptionist
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in infra/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while the image sets up a new database, a temporary server answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=receptionist]
      interval: 5s
      retries: 12

  caddy:
    <<: *every-service
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN:?set it in infra/.env}
      UPSTREAM: receptionist:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  data:
  postgres:
  certificates:
