"""The ways in which GML names a coordinate system, and the order of axes that each implies."""

import re
from contextlib import suppress
from dataclasses import dataclass

from core.crs import parse_crs
from core.errors import EavesError

NATIONAL_NAMES = {
    r"osgb:BNG": "EPSG:27700",
    r"urn:adv:crs:ETRS89_UTM(3[123])(\*.*)?": r"EPSG:258\1",
    r"fguuid:jgd2011\.bl": "urn:ogc:def:crs:EPSG::6668",
    r".*[:/]CRS:?84": "EPSG:4326",
}
# These keep the order of the EPSG's own definition. Of a compound, the first part counts.
OFFICIAL = re.compile(r"crs[:/]EPSG[:/](?:[\d.]{0,12}[:/])?(\d{1,9})", re.IGNORECASE)
# These are written easting first, by custom.
CUSTOMARY = re.compile(r"(?:^EPSG:+|epsg\.xml#)(\d{1,9})$", re.IGNORECASE)


@dataclass(frozen=True)
class System:
    crs: str | None
    northing_first: bool = False
    axes: int = 2


def system_named(name: str) -> System:
    name = name.strip()
    for pattern, meaning in NATIONAL_NAMES.items():
        if national := re.fullmatch(pattern, name):
            name = national.expand(meaning)
    official = OFFICIAL.search(name)
    if code := official or CUSTOMARY.search(name):
        crs = f"EPSG:{code[1]}"
        with suppress(EavesError):
            axes = [axis.direction for axis in parse_crs(crs).axis_info]
            return System(crs, bool(official) and axes[:2] == ["north", "east"], len(axes))
    return System(name)
