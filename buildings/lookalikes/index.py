"""Keeps a layer's signatures in step with its outlines, when a search needs them.

Whatever changes an outline need only raise the layer's revision. The next search then compares
stamps, and makes the signatures that are missing or stale.
"""

from functools import cache
from itertools import repeat

import orjson
import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet, TextField, UUIDField, Value
from django.db.models.functions import MD5, Cast, Concat

from buildings.lookalikes.models import Check, Signature
from buildings.lookalikes.vectors import projected, vectors, version
from buildings.models import Building, Layer
from buildings.shape.model import ShapeModel
from buildings.tasks import live_layer
from core import bulk
from core.jobs import queue
from core.jobs.queue import Result, Split
from core.locks import take_turn
from core.models import Job, User
from core.progress import Progress

JOB_FROM_BUILDINGS = 5000  # Fewer take under a second, and are signed during the search.
BLOCK_IDS = 25_000  # The buildings whose ids are in one block are signed together.


@cache
def shape_model() -> ShapeModel:
    return ShapeModel.load()


@transaction.atomic
def catch_up(layer: Layer, user: User | None) -> Job | None:
    """Make the layer ready to search or, if that takes long, give the job that is doing so."""
    state = {"revision": layer.revision, "version": version(shape_model())}
    if Check.objects.filter(layer=layer, **state).exists():
        return None
    take_turn(f"signatures {layer.pk}")
    if job := queue.jobs_of(index_footprints).active().filter(arguments__layer=layer.pk).first():
        return job
    blocks = _stale_blocks(layer)
    if sum(blocks.values()) >= JOB_FROM_BUILDINGS:
        title = f"Prepare {layer.name} for finding similar footprints"
        return queue.start(index_footprints, title, user, layer=layer.pk)
    for block in blocks:
        _sign(layer, block)
    Check.objects.update_or_create(layer=layer, defaults=state)
    return None


def index_footprints(job: Job, progress: Progress, layer: int) -> Split:
    progress(0, "Measuring the footprints")
    blocks = [{"block": block} for block in _stale_blocks(live_layer(layer))]
    return Split(index_block, blocks, finish_index)


def index_block(job: Job, progress: Progress, layer: int, block: int) -> Result:
    progress(0, "Measuring the footprints")
    _sign(live_layer(layer), block)
    return {}


def finish_index(job: Job, progress: Progress, layer: int) -> Result:
    bulk.analyse(Signature, "layer_id")
    progress(1, "Ready to search")
    return {"layer": layer}


def _stale(layer: Layer) -> QuerySet[Building]:
    """The buildings that lack a signature of their present outline, in the present version."""
    stamp = MD5(
        Concat(
            Value(version(shape_model())), Cast("geometry", TextField()), output_field=TextField()
        )
    )
    current = layer.signatures.filter(building=OuterRef("id"), stamp=OuterRef("stamp"))
    return layer.buildings.annotate(stamp=Cast(stamp, UUIDField())).filter(~Exists(current))


def _stale_blocks(layer: Layer) -> dict[int, int]:
    """How many stale buildings each block has."""
    blocks = _stale(layer).annotate(block=F("id") / BLOCK_IDS).values_list("block")
    return dict(blocks.annotate(count=Count("*")).order_by("block"))


def _sign(layer: Layer, block: int) -> None:
    take_turn(f"signatures {layer.pk} {block}")  # A job that is tried again may meet another.
    stale = _stale(layer).filter(id__gte=block * BLOCK_IDS, id__lt=(block + 1) * BLOCK_IDS)
    rows = stale.annotate(wkb=AsWKB("geometry"))
    columns = bulk.read(rows, "id", "stamp", "area_m2", "courtyards", "wkb")
    if not len(ids := columns.pop("id")):
        return
    outlines = projected(shapely.from_wkb(columns.pop("wkb")))
    made = vectors(shape_model(), outlines, columns.pop("courtyards").astype(int))
    Signature.objects.filter(building__in=ids.tolist()).delete()
    bulk.insert(
        Signature,
        building_id=ids,
        layer_id=repeat(layer.pk),
        # pgvector reads JSON's notation, which orjson writes many times faster than Python.
        vector=(orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY).decode() for row in made),
        **columns,
    )
