"""Files past the real limits, each refused in a process with little memory and little time."""

import gzip
import json
import sqlite3
import struct
import subprocess
import sys
import zipfile
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest

from tests.buildings.formats import samples

MEMORY_BYTES, CPU_SECONDS = 2_000_000_000, 60
CAPPED = f"""
import pathlib, resource, sys, time
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_BYTES},) * 2)
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS},) * 2)
from buildings.formats.read import read_footprints
from core.errors import EavesError
try:
    read_footprints(pathlib.Path(sys.argv[1]))
except EavesError as error:
    peak = pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    print(error, f"{{time.process_time():.1f}} s, {{int(peak) // 1000}} MB")
"""


def huge(path):
    with path.open("wb") as file:
        file.truncate(8_000_000_001)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.gml", bytes(260_000_000))


def gzip_bomb(path):
    path.write_bytes(gzip.compress(b" " * 10_000_000) * 100)


def crowded_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(500_001):
            archive.mkdir(str(number))


def repeated(rows, vertices, text=""):
    def write(path):
        wkb = struct.pack("<BIII", 1, 3, 1, vertices) + bytes(16 * vertices)
        first = np.zeros(rows, np.int32)
        columns = {"g": wkb, "text": text}
        table = pa.table(
            {k: pa.DictionaryArray.from_arrays(first, [v]) for k, v in columns.items()}
        )
        geo = {"primary_column": "g", "columns": {"g": {}}}
        options = {"store_schema": False, "dictionary_pagesize_limit": 1 << 30}
        with pq.ParquetWriter(path, table.schema, **options) as writer:
            writer.write_table(table)
            writer.add_key_value_metadata({"geo": json.dumps(geo)})

    return write


def endless_view(path):
    table = pa.table({"geom": pa.array([], pa.binary())})
    pyogrio.write_arrow(table, path, geometry_name="geom", geometry_type="Polygon", crs="EPSG:4326")
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            CREATE VIEW endless AS WITH RECURSIVE n(fid) AS (SELECT 1 UNION ALL SELECT 1 FROM n)
                SELECT fid, NULL AS geom FROM n;
            UPDATE gpkg_geometry_columns SET table_name = 'endless';
        """)


def sparse_table(path):
    rows = (f'{{"type":"Feature","properties":{{"{n % 1000}":1}}}}\n' for n in range(500_001))
    path.write_text("".join(rows))


def blocks(depth, copies):
    """Each block holds so many rows and columns of the one before."""

    def insert(name):
        return samples.entity(
            "INSERT", "0", (2, name), (70, copies), (71, copies), (44, 20), (45, 20)
        )

    contents = [samples.polyline(samples.square()), *map(insert, range(depth))]
    nested = [[(0, "BLOCK"), (2, n), *each, (0, "ENDBLK")] for n, each in enumerate(contents)]
    return text(samples.dxf(insert(depth), blocks=nested))


def text(content):
    return lambda path: path.write_text(content)


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
CASES = {
    "huge.gpkg": (huge, "8,000,000,000 bytes"),
    "bomb.zip": (zip_bomb, "250,000,000 bytes when unpacked"),
    "bomb.gml.gz": (gzip_bomb, "bytes when unpacked"),
    "crowded.zip": (crowded_zip, "500,000 files"),
    "rows.parquet": (repeated(10_000_001, 4), "10,000,000 features"),
    "vertices.parquet": (repeated(4000, 100_000), "250,000,000 vertices"),
    "text.parquet": (repeated(17_000, 4, "a" * 1_000_000), "16,000,000,000 bytes when unpacked"),
    "view.gpkg": (endless_view, "10,000,000 features"),
    "wide.csv": (text("a," * 1001 + 'wkt\n"POLYGON((0 0,1 0,1 1,0 0))"'), "1,000 columns"),
    "sparse.geojson": (sparse_table, "500,000,000 cells"),
    "deep.gml": (text("<a>" * 100_000), "200 deep"),
    "deep.geojson": (text("[" * 1_000_000), "not valid JSON"),
    "long.kml": (text(samples.kml(samples.placemark("<a/>" * 2_000_000))), "2,000,000 XML"),
    "laughs.kml": (text(f'<!DOCTYPE kml [<!ENTITY e0 "a">{LAUGHS}]><kml>&e10;</kml>'), "entities"),
    "array.dxf": (blocks(0, 30_000), "entities"),
    "nested.dxf": (blocks(6, 10), "entities"),
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the caps.")
@pytest.mark.parametrize("name", CASES)
def test_is_refused_under_the_caps(tmp_path, name):
    write, cause = CASES[name]
    write(path := tmp_path / name)
    said = subprocess.check_output([sys.executable, "-c", CAPPED, path], text=True)
    print(name, said)
    assert cause in said
