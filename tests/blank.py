"""A blank installation. Copying its database is far quicker than making and migrating another."""

import fcntl
import os
import subprocess
from pathlib import Path

from tests.installed import eaves

VARIABLE = "EAVES_BLANK_INSTALLATION"
"""Names its folder, which all the processes of one run share."""


def blank(data_dir):
    """Give an empty data folder the database that a first start would."""
    home = Path(os.environ[VARIABLE])
    home.mkdir(exist_ok=True)
    with (home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (settings := home / "postgres/cluster/postgresql.auto.conf").exists():
            made = eaves("migrate", data_dir=home)
            assert made.returncode == 0, made.stderr
            settings.write_text("fsync = off\n")  # No test cuts the power.
    Path(data_dir).mkdir(mode=0o700, exist_ok=True)
    subprocess.run(["cp", "-a", home / "postgres", data_dir], check=True)
    return data_dir
