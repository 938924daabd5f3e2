"""The one reader of 3D files, which every interface shares."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from core.errors import ChoiceError, EavesError, LimitError
from retrieval.meshes.files import File, on_disk, unzipped
from retrieval.meshes.formats.raw import DAMAGE, ForeignError, RawModel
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
CITY_WORDS = re.compile(rb'"CityJSON"|"CityObjects"|opengis\.net/citygml')
GLANCE_BYTES = 65_536
# JSON can spell these, and no database or page can hold them.
NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def read_models(
    path: Path, *, up: str = "", crs: str = "", only: str = "", skip: Skip | None = None
) -> Iterator[Model]:
    """Each building of a file, or of a zip of files, in a stable order.

    `up` overrules the up axis. `crs` places the models that have map coordinates, but no system
    that fits them. `only` is the `Model.file` of the one member to read. A bad member or building
    goes to `skip`, or with no `skip` is an error.
    """
    if up and up not in UP_AXES:
        raise ChoiceError(f"{up[:20]!r} is not an axis. Say which one points up.", "up", UP_AXES)
    grid = None
    if crs:
        from retrieval.meshes.location import chosen_grid

        grid = chosen_grid(crs)
    failures, count = _Failures(skip), 0
    for file in _files(path, failures):
        if only and file.packed and file.name != only:
            continue
        with failures.noted(file.name) if file.packed else nullcontext():
            for raw in _raw_models(file):
                label = f"{file.name}, {raw.part}" if raw.part else file.name
                with failures.noted(label):
                    with _explained(label):
                        model = prepare(raw, file, up, grid)
                    count += 1
                    yield model
    if not count:
        raise failures.first or EavesError(f"{path.name}: It holds no 3D model of a building.")


def holds_models(path: Path) -> bool:
    """A quick look, which tells 3D files from footprints and imagery that share their suffixes."""
    try:
        return any(map(_looks_like_a_model, _files(path, _Failures(None))))
    except (EavesError, OSError, *DAMAGE):
        return False


def _looks_like_a_model(file: File) -> bool:
    if file.suffix in OTHER_MODEL_SUFFIXES:
        # Reading it says how to convert it. But a drawing, or a zip, is as likely to be footprints.
        return file.suffix != ".dwg" and not file.packed
    if file.suffix == ".kmz":
        with unzipped(file) as members:
            return any(member.suffix == ".dae" for member in members)
    if not READERS.get(file.suffix, "").startswith("city"):
        return file.suffix in READERS
    with file.open() as stream:
        return bool(CITY_WORDS.search(stream.read(GLANCE_BYTES)))


@dataclass
class _Failures:
    skip: Skip | None
    first: EavesError | None = None

    @contextmanager
    def noted(self, name: str) -> Iterator[None]:
        """Go on past a failure, if the caller takes a list of them."""
        try:
            yield
        except ForeignError:
            pass
        except EavesError as error:
            if self.skip is None:
                raise
            self.first = self.first or error
            self.skip(name, str(error).removeprefix(f"{name}: "))


def _files(path: Path, failures: _Failures) -> Iterator[File]:
    """The file itself, or those in a zip that may be models."""

    def walk(file: File, depth: int) -> Iterator[File]:
        if file.suffix not in ZIP_SUFFIXES or depth == MAX_ZIP_DEPTH:
            yield file
            return
        with ExitStack() as stack:
            with _explained(file.name):
                members = stack.enter_context(unzipped(file, f"{file.name}/" if depth else ""))
            for member in members:
                if member.suffix in SUFFIXES + OTHER_MODEL_SUFFIXES:
                    with failures.noted(member.name):
                        yield from walk(member, depth + 1)

    with _explained(path.name):
        file = on_disk(path)
    yield from walk(file, 0)


def _raw_models(file: File) -> Iterator[RawModel]:
    with _explained(file.name):
        if file.suffix not in READERS:
            raise EavesError(
                "Eaves does not read this kind of file. Export it as GLB, glTF, OBJ, STL, PLY, "
                "DAE, KMZ, CityJSON, CityGML or IFC."
            )
        if not file.size:
            raise EavesError("It is empty. Export or copy it again.")
        module, function = READERS[file.suffix].split(".")
        read = getattr(import_module(f"retrieval.meshes.formats.{module}"), function)
        uses: Counter[str] = Counter()
        for raw in read(file):
            name, part = (NOT_TEXT.sub("", text) for text in (raw.name, raw.part))
            # Merged city files repeat ids.
            uses[part] += 1
            yield replace(raw, name=name, part=f"{part} ({n})" if (n := uses[part]) > 1 else part)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """Turn any failure to read into an EavesError that starts with the name."""
    try:
        yield
    except EavesError as error:
        error.args = (f"{name}: {error}",)
        raise
    except MemoryError as error:
        raise LimitError(f"{name}: It does not fit in memory. Split it, or simplify it.") from error
    except OSError as error:
        raise EavesError(f"{name}: It cannot be read: {error.strerror or error}.") from error
    except DAMAGE as error:
        found = f" ({str(error)[:160]})" if isinstance(error, ValueError | SyntaxError) else ""
        raise EavesError(
            f"{name}: It is damaged, cut short or not what its name says{found}. "
            "Export or copy it again."
        ) from error
