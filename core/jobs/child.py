"""The process that runs a job, so that a crash or a cancel costs no more than that job or chunk.

It takes runs from its supervisor, and sends back their progress, since its own transaction hides
whatever it writes to the database. None ends each run.
"""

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
from django.db import Error, close_old_connections, connection, transaction
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat
from django.utils.module_loading import import_string

from core.errors import ChoiceError, EavesError
from core.outages import DISK_FULL, NO_DATABASE, is_database_gone, is_disk_full
from core.progress import Progress
from core.startup import take_every_core

if TYPE_CHECKING:
    from core.models import Job

UNEXPECTED = "Eaves met a fault of its own. The job's log has the details."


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

    with suppress(Error):  # Without the database nothing can be stored. The run is found silent.
        while order := orders.get():
            close_old_connections()  # The database may have been restarted while this one waited.
            if run := Job.objects.filter(**order).first():
                try:
                    tempfile.tempdir = str(folder := scratch.folder_of(run))
                    folder.mkdir()
                except OSError as error:
                    _fail(run, error)
                else:
                    execute(run, report)
            supervisor.send(None)


def _listen(supervisor: Connection, orders: SimpleQueue[dict[str, object]]) -> None:
    with suppress(EOFError, OSError):
        while True:
            orders.put(supervisor.recv())
    os._exit(1)  # The supervisor is gone.


def execute(run: Job, progress: Progress) -> None:
    """Run a claimed job or chunk. Its results and its success commit together: none is doubled."""
    from core.jobs.outcomes import succeed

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
    except Exception as error:
        _fail(run, error)


def _fail(run: Job, error: Exception) -> None:
    from core.jobs.outcomes import fail, try_again

    log = Concat(F("log"), Value(traceback.format_exc()), output_field=TextField())
    if is_database_gone(error):
        connection.close()
        try_again(run, NO_DATABASE)
    elif is_disk_full(error):
        fail(run, error=DISK_FULL, log=log)
    elif isinstance(error, ChoiceError):
        fail(run, error=str(error), question={"option": error.option, "choices": error.choices})
    elif isinstance(error, EavesError):
        fail(run, error=str(error))
    else:
        fail(run, error=UNEXPECTED, log=log)
