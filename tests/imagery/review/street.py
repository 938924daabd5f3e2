"""A register of 36 houses under the test imagery, and flights that differ from it. In metres."""

import json

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS
from shapely.affinity import translate

from buildings import store
from buildings.footprints import Footprints
from buildings.records import Columns, read_records
from core.crs import WGS84, reproject
from tests import town
from tests.imagery import blocks

LOCAL = CRS(town.CRS)
HOUSES = blocks.OUTLINES
GONE, EXTENDED = 7, 14
OFFSET_M = (1.5, -1.0)


def beside(house, east, north, width, depth):
    """A rectangle, placed from a house's south-west corner."""
    x, y = HOUSES[house].bounds[:2]
    return shapely.box(x + east, y + north, x + east + width, y + north + depth)


NEW_HOUSE = beside(20, 0, -16, 14, 10)
WING = beside(EXTENDED, 18, 0, 8, 12)


def roofs(gone=(GONE,), new=(NEW_HOUSE,), wing=WING, offset_m=OFFSET_M):
    standing = [
        house | wing if wing and number == EXTENDED else house
        for number, house in enumerate(HOUSES)
        if number not in gone
    ]
    return [translate(each, *offset_m) for each in (*standing, *new)]


def save(outlines, name="Roofs", meanings=None, **columns):
    """Store a layer as an import would, but unclassified, which is far quicker."""
    ids = np.arange(len(outlines)).astype(str).astype(object)
    table = pa.table(columns or {"number": ids})
    footprints = Footprints(np.array(outlines), LOCAL, table, ids, "GeoPackage")
    meanings = Columns(**meanings or {})
    return store.save_layer(footprints, meanings, read_records(footprints, meanings), name=name)


def save_register(outlines=HOUSES):
    numbers = range(len(outlines))
    return save(
        outlines,
        "Register",
        {"id": "ref", "address": ["street"]},
        ref=[f"H{number}" for number in numbers],
        street=[f"Alku {number}" for number in numbers],
        status=["Planned" if number == GONE else "built" for number in numbers],
    )


def in_degrees(outline):
    return reproject(np.array([outline]), LOCAL, WGS84)[0]


def geojson(outline):
    return json.loads(shapely.to_geojson(in_degrees(outline)))


def in_metres(geometry):
    """From GeoJSON, or from Django's geometry."""
    text = json.dumps(geometry) if isinstance(geometry, dict) else geometry.json
    return reproject(np.array([shapely.from_geojson(text)]), WGS84, LOCAL)[0]
