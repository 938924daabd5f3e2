"""What this app is told of each task. The `MODEL_KINDS` setting names one `Kind` for each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.utils.module_loading import import_string

from core.errors import EavesError
from core.progress import Progress
from core.versions.comparison import Comparison


@dataclass(frozen=True)
class Kind:
    title: str
    purpose: str
    """A sentence on what the model says."""
    shipped: Path
    headlines: Mapping[str, Sequence[str]]
    """Labels for the main scores of a card, each with the keys that lead to it."""
    try_out: Callable[[Path], object]
    """Runs the model in a folder on a small input."""
    compare: Callable[[Path, Path, Progress], Comparison] | None = None
    """Scores a candidate's folder and the current one's, on the installation's own data."""


def kind_of(task: str) -> Kind:
    if task not in settings.MODEL_KINDS:
        known = ", ".join(settings.MODEL_KINDS)
        raise EavesError(f"Eaves keeps versions of {known} models, and not of {task[:40]!r} ones.")
    return import_string(settings.MODEL_KINDS[task])
