"""What Mask R-CNN should find in a chip, and where nobody knows."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import torch
from detectron2.structures import Boxes, Instances
from scipy import ndimage
from torch import Tensor

from imagery.detection.examples import GROUND, UNKNOWN, Labels
from imagery.detection.schedule import DEVICE

MIN_BUILDING_PIXELS = 16
"""Less is a sliver, such as a chip's edge leaves, and counts as unknown."""
MAX_UNKNOWN_SHARE = 0.1
"""A box with more may be on a building that has no label, and so is no example of ground."""


@dataclass(frozen=True)
class Truth:
    labels: Tensor
    buildings: Instances
    """Their `gt_boxes`, their `gt_classes`, and in `gt_labels` their numbers in `labels`."""
    unknown_sums: Tensor
    """A summed-area table."""

    @classmethod
    def of(cls, labels: Labels) -> Self:
        labels = _one_piece_each(labels)
        boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(labels)]
        buildings = Instances(
            labels.shape,
            gt_boxes=Boxes(torch.tensor(boxes)),
            gt_classes=torch.zeros(len(boxes), dtype=torch.long),
            gt_labels=torch.arange(len(boxes)) + 1,
        )
        sums = torch.from_numpy(cv2.integral((labels == UNKNOWN).view(np.uint8)))
        return cls(torch.from_numpy(labels).to(DEVICE), buildings.to(DEVICE), sums.to(DEVICE))

    def is_unknown(self, boxes: Tensor) -> Tensor:
        """For each box, given by its left, top, right and bottom within a square chip."""
        left, top, right, bottom = boxes.round().long().clamp(0, len(self.labels)).T
        sums = self.unknown_sums
        unknown = sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]
        return unknown > MAX_UNKNOWN_SHARE * (right - left) * (bottom - top)


def _one_piece_each(labels: Labels) -> Labels:
    """Number the pieces from 1. Mirroring or cutting may leave a building in several."""
    numbered, count = np.minimum(labels, GROUND), 0
    for label in np.unique(labels[labels > GROUND]):
        pieces, found = ndimage.label(labels == label)
        for piece in (pieces == number + 1 for number in range(found)):
            is_whole = piece.sum() >= MIN_BUILDING_PIXELS
            count += is_whole
            numbered[piece] = count if is_whole else UNKNOWN
    return numbered
