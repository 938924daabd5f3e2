"""A description's vectors, sorted into spaces. Only vectors of one space can be compared."""

from io import BytesIO

import numpy as np

from core.arrays import Floats, Mask
from retrieval.descriptors.description import RANKINGS, VERSION, Description, View, describe_view

MODEL, TOP, SIDE = "model", "top", "side"
VIEWS = {TOP: [0], SIDE: [1, 2, 3, 4]}

type Vectors = dict[str, Floats]
"""For each space, a vector a row."""


def space_of(subject: str, ranking: str) -> str:
    return f"v{VERSION}_{subject}_{ranking}"


def of_model(description: Description) -> Vectors:
    vectors = {space_of(MODEL, by): description.vectors[by][None] for by in RANKINGS}
    for subject, views in VIEWS.items():
        vectors |= _of_views(subject, *(description.views[n] for n in views))
    return vectors


def of_picture(silhouette: Mask) -> tuple[str, Vectors]:
    """A silhouette's class, and its vectors as a plan and as a side."""
    plan, side = (describe_view(silhouette, upright=upright) for upright in (False, True))
    return plan.label, _of_views(TOP, plan) | _of_views(SIDE, side)


def _of_views(subject: str, *views: View) -> Vectors:
    return {space_of(subject, by): np.stack([v.vectors[by] for v in views]) for by in RANKINGS}


def packed(vectors: Vectors) -> bytes:
    np.savez(stream := BytesIO(), allow_pickle=False, **vectors)
    return stream.getvalue()


def unpacked(content: bytes | memoryview) -> Vectors:
    return dict(np.load(BytesIO(content)))
