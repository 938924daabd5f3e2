"""Renewing an extract's roads, POIs, land use and water, and putting the former ones back."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.db.models import Max, Model, QuerySet

from buildings.context import Context
from buildings.editions.models import Edition, FormerFeature
from buildings.editions.terms import Covers
from buildings.footprints import Footprints
from buildings.models import Feature, Layer
from buildings.surroundings.stored import add_features
from core import bulk
from core.arrays import Integers

COLUMNS = ("id", "geometry", "key", "value", "name", "role", "min_zoom")


@dataclass(frozen=True)
class Renewal:
    """Features have no ids from their source, so a changed one is removed and added."""

    removed: Integers
    """The ids of stored features."""
    added: Context

    def __bool__(self) -> bool:
        return bool(len(self.removed) or len(self.added))


def compare(layer: Layer, file: Footprints, covers: Covers) -> Renewal:
    """A file with no context leaves it all. A partial one renews what lies wholly on its ground."""
    new = file.context
    if not len(new) or covers == Covers.SELECTION:
        return Renewal(np.empty(0, dtype=int), Context())
    old = bulk.read(layer.features.annotate(wkb=AsWKB("geometry")), "id", "wkb", *COLUMNS[2:5])
    ids, before = old.pop("id").astype(int), list(zip(*old.values(), strict=True))
    after = list(zip(shapely.to_wkb(new.geometry), *new.columns[1:], strict=True))
    known, current = set(before), set(after)
    removed = np.array([each not in current for each in before], dtype=bool)
    added = np.array([each not in known for each in after])
    if covers == Covers.AREA:
        ground = shapely.convex_hull(shapely.geometrycollections(file.outlines))
        shapely.prepare(ground)
        removed[removed] = shapely.covers(ground, shapely.from_wkb(old["wkb"][removed]))
        added[added] = shapely.covers(ground, new.geometry[added])
    return Renewal(ids[removed], new[added])


def renew(edition: Edition, renewal: Renewal) -> None:
    layer = edition.layer
    edition.last_feature = layer.features.aggregate(last=Max("id", default=0))["last"]
    removed = layer.features.filter(id__in=renewal.removed.tolist())
    _move(removed, FormerFeature, edition_id=edition.pk)
    add_features(layer, renewal.added)
    _recount(layer)


def put_back(edition: Edition) -> None:
    layer = edition.layer
    layer.features.filter(id__gt=edition.last_feature).delete()
    _move(edition.former_features.all(), Feature, layer_id=layer.pk)
    _recount(layer)


def _move(rows: QuerySet, to: type[Model], **owner: int) -> None:
    owners = {name: repeat(id) for name, id in owner.items()}
    bulk.insert(to, **bulk.read(rows, *COLUMNS), **owners)
    rows.delete()


def _recount(layer: Layer) -> None:
    layer.feature_count = layer.features.count()
    layer.save(update_fields=["feature_count"])
