"""OpenStreetMap extracts: the buildings and their context, in one pass."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from xml.parsers.expat import ExpatError

import numpy as np
import orjson
import osmium
import pyarrow as pa
import shapely
from osmium.osm import Area, Node, Way

from buildings.context import KEYS, Context
from buildings.footprints import Flaw, Footprints
from buildings.formats import limits
from buildings.formats.osm_files import SUFFIXES as SUFFIXES
from buildings.formats.osm_files import prepared
from buildings.formats.repair import Outlines, repaired
from core.archives import Allowance
from core.arrays import Geometries
from core.crs import WGS84
from core.errors import EavesError

FORMAT = "OpenStreetMap"
ATTRIBUTION = "© OpenStreetMap contributors (ODbL 1.0)"

# These tags always get a column, and so does any tag on a fair share of the buildings.
# An extract has hundreds of rarer ones, which share the JSON column `other_tags`.
FIXED_TAGS = ("building", "name", "addr:street", "addr:housenumber", "building:levels", "height")
COMMON_TAG_SHARE = 0.01
MAX_COMMON_TAGS = 60
OTHER_TAGS = "other_tags"

# A closed way with one of these keys is a loop, not an area, unless it says `area=yes`.
LINEAR_KEYS = frozenset({"highway", "railway", "waterway"})
CONTEXT_KEYS = frozenset(KEYS)
MULTIPOLYGON_OF_ONE = "010600000001000000"  # Little-endian WKB: the type, and the count.
UNASSEMBLED = "some of its nodes are not in the extract, or it is not closed, or crosses itself"
READ_ERRORS = (
    RuntimeError,
    ValueError,
    LookupError,
    EOFError,
    zlib.error,
    ExpatError,
    osmium.InvalidLocationError,
)

type Tags = dict[str, str]


def is_extract(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


def read_osm(path: Path, allowance: Allowance) -> Footprints:
    """Read an extract. Buildings that do not assemble, as at its edge, are listed as flaws."""
    extract = _Extract()
    try:
        with prepared(path, allowance) as file:
            extract.add_file(file)
    except READ_ERRORS as error:
        cause = str(error).replace(str(path.absolute()), path.name)
        raise EavesError(
            f"{path.name} is not a complete, sorted OpenStreetMap extract ({cause}). "
            "Download it again, or sort it with `osmium sort`."
        ) from error
    return extract.footprints()


def _tags(element: Node | Way | Area) -> Tags:
    # Counted, as osmium ends an iteration with a C++ exception that costs more than the tags do.
    return dict(islice(element.tags, len(element.tags)))


def _is_building(tags: Tags | osmium.osm.TagList) -> bool:
    return tags.get("building", "no") != "no"


class _Extract:
    """Collects elements as they stream by, since osmium frees each one straight after."""

    def __init__(self) -> None:
        self.wkb = osmium.geom.WKBFactory()
        self.expected: list[str] = []
        self.buildings: dict[str, tuple[str, Tags]] = {}
        self.context: list[tuple[str, str, str, str]] = []

    def add_file(self, file: osmium.io.File) -> None:
        wanted = osmium.filter.KeyFilter("building", *KEYS)
        for element in osmium.FileProcessor(file).with_areas(wanted).with_filter(wanted):
            if isinstance(element, Area):
                self.add_area(element)
            elif isinstance(element, Way):
                self.add_way(element)
            elif isinstance(element, Node):
                self.add_node(element)
            elif _is_building(element.tags) and element.tags.get("type") == "multipolygon":
                self.expected.append(f"relation/{element.id}")

    def add_node(self, node: Node) -> None:
        if node.location.valid():
            self._add_context(self.wkb.create_point(node), _tags(node))

    def add_way(self, way: Way) -> None:
        if _is_building(way.tags):
            self.expected.append(f"way/{way.id}")
            limits.check_limit(len(self.expected), limits.MAX_FEATURES, "buildings")
            return
        tags = _tags(way)
        if way.is_closed() and not _is_loop(tags):
            return  # It comes again as an area.
        try:
            self._add_context(self.wkb.create_linestring(way), tags)
        except osmium.InvalidLocationError, RuntimeError:
            # The extract's edge cuts it: keep the part inside.
            inside = [(node.lon, node.lat) for node in way.nodes if node.location.valid()]
            if len(set(inside)) > 1:
                self._add_context(shapely.LineString(inside).wkb_hex, tags)

    def add_area(self, area: Area) -> None:
        try:
            wkb = self.wkb.create_multipolygon(area)
        except RuntimeError:
            return  # Its rings cross or do not close.
        tags = _tags(area)
        if _is_building(tags):
            kind = "way" if area.from_way() else "relation"
            self.buildings[f"{kind}/{area.orig_id()}"] = wkb, tags
        elif area.from_way() and _is_loop(tags):
            return
        if not CONTEXT_KEYS.isdisjoint(tags):  # Most buildings are nothing else.
            self._add_context(wkb, tags)

    def _add_context(self, wkb: str, tags: Tags) -> None:
        for key in sorted(CONTEXT_KEYS.intersection(tags)):
            if tags[key] != "no":
                self.context.append((wkb, key, tags[key], tags.get("name", "")))

    def footprints(self) -> Footprints:
        wkb, key, value, name = np.array(self.context, dtype=object).reshape(-1, 4).T
        ids = np.array(list(self.buildings), dtype=object)
        geometry = _geometries([wkb for wkb, _ in self.buildings.values()])
        outlines = repaired(Outlines(geometry, np.full(len(ids), "", dtype=object)))
        kept = outlines.kept
        lost = [
            Flaw(id, UNASSEMBLED, skipped=True) for id in self.expected if id not in self.buildings
        ]
        return Footprints(
            geometry=outlines.geometry[kept],
            crs=WGS84,
            attributes=_tag_table([self.buildings[id][1] for id in ids[kept]]),
            ids=ids[kept],
            format=FORMAT,
            attribution=ATTRIBUTION,
            flaws=lost + outlines.flaws(ids),
            context=Context(_geometries(list(wkb)), key, value, name),
        )


def _is_loop(tags: Tags) -> bool:
    if "area" in tags:
        return tags["area"] == "no"
    if tags.get("waterway") in ("riverbank", "dock"):
        return False
    return tags.get("natural") == "coastline" or not LINEAR_KEYS.isdisjoint(tags)


def _geometries(hex_wkb: list[str]) -> Geometries:
    """Parse osmium's WKB, in which every area is a multipolygon, and unwrap those of one part."""
    wkb = [bytes.fromhex(each.removeprefix(MULTIPOLYGON_OF_ONE)) for each in hex_wkb]
    return shapely.from_wkb(np.array(wkb, dtype=object))


