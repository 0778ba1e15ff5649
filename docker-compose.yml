# Inquest for a team. docs/team.md has the steps, and says what access to the Docker engine implies.

x-inquest: &inquest
  image: inquest
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  env_file: .env
  environment:
    INQUEST_DATABASE_URL: postgresql://inquest:${POSTGRES_PASSWORD:?Set it in .env}@database/inquest
  depends_on:
    migrate:
      condition: service_completed_successfully

x-data: &data data:/data

x-config: &config
  type: bind
  source: ./inquest.toml
  target: /data/inquest.toml
  read_only: true
  bind:
    create_host_path: false

services:
  database:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: inquest
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that the image runs while it initialises answers only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=inquest]
      interval: 3s
      retries: 20

  migrate:
    <<: *inquest
    build: .
    restart: "no"
    command: [migrate]
    depends_on:
      database:
        condition: service_healthy

  server:
    <<: *inquest
    command: [serve, --host, 0.0.0.0, --no-work]
    ports:
      - ${INQUEST_LISTEN:-127.0.0.1:8000}:8000
    volumes: [*data, *config]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/api/ready')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *inquest
    command: [worker, --health-port, "8001"]
    # Whoever controls this container controls the Docker host. The server, which faces the network, has no access.
    volumes: [*data, *config, /var/run/docker.sock:/var/run/docker.sock]
    group_add:
      - ${DOCKER_GID:?Set it in .env to the group id of /var/run/docker.sock}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8001/')"]
      interval: 10s
      start_period: 30s

volumes:
  data:
  database:
