"""The process that runs a job, so that a crash or a cancel costs no more than that job or chunk.

It loads its libraries, and then takes runs from standard input. It writes their progress to
standard output, a JSON line at a time, since its own transaction hides whatever it writes to the
database. An empty line ends each run.
"""

import errno
import json
import os
import signal
import sys
import tempfile
import threading
import traceback
from importlib import import_module
from queue import SimpleQueue
from typing import TYPE_CHECKING

import django
from django.conf import settings
from django.db import transaction
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat
from django.utils.module_loading import import_string

from core.errors import ChoiceError, EavesError
from core.progress import Progress
from core.startup import take_every_core, travel_light

if TYPE_CHECKING:
    from core.models import Job

TRAINS = "--trains"
UNEXPECTED = "Eaves met a fault of its own. The job's log has the details."
DISK_FULL = "The server's disk is full. Free some space and try again."


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The supervisor decides when this ends.
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's chatter is not a report.
    if TRAINS in sys.argv:
        take_every_core()
    else:
        travel_light()
    django.setup()
    import_module(settings.ROOT_URLCONF)  # The views import every task.
    from core.jobs import scratch
    from core.models import Job

    orders: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen, args=[orders], daemon=True).start()
    while True:
        if run := Job.objects.filter(**json.loads(orders.get())).first():
            scratch.folder_of(run).mkdir()
            tempfile.tempdir = str(scratch.folder_of(run))
            execute(run, lambda done, message: print(json.dumps([done, message]), file=reports))
        print(file=reports)


def _listen(orders: SimpleQueue[str]) -> None:
    for order in sys.stdin:
        orders.put(order)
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


if __name__ == "__main__":
    main()
