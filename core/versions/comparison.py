"""How one version of a model scores beside another, on cases that neither has learnt from."""

from dataclasses import dataclass

SCORE_DECIMALS = 3


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    unit: str = ""
    """With none, the value is a share from 0 to 1."""


@dataclass(frozen=True)
class Outcome:
    score: float
    """From 0 to 1. Higher is better."""
    figures: list[Figure]
    """Whatever else there is to say, under the same labels for each model."""
    confusion: list[list[int]]
    """A row for each true class, and a column for each answer."""


@dataclass(frozen=True)
class Trial:
    """One way in which the models are used."""

    title: str
    explanation: str
    candidate: Outcome
    current: Outcome
    trivial: Outcome | None
    margin: float
    """Scores that differ by no more than this may differ by chance."""


@dataclass(frozen=True)
class Comparison:
    basis: str
    """A sentence on the cases that were scored."""
    measure: str
    """What the score means."""
    baseline: str
    """What the trivial model does."""
    classes: list[str]
    trials: list[Trial]
    cautions: list[str]
