"""What the review of a register says about one flight, as labels for training."""

import numpy as np
import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from pyproj import CRS

from buildings.models import Layer
from core import bulk
from core.arrays import Geometries, Mask
from core.crs import WGS84, reproject
from core.polygons import shared_areas
from imagery.coaching.decisions import WITHIN_FROM_SHARE, Decisions
from imagery.detection.offsets import moved
from imagery.models import Collection
from imagery.review.models import Case, Decision

REMOVALS = (Decision.Effect.DEMOLISH, Decision.Effect.WRONG_ENTRY)
NOTHING = shapely.Polygon()


def decisions_on(collection: Collection, layer: Layer, crs: CRS) -> Decisions:
    """In a metric `crs`. A decision holds only for the imagery that it was made on."""
    standing = Decision.objects.standing().filter(case__comparison__register=layer)
    here = Q(case__comparison__collection=collection)
    places, roofs, settles = _judged(standing.filter(here), crs)
    is_latest = ~_decided_again(places)
    in_doubt = [
        places[is_latest & ~settles],
        _judged(_perhaps_after(collection, standing.exclude(here)), crs)[0],
        _awaiting_visit(collection, layer, crs),
    ]
    places, roofs = places[is_latest & settles], roofs[is_latest & settles]
    return Decisions(places, roofs[~shapely.is_empty(roofs)], np.concatenate(in_doubt))


def _judged(decisions: QuerySet[Decision], crs: CRS) -> tuple[Geometries, Geometries, Mask]:
    """Oldest first: each one's place, the building there or nothing, and if it settles that."""
    rows, (old, found, drawn) = _read(
        decisions,
        crs,
        ("case__east_m", "case__north_m"),
        ("case__footprint", "case__proposed", "outline"),
        ("verdict", "effect", "case__change"),
    )
    verdict, effect, kind = rows
    is_rejected, is_drawn = verdict == Decision.Verdict.REJECTED, ~shapely.is_empty(drawn)
    is_gone = np.isin(effect, REMOVALS) | (kind == Case.Kind.DEMOLISHED) & ~is_drawn
    # What was found at an unclear place may be no building, or the neighbours as well.
    is_unclear = (kind == Case.Kind.AMBIGUOUS) & ~is_drawn & ~is_gone
    new = np.select([is_drawn, is_gone | is_unclear], [drawn, NOTHING], found)
    settles = is_rejected | (verdict == Decision.Verdict.ACCEPTED) & ~is_unclear
    places = shapely.union(old, new)
    return (
        np.where(shapely.is_empty(places), found, places),
        np.select([is_rejected, is_gone], [old, NOTHING], new),
        settles,
    )


def _decided_again(places: Geometries) -> Mask:
    """The same imagery may have been compared and reviewed more than once."""
    one, other, shared = shared_areas(places, places)
    covered = (other > one) & (shared >= WITHIN_FROM_SHARE * shapely.area(places[one]))
    return np.isin(np.arange(len(places)), one[covered])


def _perhaps_after(collection: Collection, decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    """The changes that the register has taken, but that this imagery may not show yet."""
    accepted = decisions.filter(verdict=Decision.Verdict.ACCEPTED)
    accepted = accepted.exclude(effect=Decision.Effect.WRONG_ENTRY)
    if not collection.date:
        return accepted
    flown = Coalesce("case__comparison__collection__date", "case__comparison__date")
    return accepted.alias(flown=flown).filter(Q(flown=None) | Q(flown__gt=collection.date))


def _awaiting_visit(collection: Collection, layer: Layer, crs: CRS) -> Geometries:
    """Not the cases that nobody has seen: the detector has most to learn from its own mistakes."""
    ready = layer.comparisons.filter(collection=collection, deleted=False, findings__isnull=False)
    cases = Case.objects.filter(comparison__in=ready[:1], state=Case.State.VISIT)
    cases = cases.exclude(decision__case__comparison__collection=collection)
    _, (old, found) = _read(cases, crs, ("east_m", "north_m"), ("footprint", "proposed"))
    return shapely.union(old, found)


def _read(
    rows: QuerySet,
    crs: CRS,
    offset: tuple[str, str],
    outlines: tuple[str, ...],
    others: tuple[str, ...] = (),
) -> tuple[list[np.ndarray], list[Geometries]]:
    """The other fields, and the outlines moved onto the imagery. A missing one is empty."""
    as_wkb = {f"wkb_{at}": AsWKB(name) for at, name in enumerate(outlines)}
    columns = bulk.read(rows.annotate(**as_wkb).order_by("id"), *offset, *as_wkb, *others)
    by = np.column_stack([columns[name] for name in offset]).astype(float)

    def placed(wkb: np.ndarray) -> Geometries:
        each = shapely.from_wkb(wkb)
        each[shapely.is_missing(each)] = NOTHING
        return shapely.make_valid(moved(reproject(each, WGS84, crs), by), method="structure")

    return [columns[name] for name in others], [placed(columns[name]) for name in as_wkb]
