"""What Eaves knows of a model's shape. Models are ranked by Euclidean distance between vectors."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from retrieval.descriptors import form, topology
from retrieval.descriptors.alignment import aligned
from retrieval.descriptors.qdah import qdah
from retrieval.descriptors.silhouettes import five_views
from retrieval.descriptors.topology import CLASSES
from retrieval.meshes.mesh import Mesh

__all__ = ["CLASSES"]

VERSION = 1
RANKINGS = ("topology", "form")
MODEL_SIZES = {"topology": 160, "form": 128}
VIEW_SIZES = {"topology": 80, "form": 64}


@dataclass(frozen=True)
class View:
    silhouette: Mask
    label: str
    vectors: dict[str, Floats]


@dataclass(frozen=True)
class Description:
    views: tuple[View, ...]
    """The top, then four sides."""
    side_view: int
    """The index in `views` of the most telling side."""
    vectors: dict[str, Floats]

    @property
    def top(self) -> str:
        return self.views[0].label

    @property
    def side(self) -> str:
        return self.views[self.side_view].label


def describe(mesh: Mesh) -> Description:
    views = tuple(
        describe_view(mask, upright=bool(n)) for n, mask in enumerate(five_views(aligned(mesh)))
    )
    side = min(range(1, 5), key=lambda n: CLASSES.index(views[n].label))
    vectors = {
        by: np.concatenate([views[0].vectors[by], views[side].vectors[by]]) for by in RANKINGS
    }
    return Description(views, side, vectors)


def describe_view(mask: Mask, *, upright: bool) -> View:
    shares = topology.memberships(topology.evidence(mask))
    shape = form.view_form(mask, upright)
    vector = np.concatenate([shares, 0.2 * qdah(mask), 0.2 * shape], dtype=np.float32)
    return View(mask, CLASSES[shares.argmax()], {"topology": vector, "form": shape})
