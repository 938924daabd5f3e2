"""Fits the network to chips, for as long as it is given."""

import math
import time

import torch
from torch import Tensor
from torch.nn import functional

from core.progress import Progress
from imagery.detection.fast.chips import Chips
from imagery.detection.fast.network import Network

BATCH = 8
CHIP_PIXELS = 224
LEARNING_RATE = 2e-3
BACKBONE_RATE_SHARE = 0.3
"""Less than 1, so that what the backbone knows from ImageNet fades slowly."""
WARM_UP_SHARE = 0.03
SECONDS_BETWEEN_REPORTS = 30


def fit(network: Network, chips: Chips, seconds: float, progress: Progress) -> int:
    """Train with AdamW, at a rate that falls to nothing as time runs out. Returns the steps."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # A processor that has bfloat16 takes 1.4 times the steps with it. Any other would emulate it.
    halved = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    network.to(device, memory_format=torch.channels_last).train()
    network.freeze_first_layers()
    decoder = [p for name, p in network.named_parameters() if not name.startswith("backbone")]
    groups = [{"params": network.backbone.parameters()}, {"params": decoder}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
    start, steps, losses = time.monotonic(), 0, []
    reported = start
    while (done := (time.monotonic() - start) / seconds) < 1:
        rate = LEARNING_RATE * min(done / WARM_UP_SHARE, (1 + math.cos(math.pi * done)) / 2)
        for group, share in zip(optimiser.param_groups, (BACKBONE_RATE_SHARE, 1), strict=True):
            group["lr"] = rate * share
        pixels, targets = (torch.from_numpy(a).to(device) for a in chips.batch(BATCH, CHIP_PIXELS))
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            logits = network(pixels.permute(0, 3, 1, 2) / 255)
        loss = _loss(logits.float(), targets[:, :2], targets[:, 2:])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        steps += 1
        losses.append(loss.item())
        if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
            progress(done, f"Step {steps:,}, loss {sum(losses) / len(losses):.3f}")
            reported, losses = time.monotonic(), []
    network.cpu().eval()
    return steps


def _loss(logits: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    """Weighted cross-entropy, plus one minus the Dice coefficient of each map."""
    logits = logits.contiguous()
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weights.expand_as(truth))
    found, axes = logits.sigmoid() * weights, (0, 2, 3)
    dice = (2 * (found * truth).sum(axes) + 1) / ((found + truth * weights).sum(axes) + 1)
    return entropy + 1 - dice.mean()
