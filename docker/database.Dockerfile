FROM postgres:18-trixie
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-18-postgis-3 postgresql-18-pgvector \
    && rm -rf /var/lib/apt/lists/*
COPY --chmod=644 database.sql /docker-entrypoint-initdb.d/
USER postgres
# Over TCP, which is closed until the first start has run database.sql.
HEALTHCHECK --start-period=1m --start-interval=2s CMD ["pg_isready", "--host=127.0.0.1"]
