"""Trains the network: by the paper's recipe, or on cleaned, varied and dirtied outlines."""

from collections.abc import Callable
from random import Random

import numpy as np
import torch
from numpy.random import Generator

from buildings.shape import noise
from buildings.shape.blocks import measure_blocks
from buildings.shape.features import side_features
from buildings.shape.model import LONG, SHAPES, SQUARE, corner_groups
from buildings.shape.network import Network
from buildings.shape.recipes import Recipe
from buildings.shape.sketches import sketches
from core.arrays import Floats, Geometries, Texts
from core.progress import Progress, silent

BATCH_OUTLINES = 128
LABEL_SMOOTHING = 0.01
MAX_JITTER_SIZES = 0.03
# How many of each class are drawn afresh in an epoch, for each labelled outline.
SKETCH_SHARES = {
    "block": 0.9,
    "other": 1.0,
    "L": 0.35,
    "T": 0.15,
    "U": 0.2,
    "Z": 0.15,
    "E": 0.06,
    "F": 0.1,
    "H": 0.08,
    "Y": 0.06,
}


def fit(
    outlines: Geometries,
    labels: Texts,
    recipe: Recipe,
    progress: Progress = silent,
    build: Callable[[int, int], Network] = Network,
) -> Network:
    """Minimise cross-entropy with AdamW, over one cycle of the learning rate."""
    torch.manual_seed(recipe.seed)
    rng = np.random.default_rng(recipe.seed)
    network = build(recipe.layers, recipe.width)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    targets = np.eye(len(SHAPES))[[SHAPES.index(label) for label in labels]]
    for epoch in range(recipe.epochs):
        lesson = _varied(outlines, targets, rng) if recipe.augments else (outlines, targets)
        sides, answers = side_lists(lesson[0], recipe.cleans), torch.tensor(lesson[1]).float()
        batches = np.array_split(rng.permutation(len(sides)), len(sides) // BATCH_OUTLINES + 1)
        total = 0.0
        for step, rows in enumerate(batches):
            done = (epoch + (step + 0.5) / len(batches)) / recipe.epochs
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * min(10 * done, 1 - done)
            logits, _ = network([sides[row] for row in rows])
            loss = torch.nn.functional.cross_entropy(
                logits, answers[rows], label_smoothing=LABEL_SMOOTHING
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total += loss.item()
        progress((epoch + 1) / recipe.epochs, f"Training: loss {total / len(batches):.3f}")
    return network.eval()


def _varied(outlines: Geometries, targets: Floats, rng: Generator) -> tuple[Geometries, Floats]:
    """The labelled outlines twice and fresh sketches, all stretched a little, most dirtied."""
    pen = Random(rng.random())
    lessons = [(outlines, targets)] * 2
    for shape, share in SKETCH_SHARES.items():
        drawn = sketches(shape, int(np.ceil(share * len(outlines))), pen)
        lessons.append((drawn, _sketch_targets(shape, drawn)))
    outlines, targets = map(np.concatenate, zip(*lessons, strict=True))
    count = len(outlines)
    spacing = np.where(rng.random(count) < 0.5, np.exp(rng.uniform(-3, -0.5, count)), 100)
    sigma = np.where(rng.random(count) < 0.7, rng.uniform(0, MAX_JITTER_SIZES, count), 0)
    dense = noise.densified(noise.stretched(outlines, 0.04, rng), spacing)
    return noise.jittered(dense, sigma, rng), targets


def _sketch_targets(shape: str, drawn: Geometries) -> Floats:
    targets = np.zeros((len(drawn), len(SHAPES)))
    if shape == "block":
        for rows, corners in corner_groups(drawn, cleaned=True):
            _, long = measure_blocks(corners)
            targets[rows, LONG], targets[rows, SQUARE] = long, 1 - long
    else:
        targets[:, SHAPES.index(shape)] = 1
    return targets


def side_lists(outlines: Geometries, cleaned: bool) -> list[Floats]:
    """The (sides, 7) features of each row."""
    by_row = {
        row: sides
        for rows, corners in corner_groups(outlines, cleaned)
        for row, sides in zip(rows, side_features(corners), strict=True)
    }
    return [by_row[row] for row in range(len(outlines))]
