"""A folder for each run's temporary files, since a process that is killed cannot clear its own."""

import shutil
from pathlib import Path

from django.conf import settings

from core.models import Job

PREFIX = "job-"


def folder_of(job: Job) -> Path:
    return Path(settings.FILE_UPLOAD_TEMP_DIR, f"{PREFIX}{job.claim}")


def sweep() -> None:
    """Remove the folder of every run that is over."""
    # Listed first: a run is claimed before its folder is made.
    folders = set(Path(settings.FILE_UPLOAD_TEMP_DIR).glob(f"{PREFIX}*"))
    running = Job.objects.filter(state=Job.State.RUNNING).only("claim")
    for folder in folders - set(map(folder_of, running)):
        shutil.rmtree(folder, ignore_errors=True)
