"""A model version is a folder of weights with a card that says what they are and how they score."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self, get_origin, get_type_hints

from core.errors import EavesError

CARD_NAME = "card.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Card:
    task: str
    """What the model predicts: `shape`, `use` or `detector`."""
    method: str
    version: str
    """Names these weights. Every prediction records it."""
    data: str = ""
    """What it was trained on."""
    credits: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    scores: dict[str, Any] = field(default_factory=dict)
    command: str = ""
    """Trains it again."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Whatever else the method needs in order to run the weights."""
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        """A card is a file that people may edit."""
        for name, kind in get_type_hints(type(self)).items():
            if not isinstance(getattr(self, name), expected := get_origin(kind) or kind):
                raise TypeError(f"its {name} must be of type {expected.__name__}")

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            fields = json.loads((folder / CARD_NAME).read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise EavesError(f"The model in {folder} needs a newer Eaves. Upgrade to use it.")
            return cls(**fields)
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise EavesError(
                f"{folder} is not a model: it has no readable {CARD_NAME} ({error}). "
                "Give a folder that `eaves train` wrote, or mend the card."
            ) from error

    def score(self, keys: Sequence[str]) -> float | None:
        """The share, from 0 to 1, that these keys lead to among the scores, if there is one."""
        found: Any = self.scores
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, int | float) and 0 <= found <= 1 else None

    def write(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=2, ensure_ascii=False)
        (folder / CARD_NAME).write_text(text + "\n", encoding="utf-8")
