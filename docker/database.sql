-- Eaves gets a database of its own and no more, so the administrator adds the extensions.
\getenv password EAVES_DB_PASSWORD
CREATE USER eaves PASSWORD :'password';
CREATE DATABASE eaves OWNER eaves;
\connect eaves
CREATE EXTENSION postgis;
CREATE EXTENSION vector;
