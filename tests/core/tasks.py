"""Jobs that misbehave on purpose. Each writes a row first, to show what becomes of it."""

import os
import signal
import tempfile
import time
from pathlib import Path

from django.contrib.auth.models import Group

from core.errors import ChoiceError, EavesError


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
    return {"answer": 42 if then == "succeed" else 1 / 0}
