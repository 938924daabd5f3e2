"""The network's files in a detector's folder."""

import hashlib
import io
import warnings
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from core.errors import EavesError
from imagery.detection.fast.network import Network
from imagery.detection.segmenter import NETWORK_NAME
from imagery.rasters.bands import RGB

METHOD = "fast"
STATE_NAME = "state.safetensors"
"""The weights as torch holds them, for further training. Detecting needs only the network."""


def load(folder: Path, bands: tuple[str, ...] = RGB) -> Network:
    """A detector's network, made to take `bands` whichever it was trained on."""
    network = Network(pretrained=False, bands=bands)
    fresh = network.state_dict()
    try:
        state = {"infrared.weight": fresh.get("infrared.weight")}
        state |= safetensors.torch.load_file(folder / STATE_NAME)
        network.load_state_dict({name: state[name] for name in fresh})
    except (OSError, KeyError, RuntimeError, safetensors.SafetensorError) as error:
        raise EavesError(
            f"{folder} has no usable {STATE_NAME}. Start from a detector of the fast method."
        ) from error
    return network


def blend(network: Network, folder: Path, share: float) -> None:
    """Move the weights a `share` of the way back to those that they started from."""
    earlier = load(folder, network.bands).state_dict()
    for name, own in network.state_dict().items():
        if own.is_floating_point():
            own.lerp_(earlier[name], share)


def save(network: Network, folder: Path) -> str:
    """Returns the name of this version."""
    graph = _as_onnx(network)
    (folder / NETWORK_NAME).write_bytes(graph)
    (folder / STATE_NAME).write_bytes(packed(network))
    return f"{METHOD}-{hashlib.sha256(graph).hexdigest()[:8]}"


def packed(network: nn.Module) -> bytes:
    """Its state as safetensors, with the large tensors at half precision."""
    state = {
        name: (value.half() if value.dim() > 1 else value).contiguous()
        for name, value in network.state_dict().items()
    }
    return safetensors.torch.save(state)


def _as_onnx(network: Network) -> bytes:
    buffer = io.BytesIO()
    sides = {2: "height", 3: "width"}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            nn.Sequential(network, nn.Sigmoid()).eval(),
            (torch.zeros(1, len(network.bands), 64, 64),),
            buffer,
            input_names=["image"],
            output_names=["maps"],
            dynamic_axes={"image": sides, "maps": sides},
            dynamo=False,
        )
    return buffer.getvalue()
