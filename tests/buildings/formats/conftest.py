import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pyarrow as pa
import pyogrio
import pytest
import shapely

from buildings.footprints import ReadOptions
from buildings.formats.read import read_footprints


@pytest.fixture(scope="session")
def houses():
    """Makes a row of 10 m x 8 m houses, by default in Newport on the British grid."""

    def make(count=3, x=331_000.0, y=188_000.0, metre=1.0):
        left = x + 20 * metre * np.arange(count)
        return shapely.box(left, y, left + 10 * metre, y + 8 * metre, ccw=False)

    return make


@pytest.fixture
def by_gdal(tmp_path, houses):
    """Writes a file as another program would, so that our reader is not tested by our writer."""

    def write(name, wkb=None, crs="EPSG:27700", columns=None, kind="Polygon", **options):
        wkb = shapely.to_wkb(houses()) if wkb is None else wkb
        table = pa.table({**(columns or {}), "geom": pa.array(wkb, pa.binary())})
        path = tmp_path / name
        pyogrio.write_arrow(
            table, path, geometry_name="geom", geometry_type=kind, crs=crs, **options
        )
        return path

    return write


@pytest.fixture
def as_geojson(tmp_path):
    def write(geometries, properties=None, **members):
        features = [
            {"type": "Feature", "geometry": getattr(g, "__geo_interface__", g), "properties": row}
            for g, row in zip(geometries, properties or [{}] * len(geometries), strict=True)
        ]
        path = tmp_path / "houses.geojson"
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features, **members}))
        return path

    return write


@pytest.fixture
def listener():
    """A web server on the loopback address that notes every request."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", requests
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def read_text(tmp_path):
    """Saves a document under a name, and reads its buildings."""

    def read(name, text, saved_as="utf-8", **options):
        (tmp_path / name).write_text(text, saved_as)
        return read_footprints(tmp_path / name, ReadOptions(**options))

    return read
