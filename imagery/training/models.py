import shutil
import uuid
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.contrib.gis.db import models
from django.contrib.postgres.fields import ArrayField

from buildings.models import Layer
from core.errors import EavesError
from core.models import Job, Upload
from core.storage.paths import path_of
from core.versions.models import Report, Version
from imagery.coaching.coco import read_coco
from imagery.coaching.exam import CASES
from imagery.coaching.methods import METHODS, Order
from imagery.coaching.training_set import TrainingSet
from imagery.models import Collection

CHECKPOINTS = path_of("checkpoints")
METHOD_CHOICES = [(name, method.label) for name, method in METHODS.items()]


def stored_name(stored: StoredSet, name: str) -> str:
    return f"training-sets/{uuid.uuid4()}/{name}"


def still_there[T: models.Model](rows: models.QuerySet[T]) -> T:
    """For a job, which may be tried again after its set or run was deleted."""
    if found := rows.first():
        return found
    raise EavesError("This training has been deleted. Start another under Models.")


class StoredSet(models.Model):
    """A training set, kept as a COCO zip. It outlives the imagery that it was cut from."""

    class Origin(models.TextChoices):
        REGISTER = "register"
        PATCHES = "patches"
        COCO = "coco"

    name = models.CharField(max_length=200)
    source = models.TextField(choices=Origin)
    collection = models.ForeignKey(
        Collection, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    layer = models.ForeignKey(Layer, models.SET_NULL, null=True, blank=True, related_name="+")
    area = models.TextField(blank=True, help_text="WKT, in WGS 84.")
    building_patches = ArrayField(models.TextField(), default=list, blank=True)
    other_patches = ArrayField(models.TextField(), default=list, blank=True)
    credits = ArrayField(models.TextField(), default=list, blank=True)
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    archive = models.FileField(upload_to=stored_name, max_length=255, blank=True)
    bands = ArrayField(models.TextField(), default=list, blank=True)
    metres_per_pixel = models.FloatField(null=True, blank=True)
    offset_m = ArrayField(
        models.FloatField(),
        default=list,
        blank=True,
        help_text="How far east and north the footprints were moved onto their roofs.",
    )
    from_patches = models.BooleanField(default=False)
    chips = models.PositiveIntegerField(default=0)
    square_km = models.FloatField(default=0)
    buildings = models.PositiveIntegerField(default=0, help_text="To learn from, less suspects.")
    held_out = models.PositiveIntegerField(default=0, help_text="To test on, less suspects.")
    decided_cases = models.PositiveIntegerField(
        db_default=0, help_text="How many decisions of the review are among its labels."
    )
    unsure_cases = models.PositiveIntegerField(
        db_default=0, help_text="Left aside: not decided, or accepted on later imagery."
    )

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def decisions(self) -> list[tuple[int, bool]]:
        """The label of each suspect that someone has decided, and whether it is a building."""
        verdicts = self.suspects.values_list("label", "is_building")
        return [(label, verdict) for label, verdict in verdicts if verdict is not None]

    def load(self, decisions: list[tuple[int, bool]]) -> TrainingSet:
        with NamedTemporaryFile(suffix=".zip") as copy:
            try:
                with self.archive.open("rb") as file:
                    shutil.copyfileobj(file, copy)
            except FileNotFoundError as error:
                raise EavesError("The training set's file is gone. Make the set again.") from error
            copy.flush()
            return read_coco(Path(copy.name)).decided(dict(decisions))


class Suspect(models.Model):
    """A footprint that looks wrong, or a roof that has none. Training leaves it aside."""

    class Suspicion(models.TextChoices):
        BARE = "bare"
        UNLISTED = "unlisted"

    training_set = models.ForeignKey(StoredSet, models.CASCADE, related_name="suspects")
    label = models.PositiveIntegerField(help_text="Its label in the set, as that is loaded.")
    kind = models.TextField(choices=Suspicion)
    area_m2 = models.FloatField()
    place = ArrayField(
        models.FloatField(), null=True, blank=True, help_text="Longitude and latitude."
    )
    picture = models.BinaryField()
    is_building = models.BooleanField(null=True, blank=True, help_text="Null until decided.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.kind} {self.label}"


class Run(models.Model):
    """One training of a detector, which ends in a version."""

    training_set = models.ForeignKey(StoredSet, models.CASCADE, related_name="runs")
    method = models.TextField(choices=METHOD_CHOICES)
    minutes = models.FloatField()
    bands = models.TextField(blank=True)
    weights = models.TextField(blank=True)
    upload = models.ForeignKey(
        Upload,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Keeps uploaded weights for as long as they may be needed.",
    )
    options = models.JSONField(default=dict, blank=True)
    decisions = models.JSONField(default=list, blank=True, help_text="As they stood at its start.")
    key = models.UUIDField(default=uuid.uuid4, editable=False, help_text="Names its checkpoints.")
    job = models.ForeignKey(
        Job, models.PROTECT, related_name="+", help_text="Its set's job at first, and then its own."
    )
    created = models.DateTimeField(auto_now_add=True)

    version = models.ForeignKey(Version, models.PROTECT, null=True, blank=True, related_name="+")
    report = models.ForeignKey(Report, models.PROTECT, null=True, blank=True, related_name="+")
    tables = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.method} on {self.training_set}"

    @property
    def checkpoints(self) -> Path:
        return CHECKPOINTS / str(self.key)

    def order(self, weights: str = "") -> Order:
        """With `weights` as this machine finds them."""
        return Order(self.method, self.minutes, self.bands, weights, self.options)


class Point(models.Model):
    """Of a run's loss curve."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="points")
    seconds = models.FloatField()
    loss = models.FloatField()
    stage = models.TextField(blank=True)

    class Meta:
        ordering = ["seconds"]

    def __str__(self) -> str:
        return f"{self.loss:.3f} at {self.seconds:.0f} s"


class Picture(models.Model):
    """A close-up of the held-out ground, with the register's outlines and a detector's."""

    class Side(models.TextChoices):
        CANDIDATE = "candidate"
        CURRENT = "current"

    run = models.ForeignKey(Run, models.CASCADE, related_name="pictures")
    side = models.TextField(choices=Side)
    case = models.TextField(choices=[(case, case) for case in CASES])
    picture = models.BinaryField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.side}: {self.case}"
