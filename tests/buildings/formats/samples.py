"""Small GML, KML and DXF documents, as other programs write them."""

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10), (0, 0)]


def square(x=331_000, y=188_000, side=10.0):
    return [(x + dx * side / 10, y + dy * side / 10) for dx, dy in SQUARE]


def gml_polygon(points=None, srs="urn:ogc:def:crs:EPSG::27700"):
    numbers = " ".join(str(number) for point in points or square() for number in point)
    ring = f"<gml:LinearRing><gml:posList>{numbers}</gml:posList></gml:LinearRing>"
    named = f' srsName="{srs}"' if srs else ""
    return f"<gml:Polygon{named}><gml:exterior>{ring}</gml:exterior></gml:Polygon>"


def gml_feature(geometry=None, more="", kind="Building", id="b1"):
    inside = f"<bu:geometry>{geometry or gml_polygon()}</bu:geometry>{more}"
    return f'<wfs:member><bu:{kind} gml:id="{id}">{inside}</bu:{kind}></wfs:member>'


def gml(*features, attributes=""):
    names = 'xmlns:gml="http://www.opengis.net/gml/3.2" xmlns:wfs="w" xmlns:bu="b"'
    content = "".join(features or [gml_feature()])
    return f"<wfs:FeatureCollection {names} {attributes}>{content}</wfs:FeatureCollection>"


def kml_ring(side, points):
    text = "\n".join(f"{x}, {y},0" for x, y in points)
    return f"<{side}><LinearRing><coordinates>{text}</coordinates></LinearRing></{side}>"


def kml_polygon(x=-3.0, more=""):
    return f"<Polygon>{kml_ring('outerBoundaryIs', square(x, 51.5, 1e-4))}{more}</Polygon>"


def placemark(inside=None):
    return f"<Placemark>{inside or kml_polygon()}</Placemark>"


def kml(*content):
    inside = "".join(content or [placemark()])
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{inside}</Document></kml>'


def entity(kind, layer, *pairs):
    return [(0, kind), (8, layer), (100, "AcDbEntity"), *pairs]


def vertices(points):
    return [pair for x, y in points for pair in ((10, x), (20, y))]


def polyline(points, layer="Houses", closed=True, more=()):
    head = (100, "AcDbPolyline"), (90, len(points) - 1), (70, int(closed))
    return entity("LWPOLYLINE", layer, *more, *head, *vertices(points[:-1]))


def hatch(*rings, layer="Houses"):
    paths = [
        pair
        for ring in rings
        for pair in ((92, 2), (72, 0), (73, 1), (93, len(ring) - 1), *vertices(ring[:-1]), (97, 0))
    ]
    return entity("HATCH", layer, (100, "AcDbHatch"), (2, "SOLID"), (91, len(rings)), *paths)


def dxf(*entities, blocks=()):
    pairs = []
    for name, content in (("HEADER", ()), ("BLOCKS", blocks), ("ENTITIES", entities)):
        inside = [pair for each in content for pair in each]
        pairs += [(0, "SECTION"), (2, name), *inside, (0, "ENDSEC")]
    return "".join(f"{code}\n{value}\n" for code, value in [*pairs, (0, "EOF")])
