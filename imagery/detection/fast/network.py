"""A U-Net on a light ImageNet backbone. It pools nothing globally, so windows agree at seams."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from imagery.rasters.bands import RGB

BACKBONE = "mobilenetv2_100.ra_in1k"
WIDTHS = (32, 48, 64, 96)
"""Of the decoder, at strides 4, 8, 16 and 32."""
TAPPED_BLOCKS = (1, 2, 4, 6)
"""The backbone's last block at each of those strides."""
FINEST_STRIDE = 4
MAP_NAMES = ("roof", "core")
MAPS = len(MAP_NAMES)
FIRST_LAYERS = ("backbone.conv_stem", "backbone.bn1", "backbone.blocks.0", "backbone.blocks.1")
"""They find edges and colours well enough already, and would take half of a step's time."""


def _layer(inputs: int, outputs: int, kernel: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    def __init__(self, pretrained: bool, bands: tuple[str, ...] = RGB) -> None:
        super().__init__()
        self.bands = bands
        self.backbone = timm.create_model(
            BACKBONE, pretrained=pretrained, features_only=True, out_indices=(1, 2, 3, 4)
        )
        channels = self.backbone.feature_info.channels()
        self.skips = nn.ModuleList(map(_layer, channels, WIDTHS, (3, 1, 1, 1), strict=False))
        self.blends = nn.ModuleList(
            map(_layer, WIDTHS, (WIDTHS[0], *WIDTHS), (3, 3, 3, 3), strict=False)
        )
        self.head = nn.Conv2d(WIDTHS[0], MAPS * FINEST_STRIDE**2, 3, padding=1)
        nn.init.zeros_(self.head.weight)
        nn.init.constant_(self.head.bias, -1.5)
        if "nir" in bands:
            # It joins after the first layers, which stay frozen, and adds nothing until it learns.
            self.infrared = nn.Conv2d(len(RGB) + 1, channels[0], 7, FINEST_STRIDE, 3, bias=False)
            nn.init.zeros_(self.infrared.weight)

    def forward(self, image: Tensor) -> Tensor:
        """From `bands` between 0 and 1, with sides that 32 divides, to the logits of the maps."""
        return functional.pixel_shuffle(self.head(self.levels(image)[0]), FINEST_STRIDE)

    def levels(self, image: Tensor) -> list[Tensor]:
        """What the decoder sees at each of its strides, from the finest."""
        features = self._features((colours(image, self.bands) - 0.45) / 0.225)
        levels = [self.blends[-1](self.skips[-1](features[-1]))]
        for level in reversed(range(len(WIDTHS) - 1)):
            coarser = functional.interpolate(levels[0], scale_factor=2.0)
            levels.insert(0, self.blends[level](coarser + self.skips[level](features[level])))
        return levels

    def _features(self, light: Tensor) -> list[Tensor]:
        x = self.backbone.bn1(self.backbone.conv_stem(light[:, : len(RGB)]))
        features = []
        for index, block in enumerate(self.backbone.blocks):
            x = block(x)
            if index == TAPPED_BLOCKS[0] and "nir" in self.bands:
                x = x + self.infrared(light)
            if index in TAPPED_BLOCKS:
                features.append(x)
        return features


def colours(image: Tensor, bands: tuple[str, ...]) -> Tensor:
    """Red, green, blue and any infrared, with the stand-ins that `bands.compose` gives."""
    if bands in (RGB, (*RGB, "nir")):
        return image
    planes = dict(zip(bands, image.split(1, dim=1), strict=True))
    red, green = (planes[band if band in planes else "pan"] for band in ("red", "green"))
    planes = {"red": red, "green": green, "blue": (red + green) / 2 - (red - green).abs()} | planes
    light = torch.cat([planes[band] for band in (*RGB, "nir") if band in planes], dim=1)
    return light.clamp(min=0).contiguous(memory_format=torch.channels_last)
