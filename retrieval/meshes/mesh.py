"""What the readers give."""

from dataclasses import dataclass

from core.arrays import Floats, Integers

UP_AXES = ("x", "y", "z", "-x", "-y", "-z")


@dataclass(frozen=True)
class Mesh:
    """Triangles, which need not close a solid nor wind the same way."""

    vertices: Floats
    triangles: Integers
    """Rows of three indices into `vertices`."""


@dataclass(frozen=True)
class Placement:
    """Where on Earth a mesh's origin lies, in WGS 84."""

    longitude: float
    latitude: float
    heading: float = 0.0
    """The direction of the mesh's y axis, in degrees clockwise from north."""


@dataclass(frozen=True)
class Model:
    """One building, as read from a file."""

    name: str
    file: str
    """The file's name, or its path within a zip."""
    part: str
    """The building's id in a file that holds several, else empty."""
    mesh: Mesh
    """Z is up and the plate is gone. The origin is at the middle of the base."""
    up: str
    """The file's axis that was taken to point up."""
    in_metres: bool
    """Whether the mesh's unit is known or evident. If not, it is the file's own."""
    plate_removed: bool
    placement: Placement | None
    needs_crs: bool
    """The file has map coordinates, but does not say of which system."""
