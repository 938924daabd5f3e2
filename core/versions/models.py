from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from uuid import uuid4

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from core.cards import CARD_NAME, Card
from core.errors import EavesError
from core.versions import archives
from core.versions.comparison import Figure
from core.versions.kinds import kind_of


def stored_name(version: Version, name: str) -> str:
    return f"versions/{uuid4()}/{name}"


class Version(models.Model):
    """A model's folder, with the gist of its card. One that has no id is the shipped model."""

    task = models.TextField()
    name = models.CharField(max_length=100, help_text="Every prediction records it.")
    method = models.TextField()
    data = models.TextField(blank=True, help_text="What it was trained on.")
    credits = ArrayField(models.TextField(), blank=True)
    figures = models.JSONField(blank=True, help_text="The main scores on its card.")

    archive = models.FileField(upload_to=stored_name, max_length=255)
    source = models.TextField(blank=True, help_text="The file it came in, unless trained here.")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["task", "name"], name="one_of_each_version")]

    def __str__(self) -> str:
        return f"version {self.pk}" if self.pk else "the shipped model"

    @classmethod
    def of(cls, card: Card) -> Version:
        scores = {label: card.score(keys) for label, keys in kind_of(card.task).headlines.items()}
        figures = [Figure(label, value) for label, value in scores.items() if value is not None]
        return cls(
            task=card.task,
            name=card.version,
            method=card.method,
            data=card.data,
            credits=card.credits,
            figures=[*map(asdict, figures)],
        )

    @classmethod
    def find(cls, task: str, id: int | None) -> Version:
        if id is None:
            return cls.of(Card.read(kind_of(task).shipped))
        if version := cls.objects.filter(task=task, pk=id).first():
            return version
        raise EavesError(f"The {task} model has no version {id}.")

    @classmethod
    def in_use(cls, task: str) -> Version:
        latest = Switch.objects.filter(task=task).first()
        return cls.find(task, latest.after_id if latest else None)

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """The model on this machine, wherever storage keeps it."""
        if not self.pk:
            yield kind_of(self.task).shipped
            return
        with TemporaryDirectory(prefix="eaves-") as folder:
            with self._open() as file:
                archives.unpack(file, Path(folder))
            yield Path(folder)

    def card(self) -> Card:
        if not self.pk:
            return Card.read(kind_of(self.task).shipped)
        with TemporaryDirectory(prefix="eaves-") as folder, self._open() as file:
            archives.unpack(file, Path(folder), only=CARD_NAME)
            return Card.read(Path(folder))

    def _open(self) -> IO[bytes]:
        try:
            return self.archive.open("rb")
        except FileNotFoundError as error:
            raise EavesError(
                f"The file of the {self.task} model's {self} is gone. Restore it from a "
                "backup, or switch to another version under Models."
            ) from error


def _version_or_shipped() -> models.ForeignKey:
    return models.ForeignKey(Version, models.PROTECT, null=True, blank=True, related_name="+")


class Switch(models.Model):
    """A change of the version in use. A task's latest one says which that is."""

    task = models.TextField()
    before = _version_or_shipped()
    after = _version_or_shipped()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    time = models.DateTimeField(auto_now_add=True)
    despite = models.TextField(blank=True, help_text="The warning that the user accepted.")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.task}: {self.after_id or 'shipped'}"


class Report(models.Model):
    """A `Comparison` of a version with the one that was in use at the time."""

    task = models.TextField()
    candidate = _version_or_shipped()
    current = _version_or_shipped()
    comparison = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.task}: {self.candidate_id or 'shipped'}"
