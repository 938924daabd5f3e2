#!/usr/bin/env python
"""Succeeds if a worker of this container is connected to the database."""

import os
import socket
import sys

import psycopg

WORKERS = "SELECT FROM pg_stat_activity WHERE application_name LIKE %s"

with psycopg.connect(os.environ["DATABASE_URL"]) as database:
    found = database.execute(WORKERS, [f"eaves: % worker % on {socket.gethostname()}"])
    sys.exit(not found.rowcount)
