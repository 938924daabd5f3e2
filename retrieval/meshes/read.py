"""The one reader of 3D files, which every interface shares."""

import lzma
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile

from core.errors import ChoiceError, EavesError
from retrieval.meshes.files import File, members, on_disk, open_zip
from retrieval.meshes.formats.raw import ForeignError, RawModel
from retrieval.meshes.mesh import UP_AXES, Model
from retrieval.meshes.preparation import prepare

type Skip = Callable[[str, str], None]
"""Takes the name of what was left out, and why."""

# By name, so that a file waits only for the libraries of its own format.
READERS = {
    ".glb": "gltf.read",
    ".gltf": "gltf.read",
    ".obj": "obj.read",
    ".stl": "stl.read",
    ".ply": "ply.read",
    ".dae": "collada.read",
    ".kmz": "kmz.read",
    ".json": "cityjson.read",
    ".cityjson": "cityjson.read",
    ".jsonl": "cityjson.read_sequence",
    ".gml": "citygml.read",
    ".citygml": "citygml.read",
    ".xml": "citygml.read",
    ".ifc": "ifc.read",
}
ZIP_SUFFIXES = (".zip", ".ifczip")
SUFFIXES = (*READERS, *ZIP_SUFFIXES)
# Models in these are reported, where a zip's textures and notes are passed over.
OTHER_MODEL_SUFFIXES = (
    ".3dm",
    ".3ds",
    ".3mf",
    ".blend",
    ".dwg",
    ".fbx",
    ".max",
    ".rvt",
    ".skp",
    ".usdz",
)
MAX_ZIP_DEPTH = 2
# How parsers, and our own walks through a file's structure, fail on what is not as it should be.
# lxml's errors are SyntaxErrors, and RuntimeError stands for a loop of references or a password.
DAMAGE = (
    ArithmeticError, AttributeError, BadZipFile, EOFError, LookupError, RuntimeError, SyntaxError,
    TypeError, ValueError, lzma.LZMAError, struct.error, zlib.error,
)  # fmt: skip


def read_models(
    path: Path, *, up: str = "", crs: str = "", skip: Skip | None = None
) -> Iterator[Model]:
    """Each building of a file, or of a zip of files, in a stable order.

    `up` overrules the up axis. `crs` places the models that have map coordinates, but no system
    that fits them. A bad member or building goes to `skip`, or with no `skip` is an error.
    """
    if up and up not in UP_AXES:
        raise ChoiceError(f"{up[:20]!r} is not an axis. Say which one points up.", "up", UP_AXES)
    reading = _Reading(up, crs, skip)
    with _explained(path.name):
        file = on_disk(path)
    count = 0
    for model in reading.models(file):
        count += 1
        yield model
    if not count:
        raise reading.first_error or EavesError(f"{path.name}: It holds no 3D model of a building.")


class _Reading:
    def __init__(self, up: str, crs: str, skip: Skip | None) -> None:
        self.up, self.skip = up, skip
        self.grid = import_module("retrieval.meshes.location").chosen_grid(crs) if crs else None
        self.first_error: EavesError | None = None

    def models(self, file: File, depth: int = 0) -> Iterator[Model]:
        name = str(file.path)
        if file.suffix in ZIP_SUFFIXES and depth < MAX_ZIP_DEPTH:
            with _explained(name):
                archive = open_zip(file)
                files = members(archive, file.allowance, file.path if depth else PurePosixPath())
            with archive:
                for member in files:
                    if member.suffix in SUFFIXES + OTHER_MODEL_SUFFIXES:
                        with self.skippable(str(member.path)):
                            yield from self.models(member, depth + 1)
            return
        for raw in _raw_models(file):
            label = f"{name}, {raw.part}" if raw.part else name
            with self.skippable(label):
                with _explained(label):
                    model = prepare(raw, file, self.up, self.grid)
                yield model

    @contextmanager
    def skippable(self, name: str) -> Iterator[None]:
        try:
            yield
        except ForeignError:
            pass
        except EavesError as error:
            if self.skip is None:
                raise
            self.first_error = self.first_error or error
            self.skip(name, str(error).removeprefix(f"{name}: "))


def _raw_models(file: File) -> Iterator[RawModel]:
    with _explained(str(file.path)):
        if file.suffix not in READERS:
            raise EavesError(
                "Eaves does not read this kind of file. Export it as GLB, glTF, OBJ, STL, PLY, "
                "DAE, KMZ, CityJSON, CityGML or IFC."
            )
        if not file.size:
            raise EavesError("It is empty. Export or copy it again.")
        module, function = READERS[file.suffix].split(".")
        yield from getattr(import_module(f"retrieval.meshes.formats.{module}"), function)(file)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn any failure to read into an EavesError that starts with the name."""
    try:
        yield
    except EavesError as error:
        error.args = (f"{name}: {error}",)
        raise
    except OSError as error:
        raise EavesError(f"{name}: It cannot be read: {error.strerror or error}.") from error
    except DAMAGE as error:
        found = f" ({str(error)[:160]})" if isinstance(error, ValueError | SyntaxError) else ""
        raise EavesError(
            f"{name}: It is damaged, cut short or not what its name says{found}. "
            "Export or copy it again."
        ) from error
