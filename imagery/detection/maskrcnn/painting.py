"""Turns Mask R-CNN's boxes and masks, which may overlap, into one picture of buildings."""

import cv2
import numpy as np
from scipy import ndimage

from core.arrays import Floats, Mask
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE
from imagery.detection.examples import GROUND
from imagery.detection.maskrcnn.presets import LARGEST_ANCHOR_PIXELS
from imagery.detection.roofs import Roofs

MASK_PROBABILITY = 0.5
MAX_TAKEN_SHARE = 0.5
"""A mask that surer ones cover more of is the same building over again."""
MAX_HOUSE_PIXELS = 96
"""A longer box may be a piece of a hall: from within, a chip shows no more of one."""
MIN_HOUSES_SHARE = 0.5
"""A long roof is a terrace if sure houses cover this much of it, and otherwise a hall."""


def paint(boxes: Floats, masks: Floats, scores: Floats, shape: tuple[int, int]) -> Roofs:
    """The surest goes first. Its confidence is its score times its mask's mean probability."""
    inside = masks > MASK_PROBABILITY
    confidences = scores * (masks * inside).sum((1, 2)) / inside.sum((1, 2)).clip(1)
    labels = np.zeros(shape, np.int32)
    for index in np.argsort(-confidences):
        near, far = boxes[index].reshape(2, 2)
        left, top, right, bottom = np.r_[np.floor(near), np.ceil(far)].clip(0).astype(int)
        canvas = labels[top:bottom, left:right]
        if not canvas.size:
            continue
        scale = (far - near) / len(masks[index])
        move = np.column_stack([np.diag(scale), near - (left, top) + (scale - 1) / 2])
        mask = cv2.warpAffine(masks[index], move, canvas.shape[::-1]) > MASK_PROBABILITY
        free = mask & (canvas == GROUND)
        if free.sum() >= (1 - MAX_TAKEN_SHARE) * mask.sum():
            canvas[free] = index + 1
    return Roofs(labels, np.concatenate([[0], confidences]))


def with_halls(found: Roofs, mapped: Roofs) -> Roofs:
    """Take sure roofs that are longer than any anchor from the map, in place of their boxes."""
    is_house = (_lengths(found) <= MAX_HOUSE_PIXELS) & (found.confidences >= DEFAULT_MIN_CONFIDENCE)
    housed = _shares(mapped, is_house[found.labels])
    is_hall = (_lengths(mapped) > LARGEST_ANCHOR_PIXELS) & (housed < MIN_HOUSES_SHARE)
    in_hall = (is_hall & (mapped.confidences >= DEFAULT_MIN_CONFIDENCE))[mapped.labels]
    labels = np.where(_shares(found, in_hall)[found.labels] > MAX_TAKEN_SHARE, GROUND, found.labels)
    labels[in_hall] = mapped.labels[in_hall] + len(found.confidences)
    return Roofs(labels, np.concatenate([found.confidences, mapped.confidences]))


def _lengths(roofs: Roofs) -> Floats:
    """For each label, the longer side of its box."""
    lengths = np.zeros(len(roofs.confidences))
    for label, box in enumerate(ndimage.find_objects(roofs.labels), 1):
        lengths[label] = max(side.stop - side.start for side in box) if box else 0
    return lengths


def _shares(roofs: Roofs, marked: Mask) -> Floats:
    """For each label, how much of it is marked."""
    count = len(roofs.confidences)
    areas = np.bincount(roofs.labels.ravel(), minlength=count)
    return np.bincount(roofs.labels[marked], minlength=count) / areas.clip(1)
