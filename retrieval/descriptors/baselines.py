"""The paper's retrieval, with its QDAH or with one of the descriptors that it is compared to.

`python -m retrieval.descriptors.baselines` makes the shipped class means again.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from core.arrays import Floats, Mask
from retrieval.descriptors.inner_distances import sampled_quotients
from retrieval.descriptors.qdah import coarse, qdah
from retrieval.descriptors.specimens import specimens
from retrieval.descriptors.topology import CLASSES

MEANS_FILE = Path(__file__).with_name("class_means.json")
SPECIMENS_A_CLASS = 100
PLAIN_EDGES = (*np.linspace(1.1, 3, 20), np.inf)
HU_DEGREES = np.array([1, 2, 2, 2, 4, 3, 4])
OUTLINE_POINTS = 128
HARMONICS = 16


def plain_qdh(mask: Mask) -> Floats:
    """Quotients in even bins, with no weights and no angles."""
    bins = np.digitize(sampled_quotients(coarse(mask)), PLAIN_EDGES)
    return np.bincount(bins, minlength=len(PLAIN_EDGES) + 1) / max(len(bins), 1)


def hu_moments(mask: Mask) -> Floats:
    """Hu's seven invariants, each brought to the first degree so that they are comparable."""
    moments = cv2.HuMoments(cv2.moments(mask.view(np.uint8))).ravel()
    return np.log(np.abs(moments) ** (1 / HU_DEGREES) + 0.01)


def fourier(mask: Mask) -> Floats:
    """The harmonics of the distance from the centre along the longest outline, over its mean."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    points = max(outlines, key=len).reshape(-1, 2) @ [1, 1j]
    along = np.abs(points - np.roll(points, 1)).cumsum()
    even = np.interp(np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False), along, points)
    harmonics = np.abs(np.fft.rfft(np.abs(even - even.mean())))
    return harmonics[1 : HARMONICS + 1] / (harmonics[0] or 1)


DESCRIPTORS: dict[str, Callable[[Mask], Floats]] = {
    "QDAH": qdah,
    "Plain QDH": plain_qdh,
    "Hu moments": hu_moments,
    "Fourier descriptors": fourier,
}


def match(descriptor: str, views: Sequence[Mask]) -> tuple[tuple[str, str], Floats]:
    """A model's top and side class, and its vector: the top's, then that of the chosen side.

    A view has the class of the nearest mean. The chosen side is the nearest to its mean of those
    that are not convex, if there are any.
    """
    vectors = np.array([DESCRIPTORS[descriptor](view) for view in views])
    distances = cdist(vectors, [shipped_means()[descriptor][name] for name in CLASSES])
    labels = [CLASSES[nearest] for nearest in distances.argmin(axis=1)]
    side = min(range(1, len(views)), key=lambda n: (labels[n] == "convex", distances[n].min()))
    return (labels[0], labels[side]), np.concatenate([vectors[0], vectors[side]])


@cache
def shipped_means() -> dict[str, dict[str, list[float]]]:
    return json.loads(MEANS_FILE.read_text())


def class_means() -> dict[str, dict[str, list[float]]]:
    """Each descriptor's mean over generated silhouettes of each class."""
    masks = specimens(SPECIMENS_A_CLASS)
    return {
        name: {
            label: np.mean([describe(mask) for mask in masks[label]], axis=0).round(4).tolist()
            for label in CLASSES
        }
        for name, describe in DESCRIPTORS.items()
    }


if __name__ == "__main__":
    MEANS_FILE.write_text(json.dumps(class_means(), indent=1) + "\n")
