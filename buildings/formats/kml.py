"""KML. GDAL's driver is not used: it would parse the whole file again for each folder."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from buildings.formats import limits, xml
from buildings.formats.features import Feature, layer_of
from buildings.formats.geojson import UNREADABLE, Json, wkb_of
from buildings.formats.layer import DamagedError, RawLayer, Request, Wanted, choose_groups
from core.errors import EavesError

GEOMETRIES = ("Point", "LineString", "Polygon")
FOLDERS = ("kml", "Document", "Folder")
# Where a placemark keeps each of these columns.
COLUMNS = {
    "Name": "name",
    "description": "description",
    "address": "address",
    "timestamp": "TimeStamp/when",
    "begin": "TimeSpan/begin",
    "end": "TimeSpan/end",
}
UNNAMED = "Placemarks"
SPACED_COMMA = re.compile(r" ?, ?")


def read(path: Path, request: Request) -> RawLayer:
    encoding = xml.encoding_of(path, request.encoding)
    folders: dict[str, list[Feature]] = defaultdict(list)
    count, has_links = 0, False
    for element, ancestors in xml.records(path, encoding, _is_record):
        if element.tag == "name":
            ancestors[-1].text = (element.text or "").strip()
        elif element.tag == "NetworkLink":
            has_links = True
        else:
            limits.check_limit(count := count + 1, limits.MAX_FEATURES, "features")
            folder = next((each.text for each in reversed(ancestors) if each.text), UNNAMED)
            values = _values(element)
            values.setdefault("Folder", folder)
            outline = _outline(element, request.wanted)
            folders[folder].append(Feature(element.get("id", ""), outline, values))
    if has_links and not count:
        raise EavesError(
            "The KML file only links to other files or addresses, which Eaves does not follow. "
            "In Google Earth, save the folder under the link as a file of its own."
        )
    holding = [name for name, features in folders.items() if any(f.outline for f in features)]
    name, chosen, layers = choose_groups(holding, request)
    layer = layer_of([feature for each in chosen for feature in folders[each]], "EPSG:4326")
    return replace(layer, layer=name, layers=layers, encoding=encoding)


def _is_record(element: Element, ancestors: list[Element]) -> bool:
    if not ancestors:
        if element.tag not in FOLDERS:
            raise DamagedError("it is XML, but not KML")
        return False
    return element.tag in ("Placemark", "NetworkLink", "name")


def _values(placemark: Element) -> dict[str, str]:
    values = {
        name: text for name, path in COLUMNS.items() if (text := placemark.findtext(path, ""))
    }
    for data in placemark.iter("Data"):
        values[data.get("name", "")] = data.findtext("value", "")
    for data in placemark.iter("SimpleData"):
        values[data.get("name", "")] = data.text or ""
    return {name: text.strip() for name, text in values.items()}


def _outline(placemark: Element, wanted: Wanted) -> bytes | None:
    """The parts of one kind: a polygon often comes with a point, which carries its label."""
    for kind in (GEOMETRIES[each] for each in sorted(wanted.dimensions, reverse=True)):
        if not (elements := list(placemark.iter(kind))):
            continue
        try:
            parts = [_coordinates(each) for each in elements]
        except ValueError, IndexError:
            return UNREADABLE
        single: Json = {"type": kind, "coordinates": parts[0]}
        return wkb_of(single if len(parts) == 1 else {"type": f"Multi{kind}", "coordinates": parts})
    return None


def _coordinates(geometry: Element) -> object:
    if geometry.tag == "Polygon":
        sides = ("outerBoundaryIs", "innerBoundaryIs")
        return [_points(ring) for side in sides for ring in geometry.findall(f"{side}/LinearRing")]
    return _points(geometry)[0] if geometry.tag == "Point" else _points(geometry)


def _points(geometry: Element) -> list[list[float]]:
    text = SPACED_COMMA.sub(",", " ".join(geometry.findtext("coordinates", "").split()))
    return [[*map(float, point.split(","))] for point in text.split()]
