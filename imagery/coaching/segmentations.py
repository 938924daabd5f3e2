"""Between labels and COCO's segmentations, which are polygons or run lengths."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import rasterio.features
import shapely
from scipy.ndimage import find_objects

from core.errors import train_extra
from imagery.detection.examples import GROUND, UNKNOWN, Labels


def encode(labels: Labels, crowds: Collection[int]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each label with its annotation. A polygon can be neither a crowd nor have a courtyard."""
    values, numbered = np.unique(labels, return_inverse=True)
    for label, (rows, columns) in zip(values.tolist(), find_objects(numbered + 1), strict=True):
        if label == GROUND:
            continue
        mask = labels[rows, columns] == label
        corner = rasterio.Affine.translation(columns.start, rows.start)
        shapes = rasterio.features.shapes(mask.view(np.uint8), mask, transform=corner)
        parts = [shape["coordinates"] for shape, _ in shapes]
        segmentation: Any = [np.ravel(rings[0][:-1]).tolist() for rings in parts]
        if label in crowds or any(len(rings) > 1 for rings in parts):
            segmentation = {"size": labels.shape, "counts": _run_lengths(labels == label)}
        box = [columns.start, rows.start, *mask.shape[::-1]]
        facts = {"bbox": box, "area": int(mask.sum()), "iscrowd": int(label in crowds)}
        yield label, facts | {"segmentation": segmentation}


def decode(segmentation: Any, label: int, labels: Labels) -> None:
    """Draw it into `labels`."""
    if not segmentation:
        raise ValueError("an annotation has a box and no outline")
    if isinstance(segmentation, list):
        rings = [np.reshape(np.array(ring, float), (-1, 2)) for ring in segmentation]
        if not all(np.isfinite(ring).all() for ring in rings):
            raise ValueError("an outline has a corner that is no number")
        if shapes := [(shapely.Polygon(ring), label) for ring in rings if len(ring) > 2]:
            rasterio.features.rasterize(shapes, out=labels)
        return
    if tuple(segmentation["size"]) != labels.shape:
        raise ValueError("a mask has another size than its picture")
    if isinstance(counts := segmentation["counts"], str):
        with train_extra():
            from pycocotools.mask import decode as decompress
        mask = decompress(segmentation) > 0
    elif sum(counts) == labels.size:
        mask = np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(labels.shape, order="F")
    else:
        raise ValueError("a mask has another size than its picture")
    labels[mask & ((labels == GROUND) | (label != UNKNOWN))] = label


def _run_lengths(mask: np.ndarray) -> list[int]:
    """Down each column in turn, starting with a run outside the mask."""
    changes = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    return np.diff(changes, prepend=0, append=mask.size).tolist()
