"""The processes of a running Eaves. None outlives the command that started it."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from signal import SIGKILL
from typing import Self

from eaves.terminal import say

QUEUES = ("cpu", "gpu")
WATCH_SECONDS = 2

# Waits beside the program for our end of its input to close, which happens even if we are killed
# outright, and then ends the whole process group.
LIFELINE = '(read -r; kill -KILL 0) <&0 & exec "$@" </dev/null'


class Service:
    """A Python module that runs, with all its descendants, for the length of a `with` block."""

    def __init__(
        self, name: str, *arguments: str, files: Sequence[int] = (), **variables: str
    ) -> None:
        self.name, self._files, self._variables = name, files, variables
        self._command = ["bash", "-c", LIFELINE, "eaves", sys.executable, "-P", "-m", *arguments]

    def __enter__(self) -> Self:
        self._process = subprocess.Popen(
            self._command,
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
        return self._process.poll() is None

    def restart(self) -> None:
        self._kill()
        self.__enter__()

    def _kill(self) -> None:
        # All state is in the database, in transactions, so there is nothing to wind down.
        with self._process, suppress(ProcessLookupError):
            os.killpg(self._process.pid, SIGKILL)


class Cluster(Service):
    """The workers of one queue. What they leave unfinished goes back in the queue."""

    def __init__(self, queue: str) -> None:
        name = f"{queue} worker {os.getpid()} on {socket.gethostname()}"
        super().__init__(name, "core.jobs.cluster", Q_CLUSTER_NAME=queue, EAVES_WORKER_NAME=name)

    def __exit__(self, *exception: object) -> None:
        from core.jobs import upkeep

        super().__exit__()
        upkeep.hand_back(self.name)


def web_server(listener: socket.socket) -> Service:
    options = ("--factory", "--lifespan=off", "--log-level=error", "--no-server-header")
    arguments = ("uvicorn", "eaves.asgi:create_application", f"--fd={listener.fileno()}", *options)
    return Service("web server", *arguments, files=[listener.fileno()], EAVES_POOL="1")


def watch(services: Sequence[Service]) -> None:
    """Look after the jobs, and keep these services running, until Ctrl-C."""
    from core.jobs import upkeep

    for _ in upkeep.rounds():
        for service in services:
            if not service.is_running:
                say(f"The {service.name} stopped. Starting it again.")
                service.restart()
        time.sleep(WATCH_SECONDS)
