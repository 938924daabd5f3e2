"""Starts Mask R-CNN from a ResNet that learned COCO or ImageNet, in any of the usual layouts."""

import re

from core.errors import EavesError
from imagery.detection.maskrcnn.backbones import STD
from imagery.detection.maskrcnn.network import BOTTOM_UP, MaskRCNN
from imagery.detection.maskrcnn.presets import Design
from imagery.detection.maskrcnn.tensors import Tensors, read_tensors
from imagery.rasters.bands import RGB

STEM = f"{BOTTOM_UP}stem.conv1.weight"
DEPTHS = (18, 34, 50, 101, 152)
# In turn, from the names of Transformers, through those of torchvision and timm, to detectron2's.
RENAMINGS = (
    (r".*embedder\.embedder\.convolution", "conv1"),
    (r".*embedder\.embedder\.normalization", "bn1"),
    (r".*encoder\.stages\.(\d)\.layers", lambda found: f"layer{int(found[1]) + 1}"),
    (r"layer\.(\d)\.convolution", lambda found: f"conv{int(found[1]) + 1}"),
    (r"layer\.(\d)\.normalization", lambda found: f"bn{int(found[1]) + 1}"),
    (r"^(module\.)?(.*conv_encoder\.model\.|backbone\.(0\.)?body\.)?", ""),
    (r"^(?=(conv|bn)1\.)", "stem."),
    (r"^layer(\d)", lambda found: f"res{int(found[1]) + 1}"),
    (r"\.bn(\d)\.", r".conv\1.norm."),
    (r"downsample\.0|shortcut\.convolution", "shortcut"),
    (r"downsample\.1|shortcut\.normalization", "shortcut.norm"),
    (r"^(?=(stem|res\d)\.)", BOTTOM_UP),
)


def from_resnet(source: str, preset: str, bands: tuple[str, ...]) -> MaskRCNN:
    """Take the whole ResNet, and from a detectron2 model also each other layer that fits."""
    tensors, author = read_tensors(source)
    from_caffe = author != "torchvision" and any("stem.conv1." in name for name in tensors)
    tensors = {_renamed(name): value for name, value in tensors.items()}
    refusal = EavesError(
        f"{source} holds no plain ResNet for red, green and blue, of depth "
        f"{', '.join(map(str, DEPTHS))}. Give one, such as timm/resnet50.a1_in1k."
    )
    depth = 2 + sum(bool(re.search(r"\.res\d\.\d+\.conv\d\.weight$", name)) for name in tensors)
    if depth not in DEPTHS or STEM not in tensors or tensors[STEM].shape != (64, len(RGB), 7, 7):
        raise refusal
    network = MaskRCNN(Design(preset, depth, stride_in_1x1=from_caffe), bands)
    state = network.state_dict()
    stem = tensors[STEM]
    if from_caffe:  # Its networks take blue first, from 0 to 255.
        stem = stem.flip(1) * 255 * STD[: len(RGB)]
    tensors[STEM] = state[STEM].zero_()  # Infrared adds nothing until it learns.
    tensors[STEM][:, : len(RGB)] = stem
    fitting = {
        n: value for n, value in tensors.items() if n in state and value.shape == state[n].shape
    }
    if not _of_resnet(state) == _of_resnet(tensors) == _of_resnet(fitting):
        raise refusal
    network.load_state_dict(state | fitting)
    return network


def _renamed(name: str) -> str:
    for pattern, replacement in RENAMINGS:
        name = re.sub(pattern, replacement, name)
    return name


def _of_resnet(tensors: Tensors) -> set[str]:
    """Caffe2's files have their batch statistics folded into the weights."""
    return {name for name in tensors if name.startswith(BOTTOM_UP) and name.endswith(".weight")}
