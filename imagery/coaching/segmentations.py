"""Between labels and COCO's segmentations, which are polygons or run lengths."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import rasterio.features
import shapely
from scipy.ndimage import find_objects

from imagery.detection.examples import GROUND, UNKNOWN, Labels

# Five bits a letter, the lowest first. The last letter is from another range, and has the sign.
PACKED_NUMBER = re.compile("[P-o]{0,6}[0-O]")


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
        counts = _decompressed(counts)
    if sum(counts) != labels.size:
        raise ValueError("a mask has another size than its picture")
    mask = np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(labels.shape, order="F")
    labels[mask & ((labels == GROUND) | (label != UNKNOWN))] = label


def _decompressed(text: str) -> list[int]:
    """Not by pycocotools, which fills a mask whose runs fall short with stray memory."""
    counts: list[int] = []
    for word in PACKED_NUMBER.findall(text):
        number = sum(((ord(letter) - 48) & 31) << 5 * place for place, letter in enumerate(word))
        if word[-1] >= "@":
            number -= 32 ** len(word)
        # From the fourth on, a run is written as its difference from the last of its kind.
        counts.append(number + counts[-2] if len(counts) > 2 else number)
    return counts


def _run_lengths(mask: np.ndarray) -> list[int]:
    """Down each column in turn, starting with a run outside the mask."""
    changes = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    return np.diff(changes, prepend=0, append=mask.size).tolist()
