"""The pyramids of features that Mask R-CNN looks at.

Each takes `bands` between 0 and 1, and gives the levels `p2`, `p3`... at strides 4, 8... It also
gives `maps`, the logits of roof and core for each pixel, as the `fast` detector does.
"""

from detectron2.config import get_cfg
from detectron2.layers import ShapeSpec
from detectron2.modeling import FPN, build_resnet_backbone
from detectron2.modeling.backbone.fpn import LastLevelMaxPool
from torch import Tensor, cat, nn, tensor
from torch.nn import functional

from imagery.detection.fast.network import FINEST_STRIDE, FIRST_LAYERS, MAPS, Network, colours
from imagery.detection.maskrcnn.presets import PRESETS, Design
from imagery.rasters.bands import RGB

MEAN = tensor([0.485, 0.456, 0.406, 0.45]).reshape(-1, 1, 1)
STD = tensor([0.229, 0.224, 0.225, 0.225]).reshape(-1, 1, 1)
"""ImageNet's, of red, green and blue, and a like guess for infrared."""
RESNET_STAGES = ["res2", "res3", "res4", "res5"]
MAX_BASIC_DEPTH = 34
"""A deeper ResNet has bottlenecks, and four times the channels."""


def colour_count(bands: tuple[str, ...]) -> int:
    return len(RGB) + ("nir" in bands)


class UNetPyramid(nn.Module):
    """The `fast` network knows roofs already. Its finest level knows most, so that is passed up."""

    rates = {"": 1e-3, "backbone": 5e-4} | dict.fromkeys(FIRST_LAYERS, 0)
    """At which the layers of `bottom_up` learn, once all layers do."""

    def __init__(self, design: Design, bands: tuple[str, ...]) -> None:
        super().__init__()
        preset = PRESETS[design.preset]
        self.bottom_up = Network(pretrained=False, bands=bands)
        self.bands, width = bands, preset.width
        channels = [blend[0].out_channels for blend in self.bottom_up.blends]
        # The heads get the colours too, or infrared could not reach them through frozen layers.
        channels[0] += colour_count(bands)
        count = len(preset.anchors)
        self.laterals = nn.ModuleList(nn.Conv2d(each, width, 1) for each in channels[:count])
        self.norms = nn.ModuleList(nn.BatchNorm2d(width) for _ in range(count))
        self.ascents = nn.ModuleList(nn.Conv2d(width, width, 3, 2, 1) for _ in range(count - 1))

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        levels = self.bottom_up.levels(image)
        maps = functional.pixel_shuffle(self.bottom_up.head(levels[0]), FINEST_STRIDE)
        tints = functional.avg_pool2d(_standard(image, self.bands), FINEST_STRIDE)
        levels[0] = cat([levels[0], tints.to(levels[0].dtype)], dim=1)
        sides = (lateral(level) for lateral, level in zip(self.laterals, levels, strict=False))
        pyramid = [self.norms[0](next(sides))]
        for ascent, norm in zip(self.ascents, self.norms[1:], strict=True):
            # The paper's pyramid has a level more than this network.
            pyramid.append(norm(ascent(pyramid[-1].relu()) + next(sides, 0)))
        return {f"p{index}": level for index, level in enumerate(pyramid, 2)} | {"maps": maps}


class ResNetPyramid(FPN):
    """Its layers have detectron2's names, so that the weights of its COCO models fit."""

    rates = {"": 1e-4}

    def __init__(self, design: Design, bands: tuple[str, ...]) -> None:
        config, width = get_cfg(), PRESETS[design.preset].width
        config.MODEL.BACKBONE.FREEZE_AT = 0
        config.MODEL.RESNETS.update(
            DEPTH=design.depth,
            NORM=design.norm,
            STRIDE_IN_1X1=design.stride_in_1x1,
            OUT_FEATURES=RESNET_STAGES,
            RES2_OUT_CHANNELS=64 if design.depth in range(MAX_BASIC_DEPTH + 1) else 256,
        )
        resnet = build_resnet_backbone(config, ShapeSpec(channels=colour_count(bands)))
        super().__init__(resnet, RESNET_STAGES, width, top_block=LastLevelMaxPool())
        self.bands = bands
        self.head = nn.Conv2d(width, MAPS * FINEST_STRIDE**2, 3, padding=1)
        nn.init.zeros_(self.head.weight)

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        pyramid = super().forward(_standard(image, self.bands))
        return pyramid | {"maps": functional.pixel_shuffle(self.head(pyramid["p2"]), FINEST_STRIDE)}


def _standard(image: Tensor, bands: tuple[str, ...]) -> Tensor:
    count = colour_count(bands)
    return (colours(image, bands) - MEAN[:count].to(image)) / STD[:count].to(image)
