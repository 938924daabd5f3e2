"""From labelled tiles to a folder that holds a detector."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import safetensors.torch
import torch

from core.cards import Card
from core.errors import EavesError
from core.progress import Progress
from imagery.detection.detector import TASK
from imagery.detection.examples import Example
from imagery.detection.fast.chips import Chips
from imagery.detection.fast.fitting import fit
from imagery.detection.fast.network import BACKBONE, Network, to_onnx
from imagery.detection.segmenter import NETWORK_NAME

METHOD = "fast"
CHIP_METRES_PER_PIXEL = 0.4
METRES_PER_PIXEL = 0.35
"""It finds more when it is shown roofs a little larger than most of those it learned from."""
RENDERED_SHARE = 0.55
STATE_NAME = "state.safetensors"
"""The weights as torch holds them, for further training. Detecting needs only the network."""


def train(
    examples: Sequence[Example],
    folder: Path,
    *,
    minutes: float,
    start: Path | None,
    average: bool,
    credits: Sequence[str],
    command: str,
    progress: Progress,
) -> Card:
    """Train from the detector in `start`, or else from the backbone's ImageNet weights."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # Decayed weights would slow a CPU many times over.
    cv2.setNumThreads(1)  # Chips are too small to share out.
    network = _resumed(start) if start else _pretrained()
    # Going on from a detector must not show it the same chips again.
    rng = np.random.default_rng(list(Card.read(start).version.encode()) if start else 0)
    chips = Chips(rng, examples, CHIP_METRES_PER_PIXEL, RENDERED_SHARE)
    steps = fit(network, chips, minutes * 60, progress)
    if start and average:
        _average(network, _resumed(start))

    graph = to_onnx(network)
    (folder / NETWORK_NAME).write_bytes(graph)
    state = {
        name: (value.half() if value.dim() > 1 else value).contiguous()
        for name, value in network.state_dict().items()
    }
    (folder / STATE_NAME).write_bytes(safetensors.torch.save(state))
    earlier = Card.read(start) if start else None
    places = ", ".join(sorted({example.place for example in examples}))
    card = Card(
        task=TASK,
        method=METHOD,
        version=f"{METHOD}-{hashlib.sha256(graph).hexdigest()[:8]}",
        data=(
            f"{steps:,} steps on {len(examples)} tiles of {places}, and on rendered towns, "
            f"starting from {earlier.version if earlier else f'timm/{BACKBONE}'}."
        ),
        credits=list(dict.fromkeys([*(earlier.credits if earlier else ()), *credits])),
        inputs=["red", "green", "blue"],
        scores={},
        command=command,
        settings={"metres_per_pixel": METRES_PER_PIXEL, "maps": ["roof", "core"]},
    )
    card.write(folder)
    return card


def _average(network: Network, other: Network) -> None:
    """Halfway between two stages of one training, a network does better in new places."""
    for own, theirs in zip(network.state_dict().values(), other.state_dict().values(), strict=True):
        if own.is_floating_point():
            own.lerp_(theirs, 0.5)


def _pretrained() -> Network:
    try:
        return Network(pretrained=True)
    except OSError as error:
        raise EavesError(
            f"Cannot download the backbone timm/{BACKBONE}. "
            "Go online, or start from a detector's folder with --weights."
        ) from error


def _resumed(folder: Path) -> Network:
    network = Network(pretrained=False)
    try:
        network.load_state_dict(safetensors.torch.load_file(folder / STATE_NAME))
    except (OSError, RuntimeError, safetensors.SafetensorError) as error:
        raise EavesError(
            f"{folder} has no usable {STATE_NAME}. Give a folder that `train detector` wrote."
        ) from error
    return network
