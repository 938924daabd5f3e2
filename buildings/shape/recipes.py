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
        layers=5, width=64, cleans=True, augments=True, epochs=130, learning_rate=8e-3
    ),
    "paper": Recipe(
        layers=8, width=256, cleans=False, augments=False, epochs=30, learning_rate=1e-3
    ),
}
