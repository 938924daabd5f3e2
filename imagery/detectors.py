"""The detectors on this server: the shipped one, and those that an administrator has added."""

import logging
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from core.cards import Card
from core.errors import EavesError
from imagery.detection.detector import SHIPPED, TASK

SHIPPED_ID = "shipped"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Installed:
    id: str
    folder: Path
    card: Card

    @property
    def shipped(self) -> bool:
        return self.id == SHIPPED_ID


def installed() -> list[Installed]:
    found = [Installed(SHIPPED_ID, SHIPPED, Card.read(SHIPPED))]
    for folder in sorted(settings.MODELS_DIR.glob("[!.]*/")):
        try:
            card = Card.read(folder)
        except EavesError as error:
            logger.warning("%s", error)
        else:
            if card.task == TASK:
                found.append(Installed(f"models/{folder.name}", folder, card))
    return found


def find(id: str) -> Installed:
    known = {each.id: each for each in installed()}
    if detector := known.get(id or SHIPPED_ID):
        return detector
    raise EavesError(f"There is no detector {id[:80]!r}. There are: {', '.join(known)}.")
