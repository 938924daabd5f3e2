"""The embedded PostGIS server, which listens only on a socket that its owner can reach."""

import fcntl
import hashlib
import os
import pwd
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import quote

from core.errors import EavesError
from eaves.paths import private_folder

USER = "eaves"
MAX_SOCKET_FOLDER_BYTES = 90  # The kernel allows 107 for the socket's whole path.
SERVER_SETTINGS = """
listen_addresses = ''
unix_socket_permissions = 0700
shared_buffers = 256MB
work_mem = 32MB
max_wal_size = 4GB
random_page_cost = 1.1
jit = off  # compiling a tile's query takes longer than running it
"""


def url() -> str:
    return f"postgis://{USER}@{quote(str(_socket_folder()), safe='')}:5432/postgres"


@contextmanager
def running() -> Iterator[None]:
    """Keep the server up for this block. Commands share it, and the last to leave stops it."""
    home = private_folder("postgres")
    with (home / "gate.lock").open("w") as gate, (home / "users.lock").open("w") as users:
        try:
            fcntl.flock(gate, fcntl.LOCK_EX)
            fcntl.flock(users, fcntl.LOCK_SH)
            _start(home)
            fcntl.flock(gate, fcntl.LOCK_UN)
            yield
        finally:
            fcntl.flock(gate, fcntl.LOCK_EX)
            try:
                fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                pass
            else:
                _postgres("pg_ctl", "stop", "--mode=fast", "--pgdata", home / "cluster")


def _start(home: Path) -> None:
    cluster, sockets = home / "cluster", _socket_folder()
    if not cluster.exists():
        _create(cluster)
    if _postgres("pg_ctl", "status", "--pgdata", cluster).returncode == 0:
        return
    sockets.parent.mkdir(mode=0o700, exist_ok=True)
    if sockets.parent.lstat().st_uid != os.geteuid():
        raise EavesError(f"{sockets.parent} belongs to another user. Run Eaves as that user.")
    _make_server_folder(sockets)
    quoted = str(sockets).replace("'", "''")
    settings = f"{SERVER_SETTINGS}unix_socket_directories = '\"{quoted}\"'\n"
    (cluster / "postgresql.conf").write_text(settings)
    log = cluster / "server.log"
    if _postgres("pg_ctl", "start", "--timeout=600", "--pgdata", cluster, "--log", log).returncode:
        raise EavesError(f"The embedded database did not start. {log} says why.")


def _create(cluster: Path) -> None:
    # Made under another name, so that an interrupted start leaves no half cluster.
    draft = cluster.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    _make_server_folder(draft)
    locale = (
        "--encoding=UTF8",
        "--locale=C",
        "--locale-provider=builtin",
        "--builtin-locale=C.UTF-8",
    )
    result = _postgres("initdb", "--auth=trust", f"--username={USER}", *locale, "--pgdata", draft)
    if result.returncode:
        raise EavesError(f"The embedded database could not be created: {result.stderr.strip()}")
    draft.rename(cluster)


def _socket_folder() -> Path:
    folder = private_folder("postgres") / "socket"
    if len(bytes(folder)) <= MAX_SOCKET_FOLDER_BYTES:
        return folder
    return Path("/tmp", f"eaves-{hashlib.sha256(bytes(folder)).hexdigest()[:16]}", "socket")


def _make_server_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    if os.geteuid() == 0:
        shutil.chown(folder, "nobody")


def _postgres(program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    prefix = Path(sys.prefix).with_name("db")
    if not (prefix / "bin" / program).exists():
        raise EavesError(
            "This installation has no embedded database. Set DATABASE_URL to a PostGIS database, "
            "or start Eaves with ./run."
        )
    environment = {
        "PATH": os.defpath,
        "PROJ_DATA": f"{prefix}/share/proj",
        "GDAL_DATA": f"{prefix}/share/gdal",
        "PROJ_NETWORK": "OFF",
    }
    return subprocess.run(
        [*_drop_root(), prefix / "bin" / program, *arguments],
        env=environment,
        cwd="/",
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        start_new_session=True,
    )


@cache
def _drop_root() -> list[str]:
    """The command prefix that runs PostgreSQL, which refuses root, as `nobody`.

    That user still has to reach root's private folders. The capability for just that is missing
    in most containers, which grant a wider one.
    """
    if os.geteuid() != 0:
        return []
    nobody = pwd.getpwnam("nobody")
    if setpriv := shutil.which("setpriv"):
        for capability in ("dac_read_search", "dac_override"):
            command = [
                *(
                    setpriv,
                    f"--reuid={nobody.pw_uid}",
                    f"--regid={nobody.pw_gid}",
                    "--clear-groups",
                ),
                *(f"--inh-caps=+{capability}", f"--ambient-caps=+{capability}"),
            ]
            if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
                return command
    raise EavesError(
        "PostgreSQL will not run as root, and setpriv could not change user. "
        "Run Eaves as an ordinary user, or set DATABASE_URL."
    )
