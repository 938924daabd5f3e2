"""The process that runs one job, so that a crash or a cancel costs no more than that job.

It loads its libraries, waits for a job on standard input, and writes its progress to standard
output, a JSON line at a time: its own transaction hides whatever it writes to the database.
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
from typing import TYPE_CHECKING

import django
from django.conf import settings
from django.db import transaction
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat
from django.utils.module_loading import import_string

from core.errors import ChoiceError, EavesError
from core.progress import Progress
from core.startup import travel_light

if TYPE_CHECKING:
    from core.models import Job

UNEXPECTED = "Eaves met a fault of its own, and changed nothing. The job's log has the details."
DISK_FULL = "The server's disk is full. Free some space and try again."


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The supervisor decides when this ends.
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's chatter is not a report.
    travel_light()
    django.setup()
    import_module(settings.ROOT_URLCONF)  # The views import every task.
    from core.jobs import scratch
    from core.models import Job

    if order := sys.stdin.readline():
        threading.Thread(target=_end_with_supervisor, daemon=True).start()
        job = Job.objects.filter(**json.loads(order)).first()
        if job:
            scratch.folder_of(job).mkdir()
            tempfile.tempdir = str(scratch.folder_of(job))
            execute(job, lambda done, message: print(json.dumps([done, message]), file=reports))
    os._exit(0)  # Freeing a city's worth of objects one by one would only delay the news.


def _end_with_supervisor() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def execute(job: "Job", progress: Progress) -> None:
    """Run a claimed job. Its results and its success commit together, so none is ever doubled."""
    end = job.while_claimed().end

    def report(done: float, message: str) -> None:
        job.message = message
        progress(done, message)

    try:
        with transaction.atomic():
            result = import_string(job.task)(job, report, **job.arguments)
            outcome = {"result": result, "output": job.output.name, "message": job.message}
            if not end(job.State.SUCCEEDED, progress=1, **outcome):
                job.output.delete(save=False)
                transaction.set_rollback(True)
    except ChoiceError as error:
        question = {"option": error.option, "choices": error.choices}
        end(job.State.FAILED, error=str(error), question=question)
    except EavesError as error:
        end(job.State.FAILED, error=str(error))
    except Exception as error:
        is_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        log = Concat(F("log"), Value(traceback.format_exc()), output_field=TextField())
        end(job.State.FAILED, error=DISK_FULL if is_full else UNEXPECTED, log=log)


if __name__ == "__main__":
    main()
