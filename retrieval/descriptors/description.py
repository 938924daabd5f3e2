"""What Eaves knows of a model's shape. Models are ranked by Euclidean distance between vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from retrieval.descriptors import form, qdah
from retrieval.descriptors.silhouettes import five_views
from retrieval.descriptors.topology import CLASSES, Topology, most_telling, topology_of
from retrieval.meshes.alignment import aligned
from retrieval.meshes.mesh import Mesh

VERSION = 1
"""Raise it when a vector's meaning changes, since stored ones are then out of date."""
RANKINGS = ("topology", "form")
# By topology, another class is a distance of 1.4. These order the models within one.
QDAH_WEIGHT = 0.1
FORM_WEIGHT = 0.2
DECIMALS = 4
"""Without the noise past these, copies of a shape have equal vectors."""

MODEL_SIZES = {
    "topology": 2 * (len(CLASSES) + qdah.SIZE) + form.MODEL_SIZE,
    "form": form.MODEL_SIZE,
}
VIEW_SIZES = {"topology": len(CLASSES) + form.VIEW_SIZE, "form": form.VIEW_SIZE}


@dataclass(frozen=True)
class View:
    silhouette: Mask
    label: str
    vectors: dict[str, Floats]
    """For each of RANKINGS. A top view's compare with top views', and a side's with sides'."""


@dataclass(frozen=True)
class Description:
    views: tuple[View, ...]
    """The top, then four sides."""
    side_view: int
    """The index in `views` of the most telling side."""
    vectors: dict[str, Floats]
    """For each of RANKINGS."""

    @property
    def top(self) -> str:
        return self.views[0].label

    @property
    def side(self) -> str:
        return self.views[self.side_view].label


def describe(mesh: Mesh) -> Description:
    mesh = aligned(mesh)
    masks = five_views(mesh)
    topologies = [topology_of(mask) for mask in masks]
    views = tuple(_view(mask, topologies[n], upright=n > 0) for n, mask in enumerate(masks))
    side = 1 + most_telling(topologies[1:])
    structure = [
        part
        for n in (0, side)
        for part in (topologies[n].shares, QDAH_WEIGHT * qdah.qdah(masks[n]))
    ]
    shape = form.model_form(mesh, views[0].vectors["form"], masks[1:])
    return Description(views, side, _vectors(structure, shape))


def classes(mesh: Mesh) -> tuple[str, str]:
    """The top and side class alone, without the cost of the vectors."""
    top, *sides = map(topology_of, five_views(aligned(mesh)))
    return top.label, sides[most_telling(sides)].label


def describe_view(silhouette: Mask, *, upright: bool) -> View:
    """Describe a side if `upright`, and otherwise a plan, which may lie at any angle."""
    return _view(silhouette, topology_of(silhouette), upright=upright)


def _view(mask: Mask, topology: Topology, *, upright: bool) -> View:
    shape = form.side_form(mask) if upright else form.plan_form(mask)
    return View(mask, topology.label, _vectors([topology.shares], shape))


def _vectors(structure: Sequence[Floats], shape: Floats) -> dict[str, Floats]:
    vectors = {"topology": np.concatenate([*structure, FORM_WEIGHT * shape]), "form": shape}
    return {by: vector.round(DECIMALS).astype(np.float32) for by, vector in vectors.items()}
