"""Turns cities with known uses into weighted examples to train on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from buildings.use.features import CONTEXT_LAYERS, Features, in_layers
from core.arrays import Floats, Integers
from core.errors import EavesError

MIN_KNOWN_PER_USE = 10
MAX_EXAMPLES_PER_USE = 30_000
# A city with fewer known uses than this counts for less than the others.
FULL_WEIGHT_KNOWN = 1500
# 0 keeps a city's share of residential buildings, and 1 makes both uses weigh the same.
BALANCE = 0.5
# How often training hides each layer. Registers have few of OpenStreetMap's names and addresses,
# and a small file has no city or neighbours to compare with.
MISSING_SHARES = dict.fromkeys(CONTEXT_LAYERS, 0.15) | {
    "record": 0.5,
    "light": 0.15,
    "city": 0.3,
    "neighbours": 0.05,
}
SEED = 0


@dataclass(frozen=True)
class Examples:
    names: list[str]
    values: Floats
    residential: Floats
    use_type: Integers
    weight: Floats


def draw_examples(
    cities: Sequence[Features], names: Sequence[str], crowding: float = 0
) -> Examples:
    """Draw each building twice, once with some layers dropped at random and once with no context.

    The model so learns what to say of a register that has nothing but outlines. An estate of n
    like buildings teaches less than n unrelated ones do, so each weighs n ** -`crowding`.
    """
    if not enough_known(np.concatenate([city.residential for city in cities])):
        raise EavesError(
            f"Training needs at least {MIN_KNOWN_PER_USE} residential and {MIN_KNOWN_PER_USE} "
            "other buildings with a recorded use. Say which column and values record it."
        )
    random = np.random.default_rng(SEED)
    drawn = []
    for city in cities:
        rows, weight = sample_known(city.residential, MAX_EXAMPLES_PER_USE // len(cities), random)
        use = city.residential[rows].astype(int)
        known = np.bincount(use, weight)[use]
        weight *= _estate_sizes(city)[rows] ** -crowding
        weight *= known ** (1 - BALANCE) / np.bincount(use, weight)[use]
        weight *= min(len(rows), FULL_WEIGHT_KNOWN) / np.maximum(weight.sum(), 1)
        drawn.append((city.select(names, rows), use, city.use_type[rows], weight))
    values, residential, use_type, weight = map(np.concatenate, zip(*drawn, strict=True))

    values = np.tile(values, (2, 1))
    bare = np.arange(len(values)) >= len(residential)
    for layer, share in MISSING_SHARES.items():
        missing = (random.random(len(values)) < share) | (bare & (layer in CONTEXT_LAYERS))
        hidden = [layer, "city"] if layer == "neighbours" else [layer]
        values[np.ix_(missing, in_layers(names, hidden))] = np.nan
    weight = np.tile(weight / weight.mean(), 2)
    return Examples(list(names), values, np.tile(residential, 2), np.tile(use_type, 2), weight)


def _estate_sizes(city: Features) -> Floats:
    """How many buildings share each one's block, its use and, within a factor of two, its area."""
    size = np.floor(np.log2(city.column("shape.area")))
    kinds = np.column_stack([city.blocks, size, np.nan_to_num(city.residential, nan=-1)])
    _, kind, count = np.unique(kinds, axis=0, return_inverse=True, return_counts=True)
    return count[kind].astype(float)


def enough_known(residential: Floats) -> bool:
    return all(np.count_nonzero(residential == use) >= MIN_KNOWN_PER_USE for use in (0, 1))


def sample_known(
    residential: Floats, most_per_use: int, random: np.random.Generator
) -> tuple[Integers, Floats]:
    """Sample rows of each known use, with the number of buildings that each stands for."""
    rows, weights = [], []
    for use in (0, 1):
        known = np.flatnonzero(residential == use)
        rows.append(random.permutation(known)[:most_per_use])
        weights.append(np.full(len(rows[-1]), max(len(known) / most_per_use, 1.0)))
    return np.concatenate(rows), np.concatenate(weights)
