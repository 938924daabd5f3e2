import re
import uuid
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Self

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.core.files import File
from django.db import models
from django.db.models.functions import Greatest, Now

from core.errors import EavesError
from core.outages import DISK_FULL, is_disk_full
from core.storage.paths import bring, path_of
from core.storage.remote import RemotePath

MAX_STORED_NAME_BYTES = 150


class User(AbstractUser):
    """An administrator is a user with Django's staff status."""

    class Role(models.TextChoices):
        VIEWER = "viewer"
        EDITOR = "editor"
        ADMINISTRATOR = "administrator"

    is_editor = models.BooleanField(default=False)

    @property
    def can_edit(self) -> bool:
        return self.role != self.Role.VIEWER

    @property
    def role(self) -> str:
        if self.is_staff:
            return self.Role.ADMINISTRATOR
        return self.Role.EDITOR if self.is_editor else self.Role.VIEWER

    @role.setter
    def role(self, role: str) -> None:
        self.is_staff = self.is_superuser = role == self.Role.ADMINISTRATOR
        self.is_editor = role != self.Role.VIEWER


class Installation(models.Model):
    """The one row that says what all the machines of this installation must have in common."""

    DATA_FOLDER = "the data folder"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    release = models.TextField()
    key_digest = models.TextField(help_text="Of the secret key.")
    files = models.TextField(default=DATA_FOLDER, help_text="Where the stored files are.")

    def __str__(self) -> str:
        return self.release


def stored_name(instance: Upload | Job, name: str) -> str:
    """A folder for each file, so that it keeps a name that people and readers recognise."""
    tail = name.encode()[-MAX_STORED_NAME_BYTES:].decode(errors="ignore")
    safe = re.sub(r"[^\w.-]|^\.", "_", tail)
    folder = instance.pk if isinstance(instance, Upload) else uuid.uuid4()
    return f"{instance._meta.model_name}s/{folder}/{safe}"


class Upload(models.Model):
    """A file that a user gave us. It arrives in pieces, and `file` is set once it is whole."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField(help_text="In bytes.")
    received = models.PositiveBigIntegerField(default=0, help_text="Where the next piece starts.")
    file = models.FileField(upload_to=stored_name, max_length=255, blank=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def of(cls, path: Path, owner: User | None) -> Self:
        """Store a copy of a file on this machine."""
        try:
            with path.open("rb") as stream:
                size = path.stat().st_size
                file = File(stream, path.name)
                return cls.objects.create(
                    name=path.name, size=size, received=size, file=file, owner=owner
                )
        except OSError as error:
            cause = f"Cannot read {path}: {error.strerror}."
            raise EavesError(DISK_FULL if is_disk_full(error) else cause) from error

    @property
    def path(self) -> Path:
        return path_of(str(self.file.name))

    def gdal_path(self) -> Path:
        """On this disk, for a job's reader that takes no other. A copy ends with the job's run."""
        if not isinstance(path := self.path, RemotePath):
            return path
        copy = Path(mkdtemp(), path.name)
        self.bring_to(copy)
        return copy

    def bring_to(self, path: Path) -> None:
        try:
            bring(self.path, path)
        except OSError as error:
            raise EavesError(
                f"Cannot use {path.name}: {error.strerror}. Upload it again."
            ) from error


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> Self:
        return self.filter(state__in=Job.ACTIVE)

    def public(self) -> Self:
        return self.filter(whole=None, private=False)

    def end(self, state: str, **outcome: Any) -> int:
        """Bring these jobs to a final state. Returns how many there were."""
        # Pages order what they hear of a job by its heartbeat, so that never runs backwards.
        latest = Greatest(Now(), "heartbeat")
        return self.update(state=state, heartbeat=latest, finished=Now(), **outcome)


class Job(models.Model):
    """Work that takes more than a moment. This row, not the queue, says how it stands.

    A job that has been split stays running while its chunks, which are rows of this table too,
    are claimed and run. Users see only the whole.
    """

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)
    CPU, GPU = "cpu", "gpu"

    title = models.TextField()
    task = models.TextField(help_text="The dotted name of the function that does the work.")
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=8, default=CPU)
    parent = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="sequels",
        help_text="The job that started this one.",
    )
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    private = models.BooleanField(default=False, help_text="No list or page is told of it.")
    trains = models.BooleanField(
        default=False,
        db_default=False,
        help_text="It gets every library and core, and goes on from its checkpoints after a crash.",
    )

    whole = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="chunks",
        help_text="The job that this is a chunk of, or the finishing step of.",
    )
    number = models.PositiveIntegerField(default=0, help_text="A chunk's, from 1. Otherwise 0.")
    finish = models.TextField(blank=True, help_text="Once it is split, the task that ends it.")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    claim = models.UUIDField(
        null=True, blank=True, help_text="Only the run that holds it may finish."
    )
    worker = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    heartbeat = models.DateTimeField(db_default=Now())
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    message = models.TextField(blank=True, help_text="What is happening now, or what came of it.")
    log = models.TextField(blank=True)

    error = models.TextField(blank=True, help_text="The cause and the remedy, in plain words.")
    question = models.JSONField(null=True, blank=True, help_text="What the user must supply.")
    result = models.JSONField(null=True, blank=True)
    output = models.FileField(upload_to=stored_name, max_length=255, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    @property
    def kind(self) -> str:
        return self.task.rpartition(".")[2]

    @property
    def is_chunk(self) -> bool:
        return self.number > 0

    def while_claimed(self) -> JobQuerySet:
        """This job's row, unless it was cancelled or given to another worker since it was read."""
        return Job.objects.filter(pk=self.pk, state=Job.State.RUNNING, claim=self.claim)
