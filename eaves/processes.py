"""The processes of a running Eaves. None outlives the command that started it."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from signal import SIGKILL
from typing import NoReturn

from core.errors import EavesError

QUEUES = ("cpu", "gpu")
WATCH_SECONDS = 2

# Waits beside the program for our end of its input to close, which happens even if we are killed
# outright, and then ends the whole process group.
LIFELINE = '(read -r; kill -KILL 0) <&0 & exec "$@" </dev/null'

type Process = subprocess.Popen[bytes]


@contextmanager
def _python(*arguments: str, keep_open: Sequence[int] = (), **variables: str) -> Iterator[Process]:
    command = ["bash", "-c", LIFELINE, "eaves", sys.executable, "-P", "-m", *arguments]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        env=os.environ | variables,
        pass_fds=keep_open,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            # All state is in the database, in transactions, so there is nothing to wind down.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, SIGKILL)


@contextmanager
def cluster(queue: str) -> Iterator[Process]:
    """Run django-q2 for one queue. Whatever it leaves unfinished goes back in the queue."""
    from core.jobs import upkeep

    name = f"{socket.gethostname()}:{os.getpid()}:{queue}"
    try:
        with _python(
            "django", "qcluster", "--skip-checks", Q_CLUSTER_NAME=queue, EAVES_WORKER_NAME=name
        ) as process:
            yield process
    finally:
        upkeep.hand_back(name)


@contextmanager
def web_server(listener: socket.socket) -> Iterator[Process]:
    options = ("--factory", "--lifespan=off", "--log-level=error", "--no-server-header")
    descriptor = listener.fileno()
    with _python(
        "uvicorn", "eaves.asgi:create_application", f"--fd={descriptor}", *options,
        keep_open=[descriptor],
    ) as process:  # fmt: skip
        yield process


def watch(processes: Sequence[Process]) -> NoReturn:
    """Look after the jobs until Ctrl-C, or until one of these processes ends."""
    from core.jobs import upkeep

    for _ in upkeep.rounds():
        if any(process.poll() is not None for process in processes):
            break
        time.sleep(WATCH_SECONDS)
    raise EavesError("A part of Eaves stopped unexpectedly. The lines above say why.")
