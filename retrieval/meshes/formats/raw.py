"""What each format's reader gives."""

import lzma
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from zipfile import BadZipFile

from core.errors import EavesError
from retrieval.meshes.mesh import Mesh, Placement

# How parsers, and our own walks through a file's structure, fail on what is not as it should be.
# lxml's errors are SyntaxErrors, and RuntimeError stands for a loop of references or a password.
DAMAGE = (
    ArithmeticError, AttributeError, BadZipFile, EOFError, LookupError, RuntimeError, SyntaxError,
    TypeError, ValueError, lzma.LZMAError, struct.error, zlib.error,
)  # fmt: skip


class ForeignError(EavesError):
    """A JSON or XML file is about something else. In a zip, it is passed over."""


@dataclass(frozen=True)
class RawModel:
    """A building as its file has it."""

    load: Callable[[], Mesh]
    """Call it before taking the next. One bad building then does not end a city's file."""
    part: str = ""
    name: str = ""
    up: str = ""
    """The axis, if the file or its format states one."""
    unit: float | None = None
    """In metres, if the file or its format states one."""
    surveyed: bool = False
    """From a city model or BIM: the axis and the unit are beyond doubt, and there is no plate."""
    crs: str = ""
    """As the file names it."""
    latitude_first: bool = False
    """Whether degrees come in that order."""
    anchor: Placement | None = None
    """Where the file's origin lies."""
