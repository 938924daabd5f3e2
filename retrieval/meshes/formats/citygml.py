"""CityGML 1, 2 and 3, a building at a time."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import IO

import numpy as np
from lxml import etree

from retrieval.meshes import limits
from retrieval.meshes.files import File
from retrieval.meshes.formats import xml
from retrieval.meshes.formats.levels import gives_way
from retrieval.meshes.formats.raw import ForeignError, RawModel
from retrieval.meshes.formats.xml import Element, local_name
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.polygons import from_rings

# Terrain, roads and textures are members too, and must be dropped as they pass.
MEMBERS = ("{*}cityObjectMember", "{*}featureMember", "{*}member", "{*}appearanceMember")
POLYGONS = ("{*}Polygon", "{*}Triangle", "{*}Rectangle", "{*}PolygonPatch")
POINT_LISTS = ("{*}posList", "{*}pos", "{*}coordinates")
GEOMETRY = re.compile(r"lod(\d)(Solid|MultiSurface|Geometry)")
BOUNDARIES = ("boundedBy", "boundary")
FITTINGS = ("outerBuildingInstallation", "buildingInstallation", "buildingConstructiveElement")
PARTS = ("consistsOfBuildingPart", "buildingPart")
FIRST_SRS_NAME = etree.XPath("string((descendant-or-self::*/@srsName)[1])")
IDS = etree.XPath("descendant::*/@*[local-name()='id']")
LINKS = etree.XPath(
    "descendant-or-self::*/@xlink:href",
    namespaces={"xlink": "http://www.w3.org/1999/xlink"},
    smart_strings=False,
)


@dataclass
class _Meter:
    """Counts the elements that the parser holds, which only the end of a member lets go."""

    stream: IO[bytes]
    held: int = 0

    def read(self, size: int) -> bytes:
        self.held += xml.element_count(data := self.stream.read(size))
        limits.check_limit(self.held, limits.MAX_XML_ELEMENTS, "XML elements in one city object")
        return data


def read(file: File) -> Iterator[RawModel]:
    with file.open() as stream:
        meter = _Meter(stream)
        events = etree.iterparse(meter, tag=("{*}Building", "{*}Envelope", *MEMBERS), **xml.SAFELY)
        crs, count = "", 0
        for _, element in events:
            kind = local_name(element)
            if kind == "Envelope":
                crs = crs or element.get("srsName", "")
            elif kind == "Building":
                xml.refuse_entities(element)
                count += 1
                id = next((value for key, value in element.items() if key.endswith("}id")), "")
                yield RawModel(
                    partial(_mesh, element),
                    part=id or str(count),
                    name=element.findtext("{*}name", "").strip(),
                    up="z",
                    surveyed=True,
                    crs=FIRST_SRS_NAME(element) or crs,
                    latitude_first=True,
                )
                element.clear()
            elif next(element.iterancestors("{*}Building"), None) is None:
                meter.held = 0
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        if not count and local_name(events.root) != "CityModel":
            raise ForeignError("It is XML, but not CityGML. Footprints belong under Data.")


def _mesh(building: Element) -> Mesh:
    by_id = cache(lambda: {f"#{id}": id.getparent() for id in IDS(building)})

    def polygons_of(properties: list[Element]) -> list[Element]:
        """Each polygon once, however many links lead to it."""
        found: dict[Element, None] = {}
        queue, followed = list(properties), set()
        for element in queue:
            found.update(dict.fromkeys(element.iter(*POLYGONS)))
            links = [link for link in dict.fromkeys(LINKS(element)) if link not in followed]
            followed.update(links)
            queue += [by_id()[link] for link in links if link in by_id()]
        return list(found)

    def outside(feature: Element) -> tuple[int, list[Element]]:
        """The finest level of detail that a building or a part has, and its polygons."""
        shells, fittings, parts = _properties(feature)
        level, polygons = max(fittings, default=0), []
        for level, kind in sorted(shells, reverse=True):
            if polygons := polygons_of(shells[level, kind]):
                break
        below = [outside(part) for part in parts]
        finest = max([level, *(each for each, _ in below)])
        of_parts = [polygon for _, each in below for polygon in each]
        is_coarser = polygons and level < finest
        if is_coarser and gives_way(_triangulated(polygons), level, _triangulated(of_parts)):
            polygons = []
        fitted = fittings[finest] or (fittings[level] if polygons else [])
        return finest, polygons + polygons_of(fitted) + of_parts

    return _triangulated(dict.fromkeys(outside(building)[1]))


def _properties(
    feature: Element,
) -> tuple[dict[tuple[int, int], list[Element]], dict[int, list[Element]], list[Element]]:
    """A feature's shells by level and preference, its fittings by level, and its parts.

    A level may give the same shell three times: as a solid, as surfaces, and as walls and roofs.
    """
    shells, fittings = defaultdict(list), defaultdict(list)
    parts: list[Element] = []
    for child in feature:
        name = local_name(child)
        if match := GEOMETRY.fullmatch(name):
            shells[int(match[1]), 2 if match[2] == "Solid" else 1].append(child)
        elif name in PARTS:
            parts.extend(child)
        elif name in BOUNDARIES:
            for level, geometry in _geometries(child):
                shells[level, 0].append(geometry)
        elif name in FITTINGS:
            for level, geometry in _geometries(child):
                fittings[level].append(geometry)
    return shells, fittings, parts


def _geometries(element: Element) -> Iterator[tuple[int, Element]]:
    for child in element:
        if match := GEOMETRY.fullmatch(local_name(child)):
            yield int(match[1]), child
        else:
            yield from _geometries(child)


def _triangulated(polygons: Iterable[Element]) -> Mesh:
    points, indices, count = [np.empty((0, 3))], [], 0
    for polygon in polygons:
        rings = []
        for ring in polygon.iter("{*}LinearRing"):
            text = " ".join(ring.itertext(*POINT_LISTS, with_tail=False))
            points.append(xml.numbers(text.replace(",", " ")).reshape(-1, 3))
            rings.append(range(count, count := count + len(points[-1])))
        indices.append(rings)
    return from_rings(np.concatenate(points), indices)
