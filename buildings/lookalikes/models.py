from django.db import models
from pgvector.django import HalfVectorField

from buildings.models import Building, Layer


class Signature(models.Model):
    """A building's vector, in a narrow row so that a search can read a whole layer's."""

    # It can always be made again, so it does without constraints, which would slow its storing.
    building = models.OneToOneField(
        Building, models.CASCADE, primary_key=True, db_constraint=False, related_name="signature"
    )
    layer = models.ForeignKey(Layer, models.CASCADE, db_constraint=False, related_name="signatures")
    stamp = models.UUIDField(help_text="A digest of the outline, and of the vector's version.")
    area_m2 = models.FloatField()
    vector = HalfVectorField()

    def __str__(self) -> str:
        return str(self.stamp)


class Check(models.Model):
    """When a layer's signatures were last found to be complete and current."""

    layer = models.OneToOneField(Layer, models.CASCADE, primary_key=True, related_name="+")
    revision = models.PositiveIntegerField(help_text="The layer's.")
    version = models.TextField(help_text="The vectors'.")

    def __str__(self) -> str:
        return f"Revision {self.revision}, version {self.version}"
