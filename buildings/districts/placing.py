"""Keeping each building's district stored, whatever adds or reshapes buildings."""

import numpy as np
import shapely
from django.contrib.gis.db.models.functions import AsWKB, Centroid, PointOnSurface, SnapToGrid
from django.db import transaction
from django.db.models import Func, IntegerField, Q

from buildings.districts.geography import CELL_DEGREES, locate
from buildings.districts.models import Placement
from buildings.models import Layer
from core import bulk
from core.arrays import Geometries
from core.locks import take_turn

OUTLINE_HASH = Func("geometry", function="geometry_hash", output_field=IntegerField())
IS_PLACED = Q(placement__outline_hash=OUTLINE_HASH, placement__isnull=False)


def hold_districts(layer: Layer) -> None:
    """Until the transaction ends, let nobody else change this layer's districts."""
    take_turn(f"districts {layer.pk}")


@transaction.atomic
def place_buildings(layer: Layer) -> None:
    """Place each building that is new or reshaped, by a point inside its outline."""
    hold_districts(layer)
    unplaced = layer.buildings.exclude(IS_PLACED)
    Placement.objects.filter(building__in=unplaced).delete()
    buildings = bulk.read(
        unplaced.annotate(point=AsWKB(PointOnSurface("geometry")), hash=OUTLINE_HASH),
        *("id", "point", "hash"),
    )
    districts = bulk.read(layer.districts.annotate(wkb=AsWKB("geometry")), "id", "wkb")
    found = locate(shapely.from_wkb(buildings["point"]), shapely.from_wkb(districts["wkb"]))
    bulk.insert(
        Placement,
        building_id=buildings["id"],
        district_id=np.array([*districts["id"], None])[found],
        outline_hash=buildings["hash"],
    )


def occupied_cells(layer: Layer) -> Geometries:
    cells = layer.buildings.annotate(cell=AsWKB(SnapToGrid(Centroid("geometry"), CELL_DEGREES)))
    return shapely.from_wkb(bulk.read(cells.distinct(), "cell")["cell"])
