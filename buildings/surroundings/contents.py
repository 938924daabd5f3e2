"""Telling what a file holds when nobody has said: buildings, surroundings or districts."""

import math
from pathlib import Path

import numpy as np
import shapely
from pyproj import Geod

from buildings.districts.boundaries import DISTRICTS
from buildings.footprints import Footprints, ReadOptions
from buildings.formats import osm
from buildings.formats.layer import BUILDINGS, AbsentError
from buildings.formats.read import read_features
from buildings.surroundings.files import Categorised, title_of
from buildings.surroundings.kinds import KINDS, LAND_USE, OTHER
from buildings.surroundings.meanings import Meanings

WANTED = {
    "buildings": BUILDINGS,
    **{holds: kind.wanted for holds, kind in KINDS.items()},
    "districts": DISTRICTS,
}
# No file of buildings has a typical polygon this large. Few of land use or districts have less.
GROUND_FROM_M2 = 5_000
DISTRICTS_FROM_M2 = 50_000
POLYGONS_SAMPLED = 200


def read_contents(path: Path, options: ReadOptions, holds: str = "") -> tuple[str, Footprints]:
    """Read a file as what it is said to hold, or else as what it evidently holds."""
    if holds:
        return holds, read_features(path, options, WANTED[holds])
    readings, refusals = {}, []
    for holds in ("buildings", "roads", "pois"):
        try:
            features = readings[holds] = read_features(path, options, WANTED[holds])
        except AbsentError as refusal:
            refusals.append(refusal)
            continue
        if features.format == osm.FORMAT:
            return holds, features
        if len(features) >= sum(flaw.skipped for flaw in features.flaws):
            break
    if not readings:
        raise refusals[0]
    holds, features = max(readings.items(), key=lambda reading: len(reading[1]))
    return _polygons_are(features, path.name) if holds == "buildings" else holds, features


def _polygons_are(polygons: Footprints, file_name: str) -> str:
    title = title_of(polygons, file_name)
    if BUILDINGS.named_by(title) or polygons.exported:
        return "buildings"
    if LAND_USE.wanted.named_by(title):
        return "land_use"
    sample = polygons.outlines[:: math.ceil(len(polygons) / POLYGONS_SAMPLED)]
    area = Geod(ellps="WGS84").geometry_area_perimeter
    typical_m2 = np.median([area(each)[0] for each in shapely.orient_polygons(sample)])
    if typical_m2 < GROUND_FROM_M2:
        return "buildings"
    if (
        np.mean(Categorised.of(polygons, LAND_USE, Meanings(), file_name).categories != OTHER)
        >= 0.5
    ):
        return "land_use"
    return "districts" if typical_m2 >= DISTRICTS_FROM_M2 else "buildings"
