"""The processes of a running Eaves. None outlives the command that started it."""

import logging
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from signal import SIGKILL
from traceback import format_exception
from typing import Self

from django.db import Error, connection

from core.errors import EavesError
from core.outages import is_database_gone, is_disk_full
from eaves import installation, postgres

QUEUES = ("cpu", "gpu")
WEB_SERVER = "web server"
WATCH_SECONDS = 2
APPLICATION = "eaves: "  # Starts the name that each service gives the database.

# Waits beside the program for our end of its input to close, which happens even if we are killed
# outright. It then removes the service's folder, if it has one, and ends the whole process group.
LIFELINE = '(read -r; rm -rf -- "$0"; kill -KILL 0) <&0 & exec "$@" </dev/null'

logger = logging.getLogger(__name__)


class Service:
    """A Python module that runs, with all its descendants, for the length of a `with` block."""

    folder = ""

    def __init__(
        self, name: str, *arguments: str, files: Sequence[int] = (), **variables: str
    ) -> None:
        self.name, self._files = name, files
        self._variables = variables | {"PGAPPNAME": APPLICATION + name}
        self._command = [sys.executable, "-P", "-m", *arguments]

    def __enter__(self) -> Self:
        self._process = subprocess.Popen(
            ["bash", "-c", LIFELINE, self.folder, *self._command],
            stdin=subprocess.PIPE,
            env=os.environ | self._variables,
            pass_fds=self._files,
            start_new_session=True,
        )
        return self

    def __exit__(self, *exception: object) -> None:
        self._kill()

    @property
    def is_running(self) -> bool:
        # Not `poll`: a Ctrl-C within that can leave its lock held, and `wait` then never ends.
        only_look = os.WEXITED | os.WNOHANG | os.WNOWAIT
        process = self._process
        return process.returncode is None and not os.waitid(os.P_PID, process.pid, only_look)

    def restart(self) -> None:
        self._kill()
        self.__enter__()

    def _kill(self) -> None:
        # All state is in the database, in transactions, so there is nothing to wind down.
        if self._process.stdin and not self._process.stdin.closed:
            with self._process, suppress(ProcessLookupError):
                os.killpg(self._process.pid, SIGKILL)


class Cluster(Service):
    """The workers of one queue. What they leave unfinished goes back in the queue."""

    def __init__(self, queue: str) -> None:
        name = f"{queue} worker {os.getpid()} on {socket.gethostname()}"
        super().__init__(name, "core.jobs.cluster", Q_CLUSTER_NAME=queue, EAVES_WORKER_NAME=name)

    def __enter__(self) -> Self:
        # For the fork servers' sockets, which a process that is killed cannot clear away.
        self.folder = self._variables["TMPDIR"] = tempfile.mkdtemp(prefix="eaves-workers-")
        return super().__enter__()

    def __exit__(self, *exception: object) -> None:
        from core.jobs import upkeep

        super().__exit__()
        with suppress(Error):  # Then the next start finds them silent.
            upkeep.hand_back(self.name)

    def restart(self) -> None:
        from core.jobs import upkeep

        self._kill()
        upkeep.take_back(self.name)
        self.__enter__()

    def _kill(self) -> None:
        super()._kill()
        shutil.rmtree(self.folder, ignore_errors=True)


def web_server(listener: socket.socket) -> Service:
    options = ("--factory", "--lifespan=off", "--log-level=error", "--no-server-header")
    arguments = ("uvicorn", "eaves.asgi:create_application", f"--fd={listener.fileno()}", *options)
    return Service(WEB_SERVER, *arguments, files=[listener.fileno()], EAVES_POOL="1")


def connected() -> list[str]:
    """The names of the services, on any machine, that are using the database now."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT DISTINCT application_name FROM pg_stat_activity "
            "WHERE datname = current_database() AND starts_with(application_name, %s) ORDER BY 1",
            [APPLICATION],
        )
        return [name.removeprefix(APPLICATION) for (name,) in cursor.fetchall()]


def watch(services: Sequence[Service]) -> None:
    """Look after the jobs, and keep these services and the database running, until Ctrl-C.

    It speaks through the log, which survives a full disk, and tells of each trouble once.
    """
    from core.jobs.upkeep import Upkeep
    from eaves import membership

    upkeep, was_gone, told = Upkeep(), False, ""
    while True:
        try:
            if was_gone and installation.is_embedded():
                postgres.revive()
            if not was_gone:
                _restart_stopped(services)
            membership.require_unchanged()
            upkeep.do_round()
            if was_gone:
                # Their pools would wait minutes to reconnect, and their listeners never would.
                logger.warning("The database is back.")
                for service in services:
                    service.restart()
            was_gone, told = False, ""
        except membership.StrangerError:
            raise
        except Exception as error:
            if is_database_gone(error):
                connection.close()
                was_gone = True
            if (trouble := _in_words(error)) != told:
                logger.error(told := trouble)
        time.sleep(WATCH_SECONDS)


def _restart_stopped(services: Sequence[Service]) -> None:
    for service in services:
        if not service.is_running:
            logger.warning("The %s stopped. Starting it again.", service.name)
            service.restart()


def _in_words(error: Exception) -> str:
    if is_disk_full(error):
        return "The disk is full. Eaves goes on by itself once there is room."
    if is_database_gone(error):
        return "The database does not answer. Eaves goes on by itself once it does."
    return str(error) if isinstance(error, EavesError) else "".join(format_exception(error))
