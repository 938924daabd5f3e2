"""Detection as a job, which fills a layer a chunk at a time."""

from core.models import User
from imagery.models import Collection, Detection


def estimate(collection: Collection, area: str = "", detector: str = "") -> dict[str, float]:
    raise NotImplementedError


def start(
    collection: Collection, owner: User | None, area: str = "", detector: str = "", name: str = ""
) -> Detection:
    raise NotImplementedError
