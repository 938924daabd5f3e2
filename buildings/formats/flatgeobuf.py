"""FlatGeobuf."""

from pathlib import Path

from buildings.footprints import ReadOptions
from buildings.formats import gdal
from buildings.formats.layer import Output, RawLayer


def read(path: Path, options: ReadOptions) -> RawLayer:
    with gdal.opened(".fgb", path) as source:
        return gdal.read_layer(source)


def write(path: Path, output: Output) -> None:
    table, notes = gdal.with_notes(output)
    # An index would shuffle the rows, and with them the feature ids.
    options = {"SPATIAL_INDEX": "NO", "DESCRIPTION": output.attribution}
    gdal.write_features(
        path, table, output, driver="FlatGeobuf", layer_options=options, layer_metadata=notes
    )
