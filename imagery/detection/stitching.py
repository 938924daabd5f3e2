"""Joins the pieces of buildings that cross the seams between windows."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from core.arrays import Floats, Geometries
from core.polygons import largest_parts
from imagery.rasters.grid import Box

STRIP_PIXELS = 12
"""Two windows' findings are compared this far to either side of their seam."""
SAME_BUILDING_SHARE = 0.5
PIECES_AT_ONCE = 300


@dataclass(frozen=True)
class Piece:
    """A building that reaches the edge of a window's core, as that window saw it."""

    outline: shapely.Geometry
    """In pixels, whose whole numbers make pieces meet exactly."""
    core: Box
    confidence: float
    neighbours: shapely.Geometry
    """The finished outlines beside it, in metres, which it must not overlap."""

    def as_json(self) -> dict[str, Any]:
        """Compact, since a whole city's pieces wait until its last window is done."""
        shapes = shapely.GeometryCollection([self.outline, self.neighbours])
        return {
            "shapes": b64encode(zlib.compress(shapes.wkb)).decode(),
            "bounds": self.outline.bounds,
            "core": self.core,
            "confidence": self.confidence,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        outline, neighbours = shapely.from_wkb(zlib.decompress(b64decode(data["shapes"]))).geoms
        return cls(outline, tuple(data["core"]), data["confidence"], neighbours)


def in_groups(pieces: Sequence[dict[str, Any]]) -> Iterator[list[Piece]]:
    """Unpack pieces a few at a time, in a fixed order, keeping together those that lie close."""
    if not pieces:
        return
    pieces = sorted(pieces, key=lambda piece: tuple(piece["core"]))
    boxes = shapely.box(*np.transpose([piece["bounds"] for piece in pieces]))
    pairs = shapely.STRtree(boxes).query(boxes, "dwithin", STRIP_PIXELS)
    _, cluster = connected_components(coo_array((np.ones(pairs.shape[1]), tuple(pairs))))
    group = (np.bincount(cluster).cumsum() // PIECES_AT_ONCE)[cluster]
    for number in np.unique(group):
        yield [Piece.from_json(pieces[index]) for index in np.flatnonzero(group == number)]


def stitch(pieces: Sequence[Piece]) -> tuple[Geometries, Floats]:
    """The buildings that pieces add up to, in pixels, and their confidences.

    Each window has the last word on its own core. Its view beyond tells which piece next door is
    the same building, so a hall grows across any number of windows and touching houses stay apart.
    """
    outlines = np.array([piece.outline for piece in pieces])
    cores = np.array([piece.core for piece in pieces])
    count, buildings = connected_components(_same_building(outlines, cores), directed=False)
    parts = _within(outlines, shapely.box(*cores.T))
    areas = shapely.area(parts)
    weighted = np.bincount(buildings, areas * [piece.confidence for piece in pieces])
    members: list[list[shapely.Geometry]] = [[] for _ in range(count)]
    for building, part in zip(buildings, parts, strict=True):
        members[building].append(part)
    joined = shapely.simplify([shapely.union_all(group) for group in members], 0)
    return largest_parts(joined), weighted / np.bincount(buildings, areas)


def _same_building(outlines: Geometries, cores: np.ndarray) -> coo_array:
    one, other = shapely.STRtree(outlines).query(outlines, predicate="intersects")
    across_a_seam = (one < other) & ((cores[one, :2] == cores[other, :2]).sum(axis=1) == 1)
    one, other = one[across_a_seam], other[across_a_seam]
    strips = shapely.box(
        *(np.maximum(cores[one, :2], cores[other, :2]) - STRIP_PIXELS).T,
        *(np.minimum(cores[one, 2:], cores[other, 2:]) + STRIP_PIXELS).T,
    )
    here, there = (_within(outlines[side], strips) for side in (one, other))
    shared = shapely.area(shapely.intersection(here, there))
    same = shared > SAME_BUILDING_SHARE * np.minimum(shapely.area(here), shapely.area(there))
    return coo_array((shared[same], (one[same], other[same])), shape=(len(outlines),) * 2)


def _within(outlines: Geometries, boxes: Geometries) -> Geometries:
    """The buffer drops the lines that are left where an outline runs along its box."""
    return shapely.buffer(shapely.intersection(outlines, boxes), 0)
