"""GDAL's OAPIF driver as a real client, in a process of its own."""

import pickle
import subprocess
import sys
from datetime import date

import pyarrow as pa
import pytest
import shapely
from pyproj import CRS

from buildings.models import Layer
from tests.imagery.review import street

CLIENT = """
import pickle, sys, pyogrio
source, questions = pickle.load(sys.stdin.buffer)
answers = [pyogrio.read_arrow(source, PAGE_SIZE=15, **each) for each in questions]
pickle.dump(answers, sys.stdout.buffer)
"""
# What tells a column's type comes after the twenty buildings that GDAL samples.
LATE = {
    "id": ["a"] * 35 + ["z"],
    "storeys": [None] * 35 + [3],
    "parcel": [1] * 35 + [2**40],
    "serial": [1] * 35 + [2**62 + 1],
    "height": [None] * 35 + [2.5],
    "built": pa.array([None] * 35 + [date(1999, 12, 31)]),
    "listed": [None] * 35 + [True],
    "use": ["x"] * 35 + ["Öljy"],
}


@pytest.mark.django_db(transaction=True)
def test_gdal_reads_a_layer_whole_by_box_and_by_value(live_server, key, monkeypatch):
    monkeypatch.setattr(street, "LOCAL", CRS(3006))  # North first.
    street.save(street.HOUSES, **LATE)
    assert Layer.objects.get().crs_name.endswith("3006)")
    west, south, east, north = street.HOUSES[8].bounds
    questions = [
        {},
        {"bbox": (west - 1, south - 1, east + 1, north + 1)},
        {"where": "source_id = '12'"},
        {"CRS": "OGC:CRS84"},
    ]
    asked = pickle.dumps((f"OAPIF:{live_server.url}/ogc/?token={key}", questions))
    client = subprocess.run([sys.executable, "-c", CLIENT], input=asked, capture_output=True)
    assert (client.returncode, client.stderr) == (0, b"")
    (meta, whole), (_, boxed), (_, chosen), (_, degrees) = pickle.loads(client.stdout)

    assert (meta["crs"], meta["geometry_type"]) == ("EPSG:3006", "MultiPolygon")
    assert shapely.equals(shapely.from_wkb(whole["wkb_geometry"]), street.HOUSES).all()
    last = whole.to_pylist()[-1]
    expected = ["z", 3, 2**40, str(2**62 + 1), 2.5, date(1999, 12, 31), True, "Öljy"]
    assert [last["use_src" if name == "use" else name] for name in LATE] == expected
    assert (boxed["source_id"].to_pylist(), chosen["source_id"].to_pylist()) == (["8"], ["12"])
    first = shapely.from_wkb(degrees["wkb_geometry"])[0]
    assert first.bounds == pytest.approx(street.in_degrees(street.HOUSES[0]).bounds, abs=1e-9)