def _tag_table(rows: list[Tags]) -> pa.Table:
    counts = Counter(key for tags in rows for key in tags)
    # Most formats do not tell `FIXME` from `fixme`, so only the commoner gets a column.
    columns = {key: key for key in FIXED_TAGS}
    for key, count in counts.most_common(MAX_COMMON_TAGS):
        if count >= COMMON_TAG_SHARE * len(rows) and key != OTHER_TAGS:
            columns.setdefault(key.lower(), key)
    return _tabulated(rows, columns.values())


def with_columns(table: pa.Table, names: Sequence[str]) -> pa.Table:
    """An extract's tags in the columns of another extract, where other tags were the common."""
    if set(table.column_names) == set(names):
        return table
    rows = [
        orjson.loads(row.pop(OTHER_TAGS) or "{}") | {key: tag for key, tag in row.items() if tag}
        for row in table.to_pylist()
    ]
    return _tabulated(rows, (name for name in names if name != OTHER_TAGS))


def _tabulated(rows: list[Tags], columns: Iterable[str]) -> pa.Table:
    common = dict.fromkeys(columns, pa.string())
    rare = ({key: tags[key] for key in tags if key not in common} for tags in rows)
    others = pa.array([orjson.dumps(tags) if tags else None for tags in rare], pa.string())
    table = pa.Table.from_struct_array(pa.array(rows, pa.struct(common)))
    return table.append_column(OTHER_TAGS, others)
