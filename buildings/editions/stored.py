"""Between a merge's arrays and the database: the holdings, the preview and the alterations."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
import orjson
import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.db.models import Exists, OuterRef
from pyproj import CRS

from buildings import store
from buildings.clues import Clues
from buildings.corrections.models import Edit
from buildings.editions.holdings import Holdings
from buildings.editions.merging import CORRECTIONS, RECORDS, Plan
from buildings.editions.models import Difference, Edition
from buildings.editions.report import changed_values
from buildings.editions.terms import Fate
from buildings.footprints import Footprints
from buildings.formats.columns import rows_of
from buildings.labels import either
from buildings.models import OWN_ID_PREFIX, Building, Change, Layer, Retirement
from buildings.records import Records
from buildings.register import alterations
from buildings.register.alterations import Alteration
from core import bulk
from core.arrays import Integers
from core.crs import reproject


def load_holdings(layer: Layer) -> Holdings:
    former = _official_outlines(layer)  # First, so that each of them is among the rows.
    rows = Building.with_retired.filter(layer=layer).order_by("id")
    columns = bulk.read(
        rows.annotate(wkb=AsWKB("geometry"), json=store.ATTRIBUTES_AS_TEXT),
        *("id", "wkb", "json", "retired", *RECORDS, *CORRECTIONS),
    )
    ids, retired = columns.pop("id").astype(int), columns.pop("retired")
    outlines, floors = shapely.from_wkb(columns.pop("wkb")), columns.pop("floors").astype(float)
    official = outlines.copy()
    official[np.searchsorted(ids, list(former))] = shapely.from_wkb(list(former.values()))
    return Holdings(
        crs=CRS(layer.crs),
        ids=ids,
        outlines=outlines,
        official=official,
        attributes=store.source_columns(layer, columns.pop("json")),
        records=Records(floors=floors, clues=Clues.none(len(ids)), **columns),
        own_prefix=OWN_ID_PREFIX,
        retired_here=np.isin(retired, [Retirement.DEMOLISHED, Retirement.WRONG_ENTRY]),
        gone=np.isin(retired, [Retirement.DROPPED, Retirement.WITHDRAWN]),
    )


def _official_outlines(layer: Layer) -> dict[int, str]:
    """Of each building reshaped here since its last edition: the outline before the first time."""
    standing = Edit.objects.filter(undone_by=None, after__has_key="geometry")
    in_edition = standing.filter(
        building=OuterRef("building"), id__gt=OuterRef("id"), change__action=Change.Action.EDITION
    )
    ours = standing.filter(
        ~Exists(in_edition),
        kind=Edit.Kind.RESHAPED,
        change__in=layer.changes.filter(action=Change.Action.ALTERED),
    )
    return dict(ours.order_by("-id").values_list("building", "before__geometry"))


def save_differences(edition: Edition, plan: Plan, held: Holdings, file: Footprints) -> None:
    rows = np.flatnonzero(~np.isin(plan.fate, ["", Fate.UNTOUCHED]) | (plan.ours != ""))
    new = [None] * (len(plan.fate) - len(held))
    ours, takes = np.array([*held.outlines, *new])[rows], plan.takes_outline[rows]
    replaced = ours.copy()
    replaced[~takes | (plan.fate[rows] == Fate.ADDED)] = None
    bulk.insert(
        Difference,
        edition_id=repeat(edition.pk),
        building_id=np.array([*held.ids.tolist(), *new], dtype=object)[rows],
        fate=plan.fate[rows],
        ours=plan.ours[rows],
        source_id=plan.records.source_id[rows],
        label=either(plan.records.name, plan.records.address)[rows],
        outline=store.ewkb(np.where(takes, file.outlines[plan.partner[rows]], ours)),
        former_outline=store.ewkb(replaced),
        values=(orjson.dumps(each).decode() for each in changed_values(plan, held, rows)),
    )


def alterations_of(plan: Plan, held: Holdings, file: Footprints) -> list[Alteration]:
    """One edit for each building, of only the columns that must change, so each reverts alone."""

    def outline_columns(rows: Integers) -> bulk.Columns:
        theirs = plan.partner[rows]
        source = reproject(file.geometry[theirs], file.crs, held.crs)
        return store.outline_columns(file.outlines[theirs], source)

    def record_columns(rows: Integers, without: Sequence[str] = ()) -> bulk.Columns:
        columns = store.record_columns(rows_of(plan.cells.table, rows), plan.records[rows])
        return {name: values for name, values in columns.items() if name not in without}

    count = len(held)
    made = [alterations.retire(held.ids[plan.fate[:count] == Fate.REMOVED], Retirement.DROPPED)]
    if len(new := np.arange(count, len(plan.fate))):
        made.append(alterations.insert(len(new), outline_columns(new) | record_columns(new)))

    # These are written only where they change, or they would seem to overtake earlier edits.
    sparing = ("source_id", *CORRECTIONS)
    wanted = plan.takes_outline, plan.rewritten, *(plan.changed_records[name] for name in sparing)
    aspects = np.column_stack([held.standing, *(each[:count] for each in wanted)])
    changing = np.flatnonzero((plan.takes_outline | plan.rewritten)[:count])
    sorts, sort_of = np.unique(aspects[changing], axis=0, return_inverse=True)
    for sort, (standing, reshaped, rewritten, *changed) in enumerate(sorts):
        rows, kind = changing[sort_of == sort], Edit.Kind.UPDATED
        same = [name for name, differs in zip(sparing, changed, strict=True) if not differs]
        columns = record_columns(rows, without=same) if rewritten else {}
        if reshaped:
            kind = Edit.Kind.RESHAPED if standing else Edit.Kind.RESTORED
            columns |= outline_columns(rows) | ({} if standing else {"retired": repeat("")})
        made.append(Alteration(kind, held.ids[rows], columns))
    return made
