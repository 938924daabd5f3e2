from django.contrib.gis.db import models

from buildings.editions.terms import Fate, Ours
from buildings.models import Building, Change, Layer
from core.models import Upload

FATES = [(each.value, each.value) for each in Fate]
OUTCOMES = [(each.value, each.value) for each in Ours]


class EditionQuerySet(models.QuerySet["Edition"]):
    def standing(self) -> EditionQuerySet:
        """Those that have been applied and not reverted, the latest first."""
        return self.filter(change__isnull=False, reverted=False).order_by("-change_id")


class Edition(models.Model):
    """A newer file of a layer's buildings. It is a preview until it has a `change`."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="editions")
    upload = models.ForeignKey(Upload, models.PROTECT, related_name="+")
    order = models.JSONField(help_text="How the file is to be read and matched.")
    follows = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", help_text="What it was compared with."
    )
    summary = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)

    change = models.OneToOneField(Change, models.PROTECT, null=True, related_name="edition")
    reverted = models.BooleanField(default=False)
    former_schema = models.BinaryField(help_text="The layer's, for a revert.")
    former_columns = models.JSONField(help_text="Likewise.")
    last_feature = models.BigIntegerField(
        null=True, help_text="If it renewed the layer's features, the new ones have higher ids."
    )

    objects = EditionQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.upload.name


class Difference(models.Model):
    """What a preview found for one building. Constraints would triple the time to write these."""

    edition = models.ForeignKey(
        Edition, models.CASCADE, db_constraint=False, related_name="differences"
    )
    building = models.ForeignKey(
        Building,
        models.DO_NOTHING,
        null=True,
        db_constraint=False,
        db_index=False,
        related_name="+",
    )
    fate = models.TextField(choices=FATES, blank=True, help_text="Blank if it stays retired.")
    ours = models.TextField(
        choices=OUTCOMES, blank=True, help_text="What becomes of a change that was made here."
    )
    source_id = models.TextField()
    label = models.TextField(blank=True, help_text="Its name, or else its address.")
    outline = models.GeometryField(spatial_index=False)
    former_outline = models.GeometryField(
        null=True, spatial_index=False, help_text="If `outline` replaces it."
    )
    values = models.JSONField(help_text="For each column that changes, its value before and after.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.source_id} {self.fate}"


class FormerFeature(models.Model):
    """A `Feature` that an edition took away, with its id, for a revert."""

    edition = models.ForeignKey(Edition, models.CASCADE, related_name="former_features")
    geometry = models.GeometryField(spatial_index=False)
    key = models.TextField()
    value = models.TextField()
    name = models.TextField(blank=True)
    role = models.TextField(blank=True)
    min_zoom = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"{self.key}={self.value}"
