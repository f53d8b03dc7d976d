# docs/deployment.md says how to use this.
name: morelike

x-morelike: &morelike
  build: .
  init: true
  restart: unless-stopped

x-pictures: &pictures
  type: bind
  source: ${PICTURES:?Set PICTURES to the folder of pictures}
  target: /pictures
  read_only: true
  bind:
    create_host_path: false

services:
  server:
    <<: *morelike
    command: [morelike, serve, /pictures, --host, 0.0.0.0, --port, "8000", --no-browser]
    environment:
      MORELIKE_DATABASE_URL: postgresql://morelike@database/morelike
      # Not in the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a password of your own}
      MORELIKE_TOKEN: ${MORELIKE_TOKEN:-}
      MORELIKE_PATH_PREFIX: ${MORELIKE_PATH_PREFIX:-}
      MORELIKE_PUBLIC_URL: ${MORELIKE_PUBLIC_URL:-}
      MORELIKE_ROOTS: /pictures
    volumes: [*pictures, "data:/data", "models:/models"]
    ports: ["${LISTEN:-127.0.0.1:8000}:8000"]
    networks: [default, cluster]
    depends_on:
      database:
        condition: service_healthy
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection("127.0.0.1", 8000); c.request("GET", "/api/v1/health"); assert c.getresponse().status == 200
      interval: 15s
      start_period: 60s

  database:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: morelike
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a password of your own}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which is closed until a new database has been set up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, morelike]
      interval: 5s
      start_period: 60s

  # Whoever reaches these can run code on them, so they publish no port.
  scheduler:
    <<: *morelike
    profiles: [cluster]
    command: [dask, scheduler, --host, scheduler, --port, "8786", --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    networks: [cluster]
    healthcheck:
      test: [CMD, python, -c, 'import distributed; distributed.Client("tcp://scheduler:8786").close()']
      interval: 15s
      start_period: 60s

  worker:
    <<: *morelike
    profiles: [cluster]
    # Dask's own limit is a share of the host's memory for each thread, which may not hold a model.
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "${WORKER_THREADS:-2}", --memory-limit, "${WORKER_MEMORY:-4GB}", --no-dashboard, --dashboard-address, "127.0.0.1:8788"]
    volumes: [*pictures, "models:/models"]
    networks: [cluster]
    deploy:
      replicas: ${WORKERS:-2}
    depends_on:
      scheduler:
        condition: service_healthy
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection("127.0.0.1", 8788); c.request("GET", "/health"); assert c.getresponse().status == 200
      interval: 15s
      start_period: 60s

networks:
  cluster:

volumes:
  data:
  database:
  models:
