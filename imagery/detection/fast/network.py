"""A U-Net on a light ImageNet backbone. It pools nothing globally, so windows agree at seams."""

import timm
from torch import Tensor, nn
from torch.nn import functional

BACKBONE = "mobilenetv2_100.ra_in1k"
WIDTHS = (32, 48, 64, 96)
"""Of the decoder, at strides 4, 8, 16 and 32."""
FINEST_STRIDE = 4
MAPS = 2
"""Roofs, and their cores."""
FIRST_LAYERS = ("backbone.conv_stem", "backbone.bn1", "backbone.blocks.0", "backbone.blocks.1")
"""They find edges and colours well enough already, and would take half of a step's time."""


def _layer(inputs: int, outputs: int, kernel: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.backbone = timm.create_model(
            BACKBONE, pretrained=pretrained, features_only=True, out_indices=(1, 2, 3, 4)
        )
        channels = self.backbone.feature_info.channels()
        self.skips = nn.ModuleList(map(_layer, channels, WIDTHS, (3, 1, 1, 1)))
        self.blends = nn.ModuleList(map(_layer, WIDTHS, (WIDTHS[0], *WIDTHS), (3, 3, 3, 3)))
        self.head = nn.Conv2d(WIDTHS[0], MAPS * FINEST_STRIDE**2, 3, padding=1)
        nn.init.zeros_(self.head.weight)
        nn.init.constant_(self.head.bias, -1.5)

    def forward(self, image: Tensor) -> Tensor:
        """From RGB between 0 and 1, with sides that 32 divides, to the logits of the maps."""
        features = self.backbone((image - 0.45) / 0.225)
        x = self.blends[-1](self.skips[-1](features[-1]))
        for level in reversed(range(len(WIDTHS) - 1)):
            x = functional.interpolate(x, scale_factor=2.0)
            x = self.blends[level](x + self.skips[level](features[level]))
        return functional.pixel_shuffle(self.head(x), FINEST_STRIDE)
