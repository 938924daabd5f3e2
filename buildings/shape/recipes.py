"""The ways to train a shape model. A model's card keeps its recipe as its settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    layers: int
    width: int
    cleans: bool
    """Whether outlines are cleaned, and solid blocks measured, before the network sees them."""
    augments: bool
    """Whether it also learns from sketches and from dirtied outlines."""
    epochs: int
    learning_rate: float
    seed: int = 0


RECIPES = {
    "robust": Recipe(
        layers=5, width=64, cleans=True, augments=True, epochs=110, learning_rate=8e-3
    ),
    "paper": Recipe(
        layers=8, width=256, cleans=False, augments=False, epochs=30, learning_rate=1e-3
    ),
}


@dataclass(frozen=True)
class Variant:
    """One network of an experiment. The defaults are a small one that the paper also scores."""

    layers: int = 4
    width: int = 128
    hops: int = 2
    features: int = 7
    gcn: bool = False
    rotated: bool = False


DEPTHS = (1, 2, 3, 4, 6, 8, 10)
EXPERIMENTS = {
    "filter-size": {f"k = {hops}": Variant(hops=hops) for hops in (1, 2, 3)},
    "depth": {f"depth {layers}": Variant(layers) for layers in DEPTHS},
    "features": {f"{count} features": Variant(features=count) for count in (2, 4, 7)},
    "rotation": {"as drawn": Variant(), "rotated": Variant(rotated=True)},
    "gcn": {f"GCN, depth {layers}": Variant(layers, gcn=True) for layers in DEPTHS},
}
