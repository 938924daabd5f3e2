"""Similar footprints: how long a search takes, and how like the query its matches are."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import shapely

from benchmarks.server import IDLE_SECONDS, Client
from buildings.footprints import ReadOptions
from buildings.formats.read import read_footprints
from buildings.lookalikes.likeness import SPARE_CANDIDATES, overlay, rank
from buildings.lookalikes.vectors import projected, vectors
from buildings.measures import measure
from buildings.shape.model import ShapeModel
from core.arrays import Floats, Integers

SPEED_HEADER = ["Layer", "Buildings", "First search, s", "Same size, ms", "Any size, ms"]
METHODS = ["Embedding", "Vector", "Search"]
HEADER = ["Layer", "Queries", *(f"{name}: IoU (courtyard agrees)" for name in METHODS)]
TIMED_QUERIES, QUERIES, TOP = 9, 50, 10
PLAIN_FROM_SHARE, WINGED_TO_SHARE = 0.9, 0.8  # Of the enclosing rectangle.


def speed(api: Client, extract: Path) -> list[str]:
    layer = api.finished(api.call("layers/", upload=api.upload(extract)))["result"]["layer"]
    api.finished(api.call("jobs/")["results"][0])
    count = api.call(f"layers/{layer}/")["building_count"]
    offsets = (count * n // TIMED_QUERIES for n in range(TIMED_QUERIES))
    pages = (api.call(f"layers/{layer}/buildings/?limit=1&offset={n}") for n in offsets)
    ids = [page["results"][0]["id"] for page in pages]

    def seconds(building: int, same_size: bool) -> float:
        began, order = time.perf_counter(), {"building": building, "same_size": same_size}
        while "matches" not in (answer := api.call("lookalikes/", layer=layer, **order)):
            api.finished(answer)
        return time.perf_counter() - began

    time.sleep(IDLE_SECONDS)
    first = seconds(ids[0], True)
    later = (median(seconds(id, same_size) for id in ids) for same_size in (True, False))
    return [extract.name, f"{count:,}", f"{first:.1f}", *(f"{1000 * each:.0f}" for each in later)]


def rows(extract: Path) -> Iterator[list[str]]:
    """The mean aligned IoU of the first ten matches of any size, for three kinds of query."""
    degrees = read_footprints(extract, ReadOptions()).outlines
    outlines, (_, courtyards), model = projected(degrees), measure(degrees), ShapeModel.load()
    embeddings, searched = model.embeddings(outlines), vectors(model, outlines, courtyards)

    def nearest(space: Floats, query: int) -> Integers:
        order = np.argsort(-space @ space[query])
        return order[order != query][: TOP + SPARE_CANDIDATES]

    def scores(query: int) -> Iterator[Floats]:
        near = nearest(searched, query)
        order, *_ = rank(outlines[query], courtyards[query], outlines[near], courtyards[near])
        for found in (nearest(embeddings, query), near, near[order]):
            agrees = (courtyards[found[:TOP]] > 0) == (courtyards[query] > 0)
            _, iou = overlay(outlines[query], outlines[found[:TOP]])
            yield np.mean([iou, agrees], axis=1)

    fill = shapely.area(outlines) / shapely.area(shapely.oriented_envelope(outlines))
    kinds = {
        "blocks": (fill >= PLAIN_FROM_SHARE) & (courtyards == 0),
        "with wings": (fill < WINGED_TO_SHARE) & (courtyards == 0),
        "with courtyards": courtyards > 0,
    }
    for kind, members in kinds.items():
        queries = np.random.default_rng(0).permutation(np.flatnonzero(members))[:QUERIES]
        if len(queries):
            means = np.mean([list(scores(query)) for query in queries], axis=0)
            cells = (f"{iou:.3f} ({agrees:.0%})" for iou, agrees in means)
            yield [extract.name, f"{len(queries)} {kind}", *cells]
