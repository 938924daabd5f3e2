"""The two sizes of Mask R-CNN, and what a card says in order to build one again."""

from dataclasses import dataclass
from typing import Literal

LARGEST_ANCHOR_PIXELS = 128


@dataclass(frozen=True)
class Preset:
    depth: int | None
    """Of its ResNet, unless the starting weights have another. None: the `fast` network."""
    width: int
    """The channels of the pyramid."""
    anchors: tuple[tuple[int, ...], ...]
    """Their sides in pixels, for each level of the pyramid from the finest."""
    box_width: int
    mask_width: int
    mask_layers: int
    chip_pixels: int
    window_pixels: int
    rates: tuple[float, float]
    """At which the heads learn: first alone, and then with all the other layers."""


PRESETS = {
    "slim": Preset(
        depth=None,
        width=48,
        # On levels this fine, an anchor lies near every house.
        anchors=((8, 16), (32, 48), (64, LARGEST_ANCHOR_PIXELS)),
        box_width=192,
        mask_width=24,
        mask_layers=2,
        chip_pixels=160,
        window_pixels=768,
        rates=(2e-3, 2e-3),
    ),
    "paper": Preset(
        depth=101,
        width=256,
        anchors=((8,), (16,), (32,), (64,), (LARGEST_ANCHOR_PIXELS,)),
        box_width=1024,
        mask_width=256,
        mask_layers=4,
        chip_pixels=128,
        window_pixels=512,
        rates=(1e-3, 1e-4),
    ),
}


@dataclass(frozen=True)
class Design:
    preset: str
    depth: int | None
    norm: Literal["FrozenBN", "BN"] = "FrozenBN"
    """A ResNet keeps the batch statistics of its starting weights, if it has any."""
    stride_in_1x1: bool = False
    """As in the ResNets that came from Caffe, on which detectron2's models are built."""
