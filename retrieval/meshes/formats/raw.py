"""What each format's reader gives."""

from collections.abc import Callable
from dataclasses import dataclass

from core.errors import EavesError
from retrieval.meshes.mesh import Mesh, Placement


class ForeignError(EavesError):
    """A JSON or XML file is about something else. In a zip, it is passed over."""


@dataclass(frozen=True)
class RawModel:
    """A building as its file has it."""

    load: Callable[[], Mesh]
    """Apart from the reader, so that one bad building does not end a city's file."""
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
