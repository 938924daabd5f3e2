"""The ways to train a detector, and the one call that trains by any of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path

from core.cards import Card
from core.errors import ChoiceError, EavesError, train_extra
from imagery.coaching.grounds import write_ground
from imagery.coaching.training_set import TrainingSet
from imagery.detection.lesson import Lesson, Reporter, unreported
from imagery.rasters.bands import RGB

MAX_MINUTES = 24 * 60
BAND_CHOICES = {"rgb": RGB, "nrg": ("nir", "red", "green"), "rgbn": (*RGB, "nir")}


@dataclass(frozen=True)
class Method:
    label: str
    advice: str
    module: str
    """Its `train(lesson, folder)` writes the weights and returns their card."""
    minutes: float
    resolutions: tuple[float, float]
    """The finest and the coarsest metres a pixel that it works at."""
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The values of each, the default first."""
    takes_every_band: bool = False
    learns_from_patches: bool = False


METHODS = {
    "fast": Method(
        "Fine-tune the shipped detector",
        "The most accurate, and the quickest to detect with. Choose this one.",
        "imagery.detection.fast.tuning",
        minutes=10,
        resolutions=(0.35, 0.35),
    ),
    "maskrcnn": Method(
        "Mask R-CNN",
        "Finds each building as a whole. It is slower to train and to run, and gains from a GPU.",
        "imagery.detection.maskrcnn.training",
        minutes=20,
        resolutions=(0.35, 0.5),
        options={"preset": ("slim", "paper"), "layers": ("all", "heads")},
    ),
    "pixels": Method(
        "Pixel classifiers",
        "Trains in under a minute, even from a few drawn patches. Its outlines are the roughest.",
        "imagery.pixels.training",
        minutes=1,
        resolutions=(0.5, 2),
        takes_every_band=True,
        learns_from_patches=True,
    ),
}


@dataclass(frozen=True)
class Order:
    """How to train. What is left empty takes the method's default."""

    method: str = "fast"
    minutes: float | None = None
    bands: str = ""
    """One of `BAND_CHOICES`."""
    weights: str = ""
    options: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.minutes is not None and not 0 < self.minutes <= MAX_MINUTES:
            raise EavesError(f"Give a time above 0, and of at most {MAX_MINUTES:,} minutes.")
        known = METHODS[self.method].options
        for name, value in self.options.items():
            if name not in known:
                raise EavesError(f"The {self.method} method has no choice of {name}.")
            if value not in known[name]:
                raise ChoiceError(f"{value[:40]!r} is no choice of {name}.", name, known[name])

    @property
    def budget_minutes(self) -> float:
        return self.minutes or METHODS[self.method].minutes

    def bands_of(self, available: tuple[str, ...]) -> tuple[str, ...]:
        possible = {name: b for name, b in BAND_CHOICES.items() if set(b) <= set(available)}
        if self.bands and self.bands not in possible:
            message = f"The imagery has only the bands {', '.join(available)}."
            raise ChoiceError(message, "train-on", list(possible))
        if self.bands:
            return possible[self.bands]
        if METHODS[self.method].takes_every_band:
            return available
        return next(iter(possible.values()), available)


def train(
    chosen: TrainingSet,
    order: Order,
    folder: Path,
    checkpoints: Path,
    report: Reporter = unreported,
) -> Card:
    """Write a detector and its card to `folder`. A run that was cut short goes on."""
    method, bands = METHODS[order.method], order.bands_of(chosen.bands)
    if chosen.from_patches and not method.learns_from_patches:
        raise ChoiceError("Patches can train only the pixel classifiers.", "method", ["pixels"])
    finest, coarsest = method.resolutions
    checkpoints.mkdir(parents=True, exist_ok=True)
    lesson = Lesson(
        examples=chosen.examples(bands, min(max(chosen.metres_per_pixel, finest), coarsest)),
        bands=bands,
        minutes=order.budget_minutes,
        checkpoints=checkpoints,
        weights=order.weights,
        options={name: values[0] for name, values in method.options.items()} | dict(order.options),
        report=report,
    )
    with train_extra():
        card: Card = import_module(method.module).train(lesson, folder)
    write_ground(folder, chosen, Path(order.weights) if order.weights else None)
    taught = "patches of roof" if chosen.from_patches else "buildings"
    card = replace(card, data=f"{chosen.count(held_out=False):,} {taught}. {card.data}".strip())
    card.write(folder)
    return card
