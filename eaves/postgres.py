"""The embedded PostGIS server, which listens only on a socket that its owner can reach."""

import fcntl
import hashlib
import os
import pwd
import re
import shutil
import socket
import subprocess
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from core.errors import EavesError
from eaves import postgres_programs
from eaves.paths import DATA_DIR, private_folder

USER = "eaves"
CLUSTER = DATA_DIR / "postgres" / "cluster"
SOCKET = ".s.PGSQL.5432"
LOG_LINES = 10  # A start that fails says why within its last few.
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
    with _lock_file("users") as users:
        try:
            with _gate():
                fcntl.flock(users, fcntl.LOCK_SH)
                _start()
            yield
        finally:
            with _gate(), suppress(BlockingIOError):
                fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _postgres("pg_ctl", "stop", "--mode=fast", "--pgdata", CLUSTER)


def revive() -> None:
    """From within `running`: start the server again if it has died."""
    with _gate():
        _start()


@contextmanager
def _gate() -> Iterator[None]:
    """Lets one command at a time start or stop the server."""
    with _lock_file("gate") as gate:
        fcntl.flock(gate, fcntl.LOCK_EX)
        yield


def _lock_file(name: str) -> TextIO:
    try:
        return (private_folder("postgres") / f"{name}.lock").open("w")
    except OSError as error:
        raise EavesError(
            f"Cannot use {error.filename}: {error.strerror}. `eaves doctor` says what to do."
        ) from error


def _start() -> None:
    sockets = _socket_folder()
    if not CLUSTER.exists():
        _create(CLUSTER)
    if _is_listening():
        return
    sockets.parent.mkdir(mode=0o700, exist_ok=True)
    if sockets.parent.lstat().st_uid != os.geteuid():
        raise EavesError(f"{sockets.parent} belongs to another user. Run Eaves as that user.")
    _make_server_folder(sockets)
    _forget_dead_server()
    quoted = str(sockets).replace("'", "''")
    settings = f"{SERVER_SETTINGS}unix_socket_directories = '\"{quoted}\"'\n"
    log = CLUSTER / "server.log"
    try:
        (CLUSTER / "postgresql.conf").write_text(settings)
    except OSError as error:
        raise EavesError(f"The embedded database did not start: {error.strerror}.") from error
    if _postgres("pg_ctl", "start", "--timeout=600", "--pgdata", CLUSTER, "--log", log).returncode:
        raise EavesError(f"The embedded database did not start. {_last_complaint(log)}")


def _is_listening() -> bool:
    with socket.socket(socket.AF_UNIX) as client:
        return client.connect_ex(str(_socket_folder() / SOCKET)) == 0


def _forget_dead_server() -> None:
    """Remove its lock files, which PostgreSQL respects while any process has the id in them.

    That may be a zombie in a container, or another program after a power cut.
    """
    for lock in (CLUSTER / "postmaster.pid", _socket_folder() / f"{SOCKET}.lock"):
        with suppress(OSError):
            id = lock.read_text().partition("\n")[0]
            if not id or b"postgres" not in Path("/proc", id, "cmdline").read_bytes():
                lock.unlink()


def _last_complaint(log: Path) -> str:
    with suppress(OSError), log.open(errors="replace") as lines:
        if complaints := re.findall("(?:FATAL|PANIC): +(.+)", "".join(deque(lines, LOG_LINES))):
            return f"{log} says: {complaints[-1]}."
    return f"{log} may say why."


def _create(cluster: Path) -> None:
    # Made under another name, so that an interrupted start leaves no half cluster.
    draft = cluster.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    _make_server_folder(draft)
    shown = _postgres("initdb", "--show", "--pgdata", draft).stderr
    locale = ("--encoding=UTF8", *postgres_programs.locale_options(shown))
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
    return subprocess.run(
        [*_drop_root(), postgres_programs.folder() / program, *arguments],
        env=postgres_programs.environment(),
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
