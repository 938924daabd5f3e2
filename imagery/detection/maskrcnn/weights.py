"""The network's file in a detector's folder."""

import hashlib
from pathlib import Path

import safetensors.torch

from core.cards import Card
from core.errors import EavesError
from imagery.detection.fast.weights import packed
from imagery.detection.maskrcnn.network import MaskRCNN
from imagery.detection.maskrcnn.presets import Design

METHOD = "maskrcnn"
WEIGHTS_NAME = "maskrcnn.safetensors"


def load(folder: Path, card: Card) -> MaskRCNN:
    try:
        network = MaskRCNN(Design(**card.settings["design"]), tuple(card.inputs))
        network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS_NAME))
    except (OSError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        raise EavesError(
            f"{folder} has no {WEIGHTS_NAME} that fits its card. "
            "Give a folder that `train detector` wrote."
        ) from error
    return network


def save(network: MaskRCNN, folder: Path) -> str:
    """Returns the name of this version."""
    data = packed(network)
    (folder / WEIGHTS_NAME).write_bytes(data)
    return f"{METHOD}-{hashlib.sha256(data).hexdigest()[:8]}"
