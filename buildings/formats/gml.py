"""GML of any schema, such as INSPIRE's and the national ones. No schema is needed, or read.

GDAL reads only the geometry, from a plain copy. Given the file itself it would fetch schemas,
round long numbers, and take a building's last geometry, which may be the point for its label.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element

import shapely

from buildings.formats import gdal, limits, xml
from buildings.formats.columns import renamed
from buildings.formats.features import Feature, layer_of
from buildings.formats.geojson import UNREADABLE
from buildings.formats.layer import DamagedError, RawLayer, Request, choose_layer, mixed_systems
from buildings.formats.srs_names import System, system_named
from core.arrays import Floats, Geometries
from core.errors import EavesError

POINTS = "Point MultiPoint"
LINES = "LineString Curve CompositeCurve OrientableCurve MultiLineString MultiCurve"
POLYGONS = "Polygon Surface CompositeSurface OrientableSurface MultiPolygon MultiSurface"
DIMENSIONS = {
    tag: dimension
    for dimension, tags in enumerate((POINTS, LINES, POLYGONS))
    for tag in tags.split()
}
# What a feature is wrapped in. The Dutch BAG has a word of its own.
MEMBER = re.compile(r".*[mM]embers?|bagObject")
OTHER_ROOTS = {
    "osm": "an OpenStreetMap extract. End its name in .osm",
    "kml": "KML. End its name in .kml",
    "CityModel": "CityGML. Add it to the library of 3D models",
}
# All that GDAL needs of a geometry's attributes.
GEOMETRY_ATTRIBUTES = ("srsDimension", "dimension", "orientation", "decimal", "cs", "ts", "uom")

# Inside a property, these are not the feature's own: `Parcel/Id` is no building's id.
VAGUE_NAMES = ("value", "uom", "text", "id", "name")

type _Path = tuple[str, ...]


@dataclass
class _Class:
    """The features of one type."""

    features: list[Feature] = field(default_factory=list)
    srs_names: set[str] = field(default_factory=set)
    group: str = ""
    """The element that holds them, if that has a name of its own."""


def read(path: Path, request: Request) -> RawLayer:
    encoding = xml.encoding_of(path, request.encoding)
    classes = _named(_classes(path, encoding, request.wanted.dimensions))
    if not classes:
        raise DamagedError("it is XML, but holds no GML features")
    layers = [name for name, each in classes.items() if any(f.outline for f in each.features)]
    chosen = classes[name := choose_layer(layers, request)]
    systems = {system_named(each) for each in chosen.srs_names if each} or {System(None)}
    if len(systems) > 1:
        raise mixed_systems()
    (system,) = systems
    layer = layer_of(chosen.features, system.crs)
    attributes = renamed(layer.attributes, _short_names(layer.attributes.column_names))
    outlines = gdal.from_gml(layer.outlines, system.axes, UNREADABLE)
    parse = _northing_first if system.northing_first else layer.parse
    layer = replace(layer, outlines=outlines, parse=parse, attributes=attributes)
    return replace(layer, layer=name, layers=layers, encoding=encoding)


def _short_names(paths: list[str]) -> list[str]:
    """A value's own name, unless another has it too, or it is vague. Then its property's too."""
    steps = [path.split("|") for path in paths]
    uses = Counter(each[-1] for each in steps)
    return [
        last
        if uses[last] == 1 and last.lower() not in VAGUE_NAMES
        else "_".join(dict.fromkeys([*above[:1], last]))
        for *above, last in steps
    ]


def _northing_first(wkb: Geometries, on_invalid: str) -> Geometries:
    def swap(points: Floats) -> Floats:
        return points[:, [1, 0, 2][: points.shape[1]]]

    return shapely.transform(shapely.from_wkb(wkb, on_invalid), swap, include_z=None)


def _is_record(element: Element, ancestors: list[Element]) -> bool:
    if not ancestors:
        if element.tag in OTHER_ROOTS:
            raise EavesError(f"This file is {OTHER_ROOTS[element.tag]}.")
        return False
    if element.tag.endswith("FeatureCollection"):
        return False
    has_id = "id" in element.attrib or "fid" in element.attrib
    return has_id or element.tag == "boundedBy" or bool(MEMBER.fullmatch(ancestors[-1].tag))


def _classes(path: Path, encoding: str, dimensions: tuple[int, ...]) -> dict[str, _Class]:
    classes: dict[str, _Class] = defaultdict(_Class)
    usual_srs, count = "", 0
    for element, ancestors in xml.records(path, encoding, _is_record):
        if element.tag == "boundedBy":
            usual_srs = _srs_name(element) or usual_srs
            continue
        limits.check_limit(count := count + 1, limits.MAX_FEATURES, "features")
        of_its_type = classes[element.tag]
        if len(ancestors) > 1 and not MEMBER.fullmatch(ancestors[-1].tag):
            of_its_type.group = ancestors[-1].tag
        id = element.get("id") or element.get("fid", "")
        values, parts = _contents(element, dimensions)
        for part in parts:
            of_its_type.srs_names.add(_srs_name(part) or _srs_name(element) or usual_srs)
        feature = Feature(id, _outline(parts), {"gml_id": id} | values if id else values)
        of_its_type.features.append(feature)
    return classes


def _named(classes: dict[str, _Class]) -> dict[str, _Class]:
    """A layer is named for its type, or for a group that holds nothing else, as QGIS has it."""
    uses = Counter([*classes, *(each.group for each in classes.values())])
    return {
        each.group if each.group and uses[each.group] == 1 else tag: each
        for tag, each in classes.items()
    }


def _srs_name(element: Element) -> str:
    return next(filter(None, (each.get("srsName") for each in element.iter())), "")


def _contents(
    feature: Element, dimensions: tuple[int, ...]
) -> tuple[dict[str, str], list[Element]]:
    """Its values by their paths, and the geometries of its first property that has wanted ones."""
    texts: dict[_Path, list[str]] = defaultdict(list)
    geometries: dict[tuple[int, _Path], list[Element]] = defaultdict(list)
    for path, leaf in _leaves(feature, ()):
        if len(leaf):
            geometries[DIMENSIONS[leaf.tag], path[:-1]].append(leaf)
        # INSPIRE gives a value from a code list, such as a building's use, as its address.
        elif text := (leaf.text or "").strip() or leaf.get("href", ""):
            texts[path].append(text)
            if "uom" in leaf.attrib:
                texts[*path, "uom"] = [leaf.attrib["uom"]]
    wanted = [key for key in geometries if key[0] in dimensions]
    parts = geometries[max(wanted, key=lambda key: key[0])] if wanted else []
    return {"|".join(path): "; ".join(each) for path, each in texts.items()}, parts


def _leaves(parent: Element, above: _Path) -> Iterator[tuple[_Path, Element]]:
    for child in parent:
        if not len(child) or child.tag in DIMENSIONS:
            yield (*above, child.tag), child
        elif child.tag != "boundedBy":
            yield from _leaves(child, (*above, child.tag))


def _outline(parts: list[Element]) -> bytes | None:
    if not parts:
        return None
    if any("href" in each.attrib for part in parts for each in part.iter()):
        return UNREADABLE  # Some of it is elsewhere.
    if len(parts) == 1:
        return _plain(parts[0]).encode()
    members = "".join(f"<geometryMember>{_plain(part)}</geometryMember>" for part in parts)
    return f"<MultiGeometry>{members}</MultiGeometry>".encode()


def _plain(element: Element) -> str:
    kept = "".join(
        f' {key}="{escape(value)}"' for key, value in element.items() if key in GEOMETRY_ATTRIBUTES
    )
    inside = "".join(map(_plain, element)) or escape(element.text or "")
    return f"<{element.tag}{kept}>{inside}</{element.tag}>"
