import numpy as np
import pytest
import shapely
from django.contrib.gis.geos import GEOSGeometry
from pyproj import CRS
from shapely.affinity import translate

from buildings import store
from buildings.formats.read import read_footprints
from buildings.records import Columns, read_records
from core.crs import WGS84, reproject
from core.models import Job
from imagery.review import deciding
from imagery.review.models import Case, Comparison
from tests import town


def plot(east, north, width=10, depth=10):
    """A rectangle in the town's CRS, in metres from its corner."""
    return translate(shapely.box(east, north, east + width, north + depth), town.EAST, town.NORTH)


def on_globe(*outlines):
    return reproject(np.array(outlines), CRS(town.CRS), WGS84)


def geos(outline):
    return GEOSGeometry(memoryview(outline.wkb), 4326)


@pytest.fixture
def layer(db, tmp_path):
    """The town's register, not classified."""
    footprints = read_footprints(town.write_register(tmp_path / "register.gpkg"))
    columns = Columns(**town.MEANINGS).completed_for(footprints)
    records = read_records(footprints, columns)
    return store.save_layer(footprints, columns, records, name="Town", attribution="City of Test")


@pytest.fixture
def compared(layer):
    def compared(collection=None, date="2024-05-31"):
        return Comparison.objects.create(
            name="Spring",
            register=layer,
            detections=layer,
            collection=collection,
            date=date,
            model_version="roofs-2",
            options={},
            findings={"unchanged": 0},
            job=Job.objects.create(title="Compare", state="succeeded"),
        )

    return compared


@pytest.fixture
def case_in(admin_user):
    """Add a case of a building with that id, or of a new outline, and perhaps decide it."""

    def case_in(comparison, change, id=None, proposed=None, offset=(0, 0), **decision):
        building = id and comparison.register.buildings.get(source_id=id)
        proposed = proposed and geos(*on_globe(proposed))
        case = Case.objects.create(
            comparison=comparison,
            change=change,
            building=building,
            footprint=building and building.geometry,
            proposed=proposed,
            point=(proposed or building.geometry).point_on_surface,
            east_m=offset[0],
            north_m=offset[1],
            **dict.fromkeys(("confidence", "priority"), 0.9),
            **dict.fromkeys(("gained_m2", "lost_m2", "size_m2"), 25),
        )
        if decision:
            deciding.decide(case, admin_user, **{"verdict": "accepted"} | decision)
        return Case.objects.get(pk=case.pk)

    return case_in
