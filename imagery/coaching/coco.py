"""A training set as COCO JSON with its pictures. docs/training.md has the layout."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson
import rasterio
from pyproj import CRS

from core.archives import ZIP_ERRORS, Allowance, members
from core.errors import ChoiceError, EavesError, LimitError
from imagery.coaching.segmentations import decode, encode
from imagery.coaching.training_set import Chip, Suspicion, TrainingSet, hold_out
from imagery.detection.evaluation import TILE_CORNER, write_pixels
from imagery.detection.examples import GROUND, UNKNOWN, Example
from imagery.rasters.bands import RGB, parse_bands
from imagery.rasters.grid import Grid

MAX_PIXELS = 400_000_000
MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 16_000_000_000
DRIVERS = {".tif": "GTiff", ".tiff": "GTiff", ".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
BUILDING_WORDS = re.compile("building|house|roof|footprint", re.IGNORECASE)
HELD_OUT_WORDS = re.compile(r"(?<![a-z])(test|val|valid|validation)(?![a-z])")
BUILDING = 1

type Json = dict[str, Any]


def write_coco(chosen: TrainingSet, path: Path) -> None:
    """As a zip. Other tools ignore the suspects and the unknown ground, which are crowds."""
    info = {"bands": chosen.bands, "offset_m": chosen.offset_m, "patches": chosen.from_patches}
    images: dict[str, list[Json]] = defaultdict(list)
    annotations: dict[str, list[Json]] = defaultdict(list)
    with zipfile.ZipFile(path, "w") as archive, TemporaryDirectory() as scratch:
        for id, chip in enumerate(chosen.chips, 1):
            example, name, split = chip.example, f"{id}.tif", "test" if chip.held_out else "train"
            place = (chip.grid.crs, chip.grid.transform) if chip.grid else (None, TILE_CORNER)
            write_pixels(example.pixels, Path(scratch, "chip.tif"), *place)
            archive.write(Path(scratch, "chip.tif"), f"images/{name}")
            height, width = example.labels.shape
            image = {"id": id, "file_name": name, "width": width, "height": height}
            images[split].append(image | {"metres_per_pixel": example.metres_per_pixel})
            annotations[split] += [each | {"image_id": id} for each in _annotations(chosen, chip)]
        for split, listed in images.items():
            document = {
                "info": {"description": "A training set from Eaves", "eaves": info},
                "categories": [{"id": BUILDING, "name": "building"}],
                "images": listed,
                "annotations": [each | {"id": id} for id, each in enumerate(annotations[split], 1)],
            }
            name = f"annotations/instances_{split}.json"
            archive.writestr(name, orjson.dumps(document), zipfile.ZIP_DEFLATED)


def _annotations(chosen: TrainingSet, chip: Chip) -> Iterator[Json]:
    for label, annotation in encode(chip.example.labels, crowds={UNKNOWN, *chosen.suspects}):
        ours = {"building_id": label} if label != UNKNOWN else {}
        suspicion = {"suspect": chosen.suspects[label]} if label in chosen.suspects else {}
        yield {"category_id": BUILDING} | annotation | ours | suspicion


def read_coco(path: Path, metres_per_pixel: float | None = None) -> TrainingSet:
    """From a zip or a folder, or from one JSON file with its pictures in or under its folder."""
    try:
        with ExitStack() as stack, warnings.catch_warnings(action="ignore"):
            files = _files(path, stack)
            return _Reading(files, metres_per_pixel).training_set()
    except (OSError, *ZIP_ERRORS) as error:
        raise EavesError(f"Cannot read {path.name}: {error}. Give a whole COCO set.") from error
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise EavesError(
            f"{path.name} is not COCO JSON with outlines ({type(error).__name__}: {error}). "
            "Export it again for instance segmentation."
        ) from error


def _files(path: Path, stack: ExitStack) -> dict[PureWindowsPath, Traversable]:
    """By their paths in the set, which know both kinds of slash and no case."""
    found: dict[str, tuple[Traversable, int]]
    if path.is_dir() or path.suffix.lower() == ".json":
        root = path if path.is_dir() else path.parent
        found = {
            str(file.relative_to(root)): (file, file.stat().st_size)
            for file in root.rglob("*")
            if file.suffix.lower() in DRIVERS or file == path or (root == path and _is_json(file))
        }
    else:
        archive = stack.enter_context(zipfile.ZipFile(path))
        entries = members(archive).values()
        allowance = Allowance.of(path.stat().st_size, MAX_UNPACKED_BYTES)
        allowance.spend(sum(entry.file_size for entry in entries))
        found = {e.filename: (zipfile.Path(archive, e.filename), e.file_size) for e in entries}
    if any(size > MAX_FILE_BYTES for _, size in found.values()):
        raise LimitError(f"A file of a COCO set may have {MAX_FILE_BYTES / 1e6:g} MB. Split it up.")
    files = {PureWindowsPath(name): file for name, (file, _) in sorted(found.items())}
    return {name: file for name, file in files.items() if not name.name.startswith(".")}


def _is_json(path: Path | PureWindowsPath) -> bool:
    return path.suffix.lower() == ".json"


@dataclass
class _Reading:
    files: dict[PureWindowsPath, Traversable]
    metres_per_pixel: float | None

    def __post_init__(self) -> None:
        self.suspects: dict[int, Suspicion] = {}
        self.labels: dict[object, int] = {}
        self.by_name = defaultdict(list)
        for name in self.files:
            self.by_name[name.name.lower()].append(name)

    def training_set(self) -> TrainingSet:
        texts = ((name, file.read_bytes()) for name, file in self.files.items() if _is_json(name))
        parsed = {name: orjson.loads(text.decode("utf-8-sig")) for name, text in texts}
        documents = {n: d for n, d in parsed.items() if isinstance(d, dict) and "annotations" in d}
        images = [image for document in documents.values() for image in document["images"]]
        if not images:
            raise EavesError("The set lists no pictures. Give COCO JSON with its images.")
        if sum(abs(image["width"] * image["height"]) for image in images) > MAX_PIXELS:
            raise LimitError(f"A COCO set may have {MAX_PIXELS / 1e6:g} megapixels. Give fewer.")
        ours = (next(iter(documents.values())).get("info") or {}).get("eaves", {})
        bands = parse_bands(",".join(ours.get("bands", RGB)))
        chips = [c for name, each in documents.items() for c in self._chips(name, each, len(bands))]
        if len({chip.held_out for chip in chips}) < 2 and not ours.get("patches"):
            chips = hold_out(chips, np.random.default_rng(0).permutation(len(chips)).tolist())
        east, north = map(float, ours.get("offset_m", (0, 0)))
        return TrainingSet(chips, bands, self.suspects, (east, north), bool(ours.get("patches")))

    def _chips(self, name: PureWindowsPath, document: Json, bands: int) -> Iterator[Chip]:
        wanted, annotations = _building_categories(document), defaultdict(list)
        for annotation in document["annotations"]:
            if annotation["category_id"] in wanted:
                annotations[annotation["image_id"]].append(annotation)
        held_out = bool(HELD_OUT_WORDS.search(str(PureWindowsPath(*name.parts[-2:])).lower()))
        for image in document["images"]:
            pixels, grid = _picture(self._find(image["file_name"], name), image, bands)
            labels = np.full(pixels.shape[:2], GROUND, np.int32)
            for annotation in annotations[image["id"]]:
                decode(annotation["segmentation"], self._label(annotation), labels)
            example = Example(pixels, labels, self._resolution(image), "the COCO set")
            yield Chip(example, held_out, grid)

    def _find(self, file_name: str, document: PureWindowsPath) -> Traversable:
        """Only among the set's own files, whatever path the document gives."""
        written = PureWindowsPath(file_name)
        alike = self.by_name[written.name.lower()]
        beside = [name for name in alike if name == document.parent / written]
        ending = [name for name in alike if name.parts[-len(written.parts) :] == written.parts]
        if len(found := beside or ending or alike) != 1:
            raise EavesError(f"The set must hold one {written.name}, and holds {len(found)}.")
        return self.files[found[0]]

    def _label(self, annotation: Json) -> int:
        suspicion = annotation.get("suspect")
        if annotation.get("iscrowd") and not suspicion:
            return UNKNOWN
        label = self.labels.setdefault(
            annotation.get("building_id", object()), len(self.labels) + 1
        )
        if suspicion in ("bare", "unlisted"):
            self.suspects[label] = suspicion
        return label

    def _resolution(self, image: Json) -> float:
        metres = self.metres_per_pixel or image.get("metres_per_pixel")
        if not metres or not 0.01 <= metres <= 5:
            raise ChoiceError(
                "Say how many metres a pixel of these pictures spans, from 0.01 to 5.",
                "metres-per-pixel",
            )
        return float(metres)


def _building_categories(document: Json) -> set[object]:
    used = {annotation["category_id"] for annotation in document["annotations"]}
    names = {each["id"]: each["name"] for each in document["categories"] if each["id"] in used}
    wanted = {id for id, name in names.items() if BUILDING_WORDS.search(name)}
    if not wanted and len(used) > 1:
        listed = ", ".join(names.values())[:200]
        raise EavesError(f"No category is called building: there are {listed}. Rename that one.")
    return wanted or used


def _picture(file: Traversable, image: Json, bands: int) -> tuple[np.ndarray, Grid | None]:
    driver = DRIVERS.get(Path(file.name).suffix.lower(), "GTiff")
    with rasterio.MemoryFile(file.read_bytes()) as memory, memory.open(driver=driver) as picture:
        fits = picture.shape == (image["height"], image["width"]) and picture.count >= bands
        if not fits or picture.dtypes[0] != "uint8":
            raise EavesError(
                f"{file.name} must have {bands} bands of 8 bits, and the size that the JSON gives."
            )
        pixels = np.dstack(picture.read(range(1, bands + 1)))
        grid = (
            Grid(CRS(picture.crs), picture.transform, picture.width, picture.height)
            if picture.crs
            else None
        )
    return pixels, grid
