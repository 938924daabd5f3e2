"""What every method of training a detector is given, and what it reports as it goes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from imagery.detection.examples import Example


@dataclass(frozen=True)
class Step:
    """A point of the loss curve."""

    seconds: float
    """Of the budget, spent so far. It goes on from where a resumed run left off."""
    loss: float
    stage: str = ""
    """In plain words, for a method that has stages."""


type Reporter = Callable[[Step], None]


def unreported(step: Step) -> None:
    """Report to nobody."""


@dataclass(frozen=True)
class Lesson:
    examples: Sequence[Example]
    """At the method's resolution. The ground that is held out for testing is never among them."""
    bands: tuple[str, ...]
    """Those of the examples, in order. The trained detector takes the same."""
    minutes: float
    checkpoints: Path
    """A folder that outlives a crash. A run that finds its own state there goes on from it."""
    weights: str = ""
    """What to start from, if not from the shipped detector."""
    options: Mapping[str, str] = field(default_factory=dict)
    """The method's own choices, which `methods.METHODS` lists."""
    report: Reporter = unreported
    """To be called every few seconds."""
