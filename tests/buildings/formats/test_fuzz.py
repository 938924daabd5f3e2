"""Edited files are read or refused, and never end in a traceback or in broken geometry.

For a longer run, set EAVES_FUZZ_EXAMPLES.
"""

import gzip
import io
import os
import re
import zipfile

import osmium
import pyarrow as pa
import pyogrio
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import CRS

from buildings.footprints import ReadOptions
from buildings.formats.write import write_layer
from buildings.preview import describe
from buildings.surroundings.contents import read_contents
from core.errors import EavesError
from tests.buildings.formats import samples

EXAMPLES = int(os.environ.get("EAVES_FUZZ_EXAMPLES", "10"))
RING = "[[5,50,1],[5.001,50,1],[5,50.001,1],[5,50,1]]"
FEATURE = f"""{{"type":"Feature","id":1,"properties":{{"a":[1],"b":"é"}},
    "geometry":{{"type":"MultiPolygon","coordinates":[[{RING}]]}}}}"""
CRS_MEMBER = '{"type":"name","properties":{"name":"EPSG:4258"}}'
POLYGON = samples.gml_polygon(srs="urn:ogc:def:crs:EPSG::32630")
VALUE = '<bu:height uom="m">7</bu:height>'
TEXTS = {
    "a.geojson": f'{{"crs":{CRS_MEMBER},"features":[{FEATURE},{FEATURE}]}}',
    "wkt.csv": 'Title\nid;n;wkt\n1;é;"SRID=4326;POLYGON((5 50,5.001 50,5 50.001,5 50))"\n2;;\n',
    "points.csv": 'lon;lat;name\n5,1;50,1;"é"\n5,2;50,2;007\n',
    "a.gml": samples.gml(*[samples.gml_feature(POLYGON, VALUE)] * 2),
    "a.kml": samples.kml("<name>a</name>", samples.placemark(), samples.placemark()),
    "a.dxf": samples.dxf(
        samples.polyline(samples.square()), samples.hatch(samples.square(side=20))
    ),
    "a.osm": """<osm version="0.6" generator="JOSM"><node id="-1" lon="5" lat="50"/>
        <node id="2" lon="5.001" lat="50"/><node id="3" lon="5" lat="50.001"/>
        <node id="4" action="delete" lon="5" lat="50"/><way id="1"><nd ref="-1"/><nd ref="2"/>
        <nd ref="3"/><nd ref="-1"/><tag k="building" v="yes"/></way></osm>""",
}
SHAPEFILE = ["a.shp", "a.dbf", "a.shx", "a.prj", "a.cpg", "a.shp.xml"]
BINARIES = [*SHAPEFILE, "a.zip", "a.gml.gz", "a.pbf", "a.parquet", "a.gdb/a00000009.gdbtable"]
TOKEN = re.compile(rb'<[^<>]*>[^<>]*</[^<>]*>|"[^"\n]*"|[-\w.]+|.', re.DOTALL)
AWKWARD = [
    *rb'null true [] {} [[]] "" "\ud800" "\u0000" -1 0 1e308 1e999 NaN nan inf " , ;'.split(),
    *(b"", b"\0", b"\xff", b"\xff\xfe", b"\n", b"9" * 30, b"\xff\xff\xff\x7f", b"\0\0\0\0"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, houses):
    folder = tmp_path_factory.mktemp("fuzz")
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    table = pa.table({"name": ["é", "b"]})
    for name in ("a.shp", "a.parquet"):
        write_layer(folder / name, table, houses(2), CRS(32630))
    table = table.append_column("g", pa.array(shapely.to_wkb(houses(2))))
    details = {"geometry_name": "g", "geometry_type": "Polygon", "crs": "EPSG:32630"}
    pyogrio.write_arrow(table, folder / "a.gdb", driver="OpenFileGDB", **details)
    with osmium.SimpleWriter(folder / "a.pbf") as writer:
        osmium.apply(
            osmium.io.FileBuffer(TEXTS["a.osm"].replace("-1", "1").encode(), "osm"), writer
        )
    (folder / "a.gml.gz").write_bytes(gzip.compress(TEXTS["a.gml"].encode(), mtime=0))
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        archive.writestr(zipfile.ZipInfo("doc.kml"), TEXTS["a.kml"], zipfile.ZIP_DEFLATED)
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("é/a.kmz"), inner.getvalue())
    return folder


@pytest.mark.parametrize("name", [*TEXTS, *BINARIES])
@settings(max_examples=EXAMPLES, derandomize=True, deadline=None)
@given(random=st.randoms(use_true_random=True))
def test_an_edited_file_is_read_or_refused(folder, name, random):
    original, is_text = (folder / name).read_bytes(), name in TEXTS
    pieces = TOKEN.findall(original) if is_text else [bytes([byte]) for byte in original]
    for _ in range(random.randint(1, 3)):
        at, new = random.randrange(len(pieces)), random.choice(random.choice([AWKWARD, pieces]))
        pieces[at : at + (1 if is_text else len(new))] = [new]
    path = folder / ("a.shp" if name in SHAPEFILE else name.partition("/")[0])
    (folder / name).write_bytes(b"".join(pieces))
    try:
        holds, found = read_contents(path, ReadOptions(crs="32630" if name == "a.dxf" else ""))
    except EavesError:
        return
    finally:
        (folder / name).write_bytes(original)
    assert len(found) == len(found.attributes) == len(found.ids) > 0
    assert shapely.is_valid(found.geometry).all()
    assert describe(found, holds, name)["building_count"] == len(found)
