# docs/machines.md says how to start it. Settings go in a file .env beside this one.
name: eaves

x-eaves: &eaves
  build: { context: .., dockerfile: docker/Dockerfile }
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]
  environment:
    DATABASE_URL: postgresql://eaves@database/eaves
    PGPASSWORD: ${EAVES_DB_PASSWORD:?set it in docker/.env}
    EAVES_SECRET_KEY: ${EAVES_SECRET_KEY:?set it in docker/.env}
    EAVES_PUBLIC_URL: ${EAVES_PUBLIC_URL:-http://localhost:8000}
    # Each of these is passed on only if it is set.
    EAVES_WORKERS:
    EAVES_S3_URL:
    EAVES_S3_ENDPOINT:
    EAVES_S3_REGION:
    EAVES_S3_ACCESS_KEY:
    EAVES_S3_SECRET_KEY:

x-worker: &worker
  <<: *eaves
  depends_on:
    web: { condition: service_healthy }
  healthcheck: { test: [CMD, worker-health], start_period: 1m }

services:
  database:
    build: { context: ., dockerfile: database.Dockerfile }
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    shm_size: 1gb
    command: [-cshared_buffers=256MB, -cwork_mem=32MB, -cmax_wal_size=4GB, -crandom_page_cost=1.1, -cjit=off, -cmax_connections=200]
    ports: ["${EAVES_DB_LISTEN:-127.0.0.1:5432}:5432"]
    volumes: ["database:/var/lib/postgresql"]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
      EAVES_DB_PASSWORD: ${EAVES_DB_PASSWORD:?set it in docker/.env}

  web:
    <<: *eaves
    ports: ["${EAVES_LISTEN:-127.0.0.1:8000}:8000"]
    depends_on:
      database: { condition: service_healthy }

  worker:
    <<: *worker
    command: [worker]

  gpu:
    <<: *worker
    profiles: [gpu]
    build: { context: .., dockerfile: docker/Dockerfile, target: gpu }
    gpus: all

volumes:
  data:
  database:
