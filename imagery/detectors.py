"""The detectors at hand: the shipped one, stored versions, and folders on the server."""

import logging
import socket
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import shapely
from django.conf import settings

from core.cards import Card
from core.errors import EavesError
from core.versions.models import Version
from imagery.coaching.cutting import bands_of
from imagery.coaching.exam import HELD_OUT
from imagery.detection.detector import TASK, load_detector
from imagery.detection.survey import Survey, ground_of
from imagery.models import Collection
from imagery.mosaics import mosaic_of

SHIPPED_ID = "shipped"
UNTIMED_SECONDS_PER_KM2 = 60

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Installed:
    id: str
    home: Version | Path
    in_use: bool = False

    @property
    def shipped(self) -> bool:
        return self.id == SHIPPED_ID

    @property
    def version(self) -> int | None:
        return self.home.pk if isinstance(self.home, Version) else None

    @cached_property
    def card(self) -> Card:
        return self.home.card() if isinstance(self.home, Version) else Card.read(self.home)

    @property
    def needs_torch(self) -> bool:
        """If so, only a job may load it."""
        return self.card.method == "maskrcnn"

    def folder(self) -> AbstractContextManager[Path]:
        return self.home.folder() if isinstance(self.home, Version) else nullcontext(self.home)

    def ground_in(self, collection: Collection, area: str) -> shapely.Geometry:
        """What it would search, in the metric CRS. The area is WKT, in WGS 84."""
        mosaic = mosaic_of(collection)
        if not runs_on(self.card, bands_of(mosaic)):
            raise EavesError(
                f"The detector {self.card.version} needs a near-infrared band, which "
                f"{collection.name} lacks. Choose another detector, or name the imagery's bands."
            )
        return ground_of(mosaic, shapely.from_wkt(area or None))

    def survey(self, collection: Collection, area: str) -> Survey:
        with self.folder() as folder:
            detector = load_detector(folder)
        return Survey(mosaic_of(collection), detector, shapely.from_wkt(area or None))

    def estimate(self, collection: Collection, area: str) -> dict[str, float]:
        square_km = self.ground_in(collection, area).area / 1e6
        if self.needs_torch:
            timed = self.card.scores.get(HELD_OUT, {})
            seconds = square_km * timed.get("seconds a km²", UNTIMED_SECONDS_PER_KM2)
        else:
            seconds = self.survey(collection, area).estimate_seconds()
        return {"seconds": seconds, "square_km": square_km}


def runs_on(card: Card, bands: Sequence[str]) -> bool:
    """Every band but the near infrared has a stand-in."""
    return "nir" in bands or "nir" not in card.inputs


def id_of(version: int | None) -> str:
    return f"versions/{version}" if version else SHIPPED_ID


def installed() -> list[Installed]:
    """The one in use comes first. One that cannot be read is left out."""
    found = []
    for each in _candidates():
        try:
            if each.card.task == TASK:
                found.append(each)
        except EavesError as error:
            logger.warning("%s", error)
    return sorted(found, key=lambda each: not each.in_use)


def find(id: str) -> Installed:
    """With no id, the one in use."""
    for each in _candidates():
        if (each.id == id if id else each.in_use) and each.card.task == TASK:
            return each
    known = ", ".join(each.id for each in installed())
    where = f" on the machine {socket.gethostname()}" * id.startswith("models/")
    raise EavesError(f"There is no detector {id[:80]!r}{where}. There are: {known}.")


def _candidates() -> list[Installed]:
    in_use = Version.in_use(TASK).pk
    versions = Version.find(TASK, None), *Version.objects.filter(task=TASK)
    folders = sorted(settings.MODELS_DIR.glob("[!.]*/"))
    return [
        *(Installed(id_of(version.pk), version, version.pk == in_use) for version in versions),
        *(Installed(f"models/{folder.name}", folder) for folder in folders),
    ]
