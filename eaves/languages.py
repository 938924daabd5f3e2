"""The languages that the pages can be shown in."""

import os
from pathlib import Path

from core.errors import EavesError
from eaves.paths import ROOT

SOURCE_LANGUAGE = "en"
CATALOGUES = Path(os.environ.get("EAVES_LOCALE_DIR") or ROOT / "frontend" / "locale").resolve()


def offered_languages() -> list[str]:
    """English and each language with a compiled catalogue, or only the one that is set."""
    folders = (path.parents[1] for path in CATALOGUES.glob("*/LC_MESSAGES/djangojs.mo"))
    codes = [SOURCE_LANGUAGE, *sorted(_code(folder.name) for folder in folders)]
    chosen = _code(os.environ.get("EAVES_LANGUAGE", ""))
    if chosen and chosen not in codes:
        raise EavesError(f"EAVES_LANGUAGE is {chosen}, but {CATALOGUES} has no such language.")
    return [chosen] if chosen else codes


def _code(locale: str) -> str:
    """As browsers name it: pt-br for pt_BR."""
    return locale.lower().replace("_", "-")
