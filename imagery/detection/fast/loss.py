"""How far the network's maps of a batch of chips are from the truth."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from core.arrays import Floats
from imagery.detection.schedule import DEVICE, halved
from imagery.rasters.grid import Pixels


def loss_on(network: nn.Module, pixels: Pixels, targets: Floats) -> Tensor:
    with halved():
        logits = network(torch.from_numpy(pixels).to(DEVICE).permute(0, 3, 1, 2) / 255)
    return map_loss(logits, targets)


def map_loss(logits: Tensor, targets: Floats) -> Tensor:
    """Weighted cross-entropy, plus one minus the Dice coefficient of each map."""
    logits = logits.float().contiguous()
    truth, weights = torch.from_numpy(targets).to(DEVICE).split(2, dim=1)
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weights.expand_as(truth))
    found, axes = logits.sigmoid() * weights, (0, 2, 3)
    dice = (2 * (found * truth).sum(axes) + 1) / ((found + truth * weights).sum(axes) + 1)
    return entropy + 1 - dice.mean()
