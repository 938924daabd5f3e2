"""Trains a torch network for as long as it is given, and takes up a run that was cut short."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from time import monotonic

import cv2
import safetensors.torch
import torch
from torch import Tensor, nn

from core.errors import EavesError
from core.outputs import staged
from imagery.detection.lesson import Step

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
CHECKPOINT_NAME = "checkpoint.safetensors"
SECONDS_BETWEEN_CHECKPOINTS = 30
SECONDS_BETWEEN_REPORTS = 3
WARM_UP_STEPS = 40
"""AdamW's first steps are wild, since it has yet to learn how large the gradients are."""
WEIGHT_DECAY = 0.02
MAX_GRADIENT_NORM = 5


@dataclass(frozen=True)
class Stage:
    rates: Mapping[str, float]
    """Learning rates by the start of a layer's name, of which the longest that fits counts.

    A layer with no rate, or one of 0, is frozen, and so are its batch statistics.
    """
    until: float = 1
    """The share of the time that is spent when it ends."""
    name: str = ""

    def rate_of(self, layer: str) -> float:
        return self.rates.get(max(filter(layer.startswith, self.rates), key=len, default=""), 0)


@dataclass(frozen=True)
class Budget:
    """Its seconds run from when it is made, so they take in the loading of weights."""

    seconds: float
    report: Callable[[Step], None]
    checkpoints: Path | None = None
    started: float = field(default_factory=lambda: monotonic())


def halved() -> torch.autocast:
    """Compute in bfloat16, if the device has it. Any other would emulate it, slowly."""
    native = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if DEVICE.type == "cuda"
        else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native)


@contextmanager
def _without_subnormals() -> Iterator[None]:
    """Decayed weights would slow a CPU many times over. Other code must count as usual."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_subnormals()
def fit(
    network: nn.Module, loss_at: Callable[[int], Tensor], stages: Sequence[Stage], budget: Budget
) -> int:
    """Train with AdamW, at rates that fall along a cosine to nothing as time runs out.

    `loss_at` takes the number of the step, and runs the network on a new batch on `DEVICE`.
    Returns the count of steps, at least one, and leaves the network on the CPU, ready to predict.
    """
    cv2.setNumThreads(1)  # Chips are too small to share out.
    steps, earlier_seconds = _resume(network, budget.checkpoints)
    network.to(DEVICE, memory_format=torch.channels_last)
    started = budget.started - earlier_seconds
    spent = saved = reported = monotonic() - started
    stage, losses = None, []
    while spent < budget.seconds or not steps:
        done = spent / budget.seconds if spent < budget.seconds else 0
        if (due := next(each for each in stages if done < each.until)) is not stage:
            stage, optimiser, first_step = due, _optimiser(network, due), steps
        warmth = min((steps - first_step + 1) / WARM_UP_STEPS, 1)
        losses.append(_step(optimiser, loss_at(steps), warmth * math.cos(math.pi * done / 2) ** 2))
        steps, spent = steps + 1, monotonic() - started
        is_last = spent >= budget.seconds
        if budget.checkpoints and (is_last or spent - saved >= SECONDS_BETWEEN_CHECKPOINTS):
            _save(network, budget.checkpoints, steps, saved := spent)
        if is_last or steps == first_step + 1 or spent - reported >= SECONDS_BETWEEN_REPORTS:
            budget.report(Step(spent, fmean(losses), due.name))
            reported, losses = spent, []
    network.cpu().eval()
    return steps


def _optimiser(network: nn.Module, stage: Stage) -> torch.optim.Optimizer:
    network.train()
    by_rate: dict[float, list[nn.Parameter]] = {}
    for name, layer in network.named_modules():
        rate = stage.rate_of(name)
        for weights in layer.parameters(recurse=False):
            weights.requires_grad_(rate > 0)
            layer.training = rate > 0
            by_rate.setdefault(rate, []).append(weights)
    groups = [{"params": weights, "peak": rate} for rate, weights in by_rate.items() if rate]
    return torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)


def _step(optimiser: torch.optim.Optimizer, loss: Tensor, share_of_rate: float) -> float:
    if not loss.isfinite():
        raise EavesError("The training went astray: its loss is no longer a number. Start anew.")
    for group in optimiser.param_groups:
        group["lr"] = group["peak"] * share_of_rate
    loss.backward()
    weights = [each for group in optimiser.param_groups for each in group["params"]]
    if nn.utils.clip_grad_norm_(weights, MAX_GRADIENT_NORM, foreach=True).isfinite():
        optimiser.step()
    optimiser.zero_grad()
    return loss.item()


def _save(network: nn.Module, folder: Path, steps: int, seconds: float) -> None:
    """The optimiser's state is left out. It is twice as large, and a warm-up brings it back."""
    state = {name: value.contiguous() for name, value in network.state_dict().items()}
    state |= {"steps": torch.tensor(steps), "seconds": torch.tensor(seconds, dtype=torch.float64)}
    with staged(folder) as scratch:
        safetensors.torch.save_file(state, scratch / CHECKPOINT_NAME)


def _resume(network: nn.Module, folder: Path | None) -> tuple[int, float]:
    """Load the checkpoint, if there is one. Returns the steps and the seconds that led to it."""
    if not folder or not (folder / CHECKPOINT_NAME).is_file():
        return 0, 0
    try:
        state = safetensors.torch.load((folder / CHECKPOINT_NAME).read_bytes())
        reached = int(state.pop("steps")), float(state.pop("seconds"))
        network.load_state_dict(state)
    except (KeyError, RuntimeError, safetensors.SafetensorError) as error:
        raise EavesError(
            f"The checkpoint in {folder} is damaged, or is that of another training. Start anew."
        ) from error
    return reached
