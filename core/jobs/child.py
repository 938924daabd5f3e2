"""The process that runs a job, so that a crash or a cancel costs no more than that job or chunk.

It takes runs from its supervisor, and sends back their progress, since its own transaction hides
whatever it writes to the database. None ends each run.
"""

import errno
import os
import signal
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import TYPE_CHECKING

import django
from django.db import transaction
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat
from django.utils.module_loading import import_string

from core.errors import ChoiceError, EavesError
from core.progress import Progress
from core.startup import take_every_core

if TYPE_CHECKING:
    from core.models import Job

UNEXPECTED = "Eaves met a fault of its own. The job's log has the details."
DISK_FULL = "The server's disk is full. Free some space and try again."


def main(supervisor: Connection, trains: bool) -> None:
    threading.current_thread().name = "eaves training" if trains else "eaves job"  # for `ps`
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The supervisor decides when this ends.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's chatter is no command's result.
    if trains:
        take_every_core()
        django.setup()
    from core.jobs import scratch
    from core.models import Job

    orders: SimpleQueue[dict[str, object]] = SimpleQueue()
    threading.Thread(target=_listen, args=[supervisor, orders], daemon=True).start()
    reporting = threading.Lock()

    def report(done: float, message: str) -> None:
        with reporting:
            supervisor.send((float(done), message))

    while True:
        if run := Job.objects.filter(**orders.get()).first():
            scratch.folder_of(run).mkdir()
            tempfile.tempdir = str(scratch.folder_of(run))
            execute(run, report)
        supervisor.send(None)


def _listen(supervisor: Connection, orders: SimpleQueue[dict[str, object]]) -> None:
    with suppress(EOFError, OSError):
        while True:
            orders.put(supervisor.recv())
    os._exit(1)  # The supervisor is gone.


def execute(run: Job, progress: Progress) -> None:
    """Run a claimed job or chunk. Its results and its success commit together: none is doubled."""
    from core.jobs.outcomes import fail, succeed

    job, run.message = run.whole or run, ""

    def report(done: float, message: str) -> None:
        run.message = message
        progress(done, message)

    try:
        with transaction.atomic():
            result = import_string(run.task)(job, report, **job.arguments | run.arguments)
            if not succeed(run, result):
                job.output.delete(save=False)
                transaction.set_rollback(True)
    except ChoiceError as error:
        question = {"option": error.option, "choices": error.choices}
        fail(run, error=str(error), question=question)
    except EavesError as error:
        fail(run, error=str(error))
    except Exception as error:
        is_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        log = Concat(F("log"), Value(traceback.format_exc()), output_field=TextField())
        fail(run, error=DISK_FULL if is_full else UNEXPECTED, log=log)
