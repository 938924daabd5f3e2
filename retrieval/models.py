import uuid
from datetime import datetime, timedelta
from typing import Self

from django.conf import settings
from django.contrib.gis.db import models
from django.contrib.postgres.fields import ArrayField
from django.db.models import Q
from django.db.models.functions import Now
from pgvector.django import VectorField

from buildings.models import Building
from core.models import Job, Upload, User
from retrieval.descriptors.description import CLASSES
from retrieval.meshes.mesh import UP_AXES

TOPOLOGIES = [(value, value) for value in CLASSES]
AXES = [(value, value) for value in UP_AXES]
QUERY_LIFE = timedelta(hours=1)
MAX_TEXT_LENGTH = 500
MAX_TAGS = 50


class Query(models.Model):
    """What one user is searching with, or is about to add. Nobody else sees it, and it expires."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    job = models.OneToOneField(
        Job, models.PROTECT, null=True, blank=True, help_text="It reads the uploads, if any."
    )
    more = models.BooleanField(default=False, help_text="Whether the files hold further models.")
    skipped = models.JSONField(default=list)

    label = models.TextField(choices=TOPOLOGIES, blank=True, help_text="A picture's class.")
    silhouette = models.BinaryField(help_text="A picture's, as PNG.")
    vectors = models.BinaryField(help_text="A picture's.")

    def __str__(self) -> str:
        return str(self.pk)

    @property
    def expires(self) -> datetime:
        return self.created + QUERY_LIFE


class EntryQuerySet(models.QuerySet["Entry"]):
    def library(self) -> Self:
        return self.filter(in_library=True)

    def seen_by(self, user: User) -> Self:
        drafts = Q(query__owner=user, query__created__gt=Now() - QUERY_LIFE)
        return self.filter(Q(in_library=True) | drafts)


class Entry(models.Model):
    """A 3D model. It starts as a draft, and is in the library once it has been admitted."""

    in_library = models.BooleanField(default=False)
    query = models.ForeignKey(Query, models.SET_NULL, null=True, blank=True, related_name="entries")
    key = models.UUIDField(help_text="The same each time that the same model is added.")
    revision = models.PositiveIntegerField(default=0, help_text="Rises as its pictures change.")
    created = models.DateTimeField(auto_now_add=True)

    name = models.CharField(max_length=MAX_TEXT_LENGTH)
    tags = ArrayField(models.CharField(max_length=MAX_TEXT_LENGTH), default=list, blank=True)
    period = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True)
    licence = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True)
    search_words = models.TextField(help_text="The four above and the file, simplified.")

    upload = models.ForeignKey(Upload, models.PROTECT, null=True, blank=True, related_name="+")
    file = models.TextField(blank=True, help_text="The file's name, or its path within a zip.")
    part = models.TextField(blank=True, help_text="The building's id, in a file of several.")
    crs = models.TextField(blank=True, help_text="The CRS that the user gave for the file.")
    extruded_from = models.ForeignKey(
        Building, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    height_basis = models.TextField(blank=True, help_text="What a footprint's height rests on.")

    up = models.TextField(choices=AXES, help_text="The file's axis that was taken to point up.")
    in_metres = models.BooleanField(help_text="If not, the unit is unknown.")
    plate_removed = models.BooleanField()
    needs_crs = models.BooleanField(help_text="It has map coordinates, of an unknown system.")
    triangles = models.PositiveIntegerField()
    size = ArrayField(models.FloatField(), help_text="Width, depth and height.")

    version = models.PositiveSmallIntegerField(help_text="That of its descriptors.")
    top = models.TextField(choices=TOPOLOGIES)
    side = models.TextField(choices=TOPOLOGIES)
    labels = ArrayField(models.TextField(), help_text="The class of each view.")
    side_view = models.PositiveSmallIntegerField(help_text="The index of the chosen side's view.")

    objects = EntryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "entries"
        indexes = [models.Index(fields=["name", "id"])]
        constraints = [
            models.UniqueConstraint("key", condition=Q(in_library=True), name="admitted_once")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def stamp(self) -> str:
        """Tells its pictures from any others that a browser has seen under the same id."""
        return f"{self.created.timestamp():.0f}.{self.revision}"


class SideFile(models.Model):
    """An upload that came with a model and that it may refer to, such as a glTF's buffer."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="side_files")
    upload = models.ForeignKey(Upload, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.upload.name


class Likeness(models.Model):
    """All that is bulky about an entry. Here, it is stored or lost with its job's transaction."""

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True)
    glb = models.BinaryField()
    thumbnail = models.BinaryField(help_text="WebP.")
    silhouettes = ArrayField(models.BinaryField(), help_text="PNG.")
    vectors = models.BinaryField()

    def __str__(self) -> str:
        return str(self.entry)


class Location(models.Model):
    """Where an entry stands, in WGS 84."""

    entry = models.OneToOneField(Entry, models.CASCADE)
    longitude = models.FloatField()
    latitude = models.FloatField()
    heading = models.FloatField(help_text="In degrees clockwise from north.")
    height_m = models.FloatField()
    outline = models.MultiPolygonField()
    solid = models.MultiPolygonField(dim=3, spatial_index=False, help_text="Z is in metres.")

    def __str__(self) -> str:
        return f"{self.longitude}, {self.latitude}"


class Signature(models.Model):
    """A vector to search among, stored once however many entries bear it."""

    id = models.UUIDField(primary_key=True, help_text="A hash of the rest.")
    shelf = models.TextField(help_text="Its space, and the two classes of its bearers.")
    vector = VectorField()

    class Meta:
        indexes = [models.Index(fields=["shelf"])]

    def __str__(self) -> str:
        return str(self.pk)


class Bearer(models.Model):
    pk = models.CompositePrimaryKey("signature", "entry")
    signature = models.ForeignKey(Signature, models.DO_NOTHING, db_index=False)
    entry = models.ForeignKey(Entry, models.CASCADE)
    row = models.PositiveSmallIntegerField(help_text="Which of the entry's vectors in that space.")

    def __str__(self) -> str:
        return str(self.entry)
