"""Which PostgreSQL runs the embedded database: the one installed with Eaves, or the machine's."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from core.errors import EavesError

OLDEST_VERSION = 15  # Django's.
BUILTIN_LOCALE_VERSION = 17
EXTENSIONS = {"postgis": "PostGIS", "vector": "pgvector"}
OTHERWISE = "or set DATABASE_URL to a database on another server"


@cache
def folder() -> Path:
    own = Path(sys.prefix).with_name("db") / "bin"
    if (own / "initdb").exists():
        return own
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    if shutil.which("pg_config"):  # Debian keeps the server's programs off PATH.
        told = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True).stdout
        if initdb := shutil.which("initdb", path=told.strip()):
            return Path(initdb).parent
    raise EavesError(
        f"No PostgreSQL server is on PATH. Install one with PostGIS and pgvector, {OTHERWISE}."
    )


def environment() -> dict[str, str]:
    """A conda build's PROJ and GDAL are told where their data is. The system's know."""
    share = folder().with_name("share")
    data = {"PROJ_DATA": share / "proj", "GDAL_DATA": share / "gdal"}
    found = {name: str(path) for name, path in data.items() if path.is_dir()}
    return {"PATH": os.defpath, "PROJ_NETWORK": "OFF", **found}


def locale_options(shown: str) -> list[str]:
    """A new cluster's, from what `initdb --show` says. A server that will not do is refused."""
    facts = dict(re.findall(r"^(\w+)=(.*)", shown, re.MULTILINE))
    version = re.match(r"\d+", facts.get("VERSION", ""))
    if not version:
        raise EavesError(f"The embedded database could not be created: {shown.strip()}")
    server = f"The PostgreSQL {version[0]} in {folder()}"
    if int(version[0]) < OLDEST_VERSION:
        raise EavesError(f"{server} is too old. Install {OLDEST_VERSION} or later, {OTHERWISE}.")
    controls = {path.stem for path in Path(facts["share_path"]).glob("extension/*.control")}
    if missing := " and ".join(name for id, name in EXTENSIONS.items() if id not in controls):
        raise EavesError(f"{server} lacks {missing}. Install what it lacks, {OTHERWISE}.")
    # Unlike the C library's, the built-in locale cannot change under the indexes.
    if int(version[0]) >= BUILTIN_LOCALE_VERSION:
        return ["--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    return ["--locale=C", "--lc-ctype=C.UTF-8"]
