"""Trains deepctr-torch's DeepFM and exports it. The only module that imports that library."""

import copy
import io
import sys
import warnings
from types import SimpleNamespace

import numpy as np
import torch

from buildings.use.deepfm import ALL_PARTS
from buildings.use.examples import SEED, Examples
from buildings.use.features import PAPER_FEATURES
from core.arrays import Floats

# On import, deepctr-torch asks a package index for its newest version. This module of it does
# nothing else, and there is no setting to turn it off.
sys.modules["deepctr_torch.utils"] = SimpleNamespace(check_version=lambda version: None)  # type: ignore[assignment]

from deepctr_torch.inputs import SparseFeat  # noqa: E402
from deepctr_torch.models import DeepFM  # noqa: E402

BINS = 16
EMBEDDING_SIZE = 8
HIDDEN_UNITS = (128, 64)
DROPOUT = 0.2
EPOCHS = 10
MIN_STEPS = 200
BATCH_SIZE = 512
LEARNING_RATE = 0.003
FINE_TUNING_WEIGHT_DECAY = 1e-4


class BinnedDeepFM(torch.nn.Module):
    """The factorisation term sees only categories, so each feature is cut at its quantiles."""

    def __init__(self, values: Floats, parts: str = ALL_PARTS) -> None:
        """Leaving out some of the three `parts` gives the networks that the paper compares with."""
        super().__init__()
        edges = [_quantiles(column[~np.isnan(column)]) for column in values.T]
        self.register_buffer("edges", torch.tensor(np.array(edges), dtype=torch.float32))
        fields = [SparseFeat(f"f{at}", BINS + 1, EMBEDDING_SIZE) for at in range(len(edges))]
        # As a regression it leaves out the last sigmoid, and so gives log-odds.
        self.network = DeepFM(
            fields if "wide" in parts else [],
            fields,
            use_fm="fm" in parts,
            dnn_hidden_units=HIDDEN_UNITS if "deep" in parts else (),
            dnn_dropout=DROPOUT,
            init_std=0.01,
            seed=SEED,
            task="regression",
        )

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        # NaN is above no edge, so bin 0 means missing.
        return self.network((values[:, :, None] > self.edges).float().sum(dim=2))[:, 0]


def train_network(examples: Examples, parts: str = ALL_PARTS) -> BinnedDeepFM:
    return _fit(BinnedDeepFM(examples.values, parts), examples, weight_decay=0)


def fine_tuned(model: BinnedDeepFM, examples: Examples) -> BinnedDeepFM:
    """A copy that has gone on to learn from another city, with weight decay as in the paper."""
    torch.manual_seed(SEED)
    return _fit(copy.deepcopy(model).train(), examples, FINE_TUNING_WEIGHT_DECAY)


def _fit(model: BinnedDeepFM, examples: Examples, weight_decay: float) -> BinnedDeepFM:
    """Minimise weighted cross-entropy with Adam. deepctr-torch's own loop takes no weights."""
    values, truth, weight = (
        torch.tensor(each, dtype=torch.float32)
        for each in (examples.values, examples.residential, examples.weight)
    )
    steps = max(EPOCHS * len(values) // BATCH_SIZE, MIN_STEPS)
    optimiser = torch.optim.Adam(
        model.parameters(), LEARNING_RATE, weight_decay=weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for batch in torch.randint(len(values), (steps, BATCH_SIZE)):
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(
            model(values[batch]), truth[batch], weight[batch]
        ).backward()
        optimiser.step()
        schedule.step()
    return model.eval()


def _quantiles(known: Floats) -> Floats:
    """A feature that training never saw, such as night light, stays missing whatever its value."""
    if not len(known):
        return np.full(BINS, np.inf)
    return np.append(-np.inf, np.quantile(known, np.arange(1, BINS) / BINS))


def export(model: BinnedDeepFM) -> bytes:
    graph = io.BytesIO()
    # The tracing exporter warns that it is the older one. The newer one needs onnxscript.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            model,
            (torch.zeros(2, len(PAPER_FEATURES)),),
            graph,
            input_names=["features"],
            output_names=["log_odds"],
            dynamic_axes={"features": {0: "buildings"}, "log_odds": {0: "buildings"}},
            dynamo=False,
        )
    return graph.getvalue()
