"""What each format's reader gives."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

from core.archives import ZIP_ERRORS
from core.errors import EavesError
from retrieval.meshes.mesh import Mesh, Placement

# How parsers, and our own walks through a file's structure, fail on what is not as it should be.
# lxml's errors are SyntaxErrors, and RuntimeError stands for a loop of references.
DAMAGE = (
    ArithmeticError, AttributeError, LookupError, RuntimeError, SyntaxError, TypeError, ValueError,
    struct.error, *ZIP_ERRORS,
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
