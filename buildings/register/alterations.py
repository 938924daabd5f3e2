"""What can be done to the buildings of a register. Outlines are given in WGS 84."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import shapely
from pyproj import CRS

from buildings import store
from buildings.corrections.models import Edit
from buildings.models import OWN_ID_PREFIX, Building, Layer, Retirement
from core import bulk
from core.arrays import Geometries, Integers
from core.crs import WGS84, reproject
from core.errors import EavesError

# Random, so that ids stay apart when an export goes to another Eaves, which then makes its own.
OWN_ID_BYTES = 6

type Ids = Sequence[int] | Integers


@dataclass(frozen=True)
class Alteration:
    """One thing done to any number of buildings, each named once. `altering.alter` does it."""

    kind: Edit.Kind
    buildings: Ids
    columns: bulk.Columns
    """For each column to write, the buildings' values."""


def insert(count: int, columns: bulk.Columns) -> Alteration:
    """New buildings, from the columns that `store` makes. Their ids are known at once."""
    ids = bulk.reserve_ids(Building, count)
    return Alteration(Edit.Kind.CREATED, ids, {**columns, "retired": repeat("")})


def create(layer: Layer, outlines: Geometries) -> Alteration:
    """Buildings that have no official id yet, and no attributes."""
    ids = [OWN_ID_PREFIX + secrets.token_hex(OWN_ID_BYTES) for _ in outlines]
    blank = ("name", "address", "search_words", "recorded_use", "corrected_use")
    columns = _outline_columns(layer, outlines) | dict.fromkeys(blank, repeat(""))
    return insert(len(ids), columns | {"source_id": ids, "attributes": repeat("{}")})


def reshape(layer: Layer, buildings: Ids, outlines: Geometries) -> Alteration:
    return Alteration(Edit.Kind.RESHAPED, buildings, _outline_columns(layer, outlines))


def retire(buildings: Ids, reason: Retirement) -> Alteration:
    return Alteration(Edit.Kind.RETIRED, buildings, {"retired": repeat(str(reason))})


def restore(buildings: Ids) -> Alteration:
    return Alteration(Edit.Kind.RESTORED, buildings, {"retired": repeat("")})


def flag(buildings: Ids, proposed: Geometries | None = None) -> Alteration:
    """Ask for a survey. The outlines stay, and any of those `proposed` may be None."""
    outlines = repeat(None) if proposed is None else store.ewkb(proposed)
    columns: bulk.Columns = {"flagged": repeat(True), "proposed_outline": outlines}
    return Alteration(Edit.Kind.FLAGGED, buildings, columns)


def clear(buildings: Ids) -> Alteration:
    columns: bulk.Columns = {"flagged": repeat(False), "proposed_outline": repeat(None)}
    return Alteration(Edit.Kind.CLEARED, buildings, columns)


def _outline_columns(layer: Layer, outlines: Geometries) -> bulk.Columns:
    if not len(outlines):
        return {}
    source = reproject(outlines, WGS84, CRS(layer.crs))
    if not (shapely.is_valid(outlines) & (shapely.area(outlines) > 0)).all():
        raise EavesError("An outline must enclose an area, and must not cross itself.")
    if not shapely.is_valid(source).all():
        raise EavesError(f"An outline cannot be drawn in the layer's CRS, {layer.crs_name}.")
    return store.outline_columns(outlines, source)
