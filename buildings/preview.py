"""What a file holds and where it lands, for the user to check before it is imported."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from buildings.districts.columns import guess_columns
from buildings.footprints import Footprints
from buildings.formats import osm
from buildings.formats.datums import describe_shift
from buildings.records import Columns, texts
from buildings.surroundings.files import Categorised
from buildings.surroundings.guessing import guess_categories
from buildings.surroundings.kinds import KINDS, Kind
from buildings.surroundings.meanings import Meanings
from core.crs import crs_label

MAX_OUTLINES = 3000
MAX_VALUES = 200
MAX_VALUE_LENGTH = 200
MAX_FLAWS = 100


def describe(footprints: Footprints, holds: str, file_name: str) -> dict[str, Any]:
    kind = KINDS.get(holds)
    file = kind and Categorised.of(footprints, kind, Meanings(), file_name)
    table, outlines = (file.features if file else footprints).attributes, footprints.outlines
    shown = outlines[np.random.default_rng(0).permutation(len(outlines))[:MAX_OUTLINES]]
    rounded = shapely.transform(shapely.simplify(shown, 2e-6), lambda points: points.round(6))
    return {
        "holds": holds,
        "format": footprints.format,
        "layer": footprints.layer,
        "layers": footprints.layers,
        "encoding": footprints.encoding,
        "crs_name": crs_label(footprints.crs),
        "transformation": describe_shift(footprints.crs, footprints.geometry[0]),
        "attribution": footprints.attribution,
        "building_count": len(footprints),
        "feature_count": len(footprints.context),
        "bounds": shapely.total_bounds(outlines).tolist(),
        "outlines": json.loads(shapely.to_geojson(shapely.geometrycollections(rounded))),
        "flaw_count": len(footprints.flaws),
        "flaws": [asdict(flaw) for flaw in footprints.flaws[:MAX_FLAWS]],
        "source_columns": describe_columns(table, kind),
        "columns": asdict(Columns(id=_evident_id(footprints)).completed_for(footprints)),
        "meanings": file and asdict(file.meanings),
        "categories": {name: each.label for name, each in kind.categories.items()} if kind else {},
        "district_columns": asdict(guess_columns(table)),
    }


def describe_columns(table: pa.Table, kind: Kind | None = None) -> list[dict[str, Any]]:
    return [_column(table, field.name, kind) for field in table.schema if field.type != pa.binary()]


def _evident_id(footprints: Footprints) -> str:
    """A column called `id` that tells all features apart. Extracts and exports bring their ids."""
    table = footprints.attributes
    if footprints.exported or footprints.format == osm.FORMAT:
        return ""
    named = (
        each.name for each in table.schema if each.name.lower() == "id" and each.type != pa.binary()
    )
    return next((name for name in named if len(set(texts(table, name)) - {""}) == len(table)), "")


def _column(table: pa.Table, name: str, kind: Kind | None) -> dict[str, Any]:
    """A column's commonest values, with their counts and the categories that they name."""
    values = texts(table, name)
    counts = pc.value_counts(pa.array(values[values != ""], pa.string()))
    commonest = counts.take(
        pc.array_sort_indices(counts.field("counts"), "descending")[:MAX_VALUES]
    )
    listed = commonest.field("values").to_pylist()
    return {
        "name": name,
        "distinct": len(counts),
        "values": [
            {"value": each["values"][:MAX_VALUE_LENGTH], "count": each["counts"]}
            for each in commonest.to_pylist()
        ],
        "categories": guess_categories(listed, kind) if kind else {},
    }
