"""FlatGeobuf."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import shapely

from buildings.footprints import ReadOptions
from buildings.formats import gdal
from buildings.formats.columns import json_text
from buildings.formats.layer import Output, RawLayer


def read(path: Path, options: ReadOptions) -> RawLayer:
    with gdal.opened(".fgb", path) as source:
        return gdal.read_layer(source)


def write(path: Path, output: Output) -> None:
    table, notes = gdal.with_notes(output)
    # The format has no dates, only timestamps.
    if dates := [field.name for field in table.schema if field.type == pa.date32()]:
        notes[gdal.DATE_COLUMNS] = json_text(dates)
    # A layer of mixed types would lose its heights.
    if output.has_heights and len(output.geometry_types) > 1:
        geometry = shapely.force_3d(output.geometry)
        single = shapely.get_type_id(geometry) == shapely.GeometryType.POLYGON
        geometry[single] = shapely.multipolygons(geometry[single, None])
        output = replace(output, geometry=geometry)
    # An index would shuffle the rows, and with them the feature ids.
    options = {"SPATIAL_INDEX": "NO", "DESCRIPTION": output.attribution}
    gdal.write_features(
        path, table, output, driver="FlatGeobuf", layer_options=options, layer_metadata=notes
    )
