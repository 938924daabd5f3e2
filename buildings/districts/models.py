from django.contrib.gis.db import models

from buildings.models import Building, Layer


class Assumptions(models.Model):
    """What the estimate of a layer's residents takes as given. Eaves chooses what is null."""

    layer = models.OneToOneField(Layer, models.CASCADE, primary_key=True, related_name="+")
    area_per_person_m2 = models.FloatField(null=True, blank=True)
    house_floors = models.FloatField(null=True, blank=True)
    apartments_floors = models.FloatField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Assumptions of layer {self.layer_id}"

    @classmethod
    def of(cls, layer: Layer) -> Assumptions:
        return cls.objects.filter(layer=layer).first() or cls(layer=layer)


class District(models.Model):
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="districts")
    name = models.TextField()
    file = models.TextField(help_text="The name of the file that it came from.")
    geometry = models.GeometryField(spatial_index=False, help_text="Flat, and in WGS 84.")
    covered = models.FloatField(help_text="The share of its ground that the layer reaches.")
    population = models.PositiveIntegerField(null=True, blank=True, help_text="Its known total.")
    complete = models.BooleanField(
        null=True, blank=True, help_text="Whether the layer has all its homes. Null: Eaves judges."
    )

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Placement(models.Model):
    """The district that a building was found in, which holds for as long as its outline does.

    These rows are only worked out from others. Constraints would triple the time to write them.
    """

    building = models.OneToOneField(
        Building, models.DO_NOTHING, primary_key=True, db_constraint=False
    )
    district = models.ForeignKey(
        District, models.DO_NOTHING, null=True, db_constraint=False, db_index=False
    )
    outline_hash = models.IntegerField()

    def __str__(self) -> str:
        return f"{self.building_id} in {self.district_id}"
