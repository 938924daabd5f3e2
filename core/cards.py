"""A model version is a folder of weights with a card that says what they are and how they score."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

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

    def write(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=2, ensure_ascii=False)
        (folder / CARD_NAME).write_text(text + "\n", encoding="utf-8")
