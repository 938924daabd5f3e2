"""A small made-up register, in the middle of the demo's Helsinki."""

import pyarrow as pa
import pyogrio
import shapely
from shapely.affinity import translate

CRS = "EPSG:3067"
EAST, NORTH = 385_900, 6_672_100
OUTLINES = {
    "O": shapely.box(0, 0, 10, 10),
    "I": shapely.box(0, 0, 40, 8),
    "L": shapely.box(0, 0, 24, 24) - shapely.box(8, 8, 24, 24),
    "U": shapely.box(0, 0, 30, 24) - shapely.box(8, 8, 22, 24),
    "court": shapely.box(0, 0, 30, 30) - shapely.box(10, 10, 20, 20),
}
COLUMNS = {
    "ref": ["001", "002", "003", "004", "005"],
    "name": ["Café Öljy", "<b>Depot</b>", None, "=1+1", "Koulu"],
    "street": ["Alku", "Alku", "Loppu", "Loppu", "Loppu"],
    "number": [1, 12, 1, 2, None],
    "storeys": ["2", "1", "3,5", None, "4"],
    "kind": ["home", "works", None, "unknown", "school"],
    "shape": ["a", "b", "c", "d", "e"],
}
MEANINGS = {
    "id": "ref",
    "address": ["street", "number"],
    "floors": "storeys",
    "use": "kind",
    "residential": ["home"],
}


def geometry():
    return [translate(each, EAST + 60 * i, NORTH) for i, each in enumerate(OUTLINES.values())]


def write_register(path, crs=CRS):
    table = pa.table({**COLUMNS, "geometry": shapely.to_wkb(geometry())})
    pyogrio.write_arrow(table, path, geometry_name="geometry", geometry_type="Polygon", crs=crs)
    return path


def read(path):
    """A file's rows, its geometries and its CRS, read without any of Eaves' code."""
    meta, table = pyogrio.read_arrow(path, layer=0)
    name = meta["geometry_name"] or "wkb_geometry"
    geometries = shapely.from_wkb(table[name].to_numpy())
    return table.drop_columns(name).to_pylist(), geometries, meta["crs"]


def write_features(path, geometries, crs=CRS, layer=None, **columns):
    """Write points, lines or areas that are given in metres from the town's corner."""
    placed = [translate(each, EAST, NORTH) for each in geometries]
    table = pa.table({**columns, "geometry": shapely.to_wkb(placed)})
    kind = placed[0].geom_type
    pyogrio.write_arrow(table, path, layer, geometry_name="geometry", geometry_type=kind, crs=crs)
    return path


def write_surroundings(path):
    """One GeoPackage: a shop in the third building, a street, and industrial land at the end."""
    places = shapely.points([(124, 4), (124, 54), (124, 400), (130, 30)])
    names, kinds = ["Leipomo", "<i>Koulu</i>", "Far", ""], ["Bakery", "School", "Pub", "Bench"]
    write_features(path, places, layer="pois", name=names, type=kinds)
    street = shapely.LineString([(0, -10), (300, -10)])
    write_features(path, [street], layer="streets", name=["Alku"], fclass=["residential"])
    return write_features(
        path, [shapely.box(170, -5, 300, 60)], layer="zoning", code_2018=["12100"]
    )
