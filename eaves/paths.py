"""Where the program and its data are."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from core.errors import EavesError

ROOT = Path(__file__).resolve().parents[1]
IS_CHECKOUT = (ROOT / "manage.py").is_file()
# A wheel carries `templates` and `static` inside this package.
ASSETS = ROOT if IS_CHECKOUT else ROOT / "eaves"

_DEFAULT_DATA_DIR = ROOT / "data" if IS_CHECKOUT else Path.home() / ".local/share/eaves"
DATA_DIR = Path(os.environ.get("EAVES_DATA_DIR") or _DEFAULT_DATA_DIR).resolve()
# Real labelled data, for the benchmarks and the real-data tests. It is not part of the project.
REFERENCE_DATA = Path(os.environ.get("EAVES_REFERENCE_DATA") or ROOT.parent / "shared" / "data")


def private_folder(name: str) -> Path:
    """A folder under `DATA_DIR` that only this user can enter."""
    try:
        (DATA_DIR / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise EavesError(
            f"Cannot use {DATA_DIR}: {error.strerror}. Set EAVES_DATA_DIR to a folder of yours."
        ) from error
    return DATA_DIR / name


def secret_key() -> str:
    """This installation's key, made on first use."""
    path = private_folder("secrets") / "key"
    if not path.exists():
        # A link appears whole, and fails if another process has just made the key.
        with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), file=draft, flush=True)
            path.hardlink_to(draft.name)
    return path.read_text().strip()
