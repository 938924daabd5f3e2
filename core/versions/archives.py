"""A model's folder as one zip file, which is how it is stored and how it travels."""

import shutil
import zlib
from pathlib import Path, PureWindowsPath
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from core.cards import CARD_NAME
from core.errors import EavesError, LimitError

# No pickle, which could hold code. NumPy refuses one inside an .npz unless it is told otherwise.
SUFFIXES = (".json", ".npz", ".onnx", ".safetensors", ".txt")
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_FILES = 20


def pack(folder: Path, path: Path) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(folder.iterdir()):
            if file.suffix in SUFFIXES:
                archive.write(file, file.name)


def unpack(file: IO[bytes], folder: Path, only: str = "") -> None:
    """Take the card and the weights beside it, or only one file, however deep they lie."""
    try:
        with ZipFile(file) as archive:
            for name, member in _model_files(archive).items():
                if only in ("", name):
                    with archive.open(member) as packed, (folder / name).open("wb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
    # RuntimeError is how zipfile reports a password, or a compression method that it lacks.
    except (BadZipFile, EOFError, RuntimeError, UnicodeError, zlib.error) as error:
        raise EavesError(
            f"The file is damaged, or is not a zip ({error}). Zip the model's folder again."
        ) from error


def _model_files(archive: ZipFile) -> dict[str, ZipInfo]:
    # A Windows path knows both kinds of slash.
    members = {PureWindowsPath(member.filename): member for member in archive.infolist()}
    folders = [path.parent for path in members if path.name == CARD_NAME]
    if len(folders) != 1:
        raise EavesError(
            f"The zip must hold one model, with its {CARD_NAME}, and it holds {len(folders)}. "
            "Zip one folder that `eaves train` wrote, or download a version under Models."
        )
    files = {
        path.name: member
        for path, member in members.items()
        if path.parent == folders[0] and path.suffix in SUFFIXES and not path.name.startswith(".")
    }
    # zipfile stops at the size that a member declares.
    size = sum(member.file_size for member in files.values())
    if size > MAX_UNPACKED_BYTES or len(files) > MAX_FILES:
        raise LimitError(
            f"A model may have {MAX_FILES} files and {MAX_UNPACKED_BYTES / 1e9:g} GB. "
            "Leave all but its card and weights out of the zip."
        )
    return files
