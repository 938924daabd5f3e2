import uuid
from datetime import datetime, timedelta
from pathlib import Path

from django.contrib.gis.db import models

from buildings.models import Layer
from core.models import Job, Upload
from core.storage.paths import path_of

HOMES = path_of("collections")
KEEP_DELETED = timedelta(days=30)


class LiveCollections(models.Manager["Collection"]):
    def get_queryset(self) -> models.QuerySet[Collection]:
        return super().get_queryset().filter(deleted_at=None)


class Collection(models.Model):
    """The sheets of one flight, uploaded or lying in a server folder, seen as one image."""

    class State(models.TextChoices):
        READING = "reading"
        READY = "ready"
        FAILED = "failed"

    name = models.CharField(max_length=200)
    date = models.DateField(null=True, blank=True, help_text="When the imagery was taken.")
    attribution = models.TextField(blank=True, help_text="Whom to credit.")
    key = models.UUIDField(default=uuid.uuid4, editable=False, help_text="Names its own folder.")
    folder = models.TextField(blank=True, help_text="The server folder, unless it was uploaded.")
    crs = models.TextField(blank=True, help_text="The CRS that the user gave for every sheet.")
    bands = models.TextField(blank=True, help_text="The roles that the user gave the bands.")

    job = models.ForeignKey(Job, models.PROTECT, related_name="+", help_text="The last reading.")
    revision = models.PositiveIntegerField(default=1, help_text="Rises with every reading.")
    created = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True, blank=True)
    ties = models.JSONField(
        default=dict, db_default={}, blank=True, help_text="What it had, until it was deleted."
    )

    FINDINGS = (
        *("mosaic", "extent", "sheet_count", "bytes", "crs_name", "band_roles"),
        *("metres_per_pixel", "square_km", "max_zoom", "left_out"),
    )
    mosaic = models.JSONField(null=True, blank=True)
    extent = models.PolygonField(null=True, blank=True, spatial_index=False)
    sheet_count = models.PositiveIntegerField(default=0)
    bytes = models.PositiveBigIntegerField(default=0)
    crs_name = models.TextField(blank=True)
    band_roles = models.JSONField(default=list, blank=True)
    metres_per_pixel = models.FloatField(null=True, blank=True)
    square_km = models.FloatField(null=True, blank=True)
    max_zoom = models.PositiveSmallIntegerField(null=True, blank=True)
    left_out = models.JSONField(default=list, db_default=[], blank=True)

    objects = LiveCollections()
    with_deleted = models.Manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> Collection.State:
        if self.job.state in Job.ACTIVE:
            return self.State.READING
        return self.State.READY if self.job.state == Job.State.SUCCEEDED else self.State.FAILED

    @property
    def deleted(self) -> bool:
        return self.deleted_at is not None

    @property
    def kept_until(self) -> datetime | None:
        return self.deleted_at and self.deleted_at + KEEP_DELETED

    @property
    def home(self) -> Path:
        """Holds all that Eaves writes for this collection."""
        return HOMES / str(self.key)

    @property
    def reading_folder(self) -> Path:
        """Holds what this revision's reading made, which no other revision can use."""
        return self.home / f"reading-{self.revision}"

    @property
    def pyramid_folder(self) -> Path:
        return self.reading_folder / "pyramid"

    def uploads(self) -> list[Upload]:
        return [source.upload for source in self.sources.select_related("upload")]


class Source(models.Model):
    """An upload that belongs to a collection: a sheet, a sidecar or a zip file."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="sources")
    upload = models.ForeignKey(Upload, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.upload.name


class Detection(models.Model):
    """How a layer came from imagery. It outlives the collection."""

    layer = models.OneToOneField(Layer, models.CASCADE, related_name="detection")
    collection = models.ForeignKey(
        Collection, models.SET_NULL, null=True, blank=True, related_name="detections"
    )
    collection_revision = models.PositiveIntegerField()
    date = models.DateField(null=True, blank=True, help_text="When the imagery was taken.")
    area = models.GeometryField(null=True, blank=True, spatial_index=False)
    ground = models.GeometryField(
        null=True, blank=True, spatial_index=False, help_text="What the imagery shows of the area."
    )
    detector = models.TextField(help_text="The detector's id.")
    version = models.TextField(help_text="The version on the detector's card.")
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"{self.layer} by {self.version}"

    @property
    def complete(self) -> bool:
        return self.job.state == Job.State.SUCCEEDED
