"""The floor: read an extract's points, lines and polygons with pyogrio, and write a GeoPackage."""

import sys

import pyogrio

if __name__ == "__main__":
    extract, output = sys.argv[1:]
    for layer in ("points", "lines", "multipolygons"):
        features = pyogrio.read_dataframe(extract, layer=layer, use_arrow=True, on_invalid="ignore")
        pyogrio.write_dataframe(features, output, layer=layer, use_arrow=True)
