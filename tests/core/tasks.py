"""Jobs that misbehave on purpose. Each writes a row first, to show what becomes of it."""

import os
import signal
import tempfile
import time
from pathlib import Path

from django.contrib.auth.models import Group
from django.db import connection

from core.errors import ChoiceError, EavesError
from core.jobs.queue import Split, chunk_results
from core.models import Job
from core.outputs import staged


def work(job, progress, then="succeed", until=""):
    Group.objects.create(name=f"made by attempt {job.attempts}")
    tempfile.mkdtemp()
    print("a library's chatter")
    progress(0.5, "Half way")
    while until and not Path(until).exists():
        time.sleep(0.02)
    if then == "refuse":
        raise EavesError("The file is upside down. Turn it over.")
    if then == "ask":
        raise ChoiceError("Which layer?", "layer", ["a", "b"])
    if then == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if then == "fill the disk":
        with staged(Path(tempfile.gettempdir())):  # It turns the error into one of its own.
            Path("/dev/full").write_text("x")
    if then == "disconnect once" and job.attempts == 1:
        connection.cursor().execute("SELECT pg_terminate_backend(pg_backend_pid())")
    if then == "kill the fork server":
        os.kill(os.getppid(), signal.SIGKILL)
    return {"answer": 1 / 0 if then == "divide" else 42}


def look_around(job, progress):
    import sklearn

    return {"library": sklearn.__name__, "threads": os.environ.get("MKL_NUM_THREADS")}


def count_to(job, progress, last, to_queue=Job.CPU, **_):
    return Split(count, [{"number": n} for n in range(1, last + 1)], add_up, to_queue)


def count(job, progress, number, trouble_at=0, trouble="", marks="", seconds=0, **_):
    """Gets into trouble at one number, as often as there are files in the folder `marks`."""
    Group.objects.create(name=f"job {job.pk} counted {number}")
    time.sleep(seconds)
    if number == trouble_at and (mark := next(Path(marks).iterdir(), None)):
        mark.unlink()
        if trouble == "hang":
            time.sleep(600)
        if trouble == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        raise EavesError(f"{number} is unlucky.")
    progress(1, f"Counted {number}")
    return {"number": number, "process": os.getpid()}


def add_up(job, progress, **_):
    results = list(chunk_results(job))
    progress(1, "Added up")
    return {key: [result[key] for result in results] for key in ("number", "process")}
