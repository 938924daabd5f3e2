"""A use model: its card, its weights, and what it says about a scene."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit

from buildings.labels import USE_TYPES
from buildings.use.deepfm import DeepFM
from buildings.use.features import CONTEXT_LAYERS, Features, measure
from buildings.use.learning import Learning
from buildings.use.retrained import Retrained
from buildings.use.scene import Scene
from buildings.use.trees import Trees
from buildings.use.use_types import TypeTrees
from core.arrays import Floats, Texts
from core.cards import Card
from core.errors import EavesError
from core.progress import Progress, silent

TASK = "use"
SHIPPED = Path(__file__).parent / "weights"
TYPES_SHA256 = "types_sha256"
TRAINING_FILES = "training_files"
WELL_COVERED_SHARE = 0.95
LAYER_WORDS = {"roads": "roads", "land": "land use", "pois": "points of interest"}

type Classifier = Trees | DeepFM | Retrained
METHODS: dict[str, type[Classifier]] = {"trees": Trees, "paper": DeepFM, "retrained": Retrained}


@dataclass(frozen=True)
class UsePrediction:
    p_residential: Floats
    """0.5 or more means residential."""
    types: Texts
    """Two rows: each building's type if it is residential, and if it is not."""
    reasons: Texts
    """A list of phrases for each building. Empty unless they were asked for."""
    version: str
    """The card's version, with `+adapted` if the scene's recorded uses corrected the answers."""
    basis: str
    """What the answers rest on, in one sentence for staff."""


@dataclass(frozen=True)
class UseModel:
    card: Card
    classifier: Classifier
    types: TypeTrees | None = None
    """A model that was trained on too few types has none, and borrows the shipped one's."""

    @classmethod
    def load(cls, folder: Path | None = None) -> Self:
        folder = folder or SHIPPED / "trees"
        card = Card.read(folder)
        if card.task != TASK or card.method not in METHODS:
            raise EavesError(f"{folder} is not a use model. Give one that `eaves train use` wrote.")
        method = METHODS[card.method]
        weights = _checked(folder / method.FILE_NAME, card.settings.get("sha256"))
        types = None
        if sha256 := card.settings.get(TYPES_SHA256):
            types = TypeTrees.from_bytes(_checked(folder / TypeTrees.FILE_NAME, sha256))
        return cls(card, method.from_bytes(weights), types)

    def save(self, folder: Path) -> None:
        for part in (self.classifier, self.types):
            if part:
                (folder / part.FILE_NAME).write_bytes(part.to_bytes())
        self.card.write(folder)

    def predict(
        self, scene: Scene, progress: Progress = silent, explain: bool = False
    ) -> UsePrediction:
        """Only trees can explain their answers."""
        progress(0.0, "Measuring the buildings and their surroundings")
        features = measure(scene)
        progress(0.6, "Predicting use")
        classifier = before_adapting(self.classifier, features)
        log_odds = classifier.log_odds(features)
        with ThreadPoolExecutor(1) as beside:
            types = beside.submit(self._types, features)
            learning = Learning.of(features, log_odds)
        why = np.empty(len(features.values), dtype=object)
        why.fill([])
        if explain and isinstance(classifier, Trees | Retrained):
            progress(0.8, "Finding the reasons")
            why = learning.reasons(classifier.credits(features))
        return UsePrediction(
            p_residential=expit(learning.log_odds)[features.rows],
            types=types.result()[:, features.rows],
            reasons=why[features.rows],
            version=self.card.version + "+adapted" * learning.helps,
            basis=f"{_evidence(features)}{learning.clause()}.",
        )

    def _types(self, features: Features) -> Texts:
        if not self.types:
            return self.load()._types(features)
        return np.array(USE_TYPES, dtype=object)[self.types.likeliest(features)]


def before_adapting(classifier: Classifier, features: Features) -> Classifier:
    return classifier.before_adapting(features) if isinstance(classifier, Retrained) else classifier


def digest(weights: bytes) -> str:
    return sha256(weights).hexdigest()


def _checked(file: Path, sha256: str | None) -> bytes:
    """LightGBM can crash the process on a truncated file, so the check comes first."""
    weights = file.read_bytes() if file.is_file() else b""
    if digest(weights) != sha256:
        raise EavesError(f"{file} is missing or damaged. Copy the model's folder again.")
    return weights


def _evidence(features: Features) -> str:
    present = [words for layer, words in LAYER_WORDS.items() if features.has([layer]).any()]
    if not present:
        return (
            "Use was predicted from the buildings alone, which is less reliable, as no roads, "
            "land use or points of interest were found near them"
        )
    covered = features.has(CONTEXT_LAYERS).mean()
    extent = f" (found near only {covered:.0%} of them)" if covered < WELL_COVERED_SHARE else ""
    *most, last = ["the buildings", *present]
    return f"Use was predicted from {', '.join(most)} and {last}{extent}"
