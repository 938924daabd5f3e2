"""Cuts a training set from imagery, labelled by a register or by patches that someone drew."""

import zlib
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import rasterio.features
import shapely
from pyproj import CRS

from core.arrays import Floats, Geometries, Integers
from core.crs import WGS84, reproject
from core.errors import EavesError
from core.progress import Progress, between, silent
from imagery.coaching.decisions import Decisions, within
from imagery.coaching.drawing import Drawing
from imagery.coaching.suspects import find_suspects
from imagery.coaching.training_set import Chip, Suspicion, TrainingSet, hold_out
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, Detector, load_detector
from imagery.detection.examples import BLANK, GROUND, UNKNOWN, Example
from imagery.detection.offsets import moved, offsets
from imagery.detection.survey import MIN_AREA_M2, Detections, ground_of
from imagery.detection.tracing import trace
from imagery.detection.windows import WINDOWS_AT_ONCE
from imagery.rasters.bands import LIGHT
from imagery.rasters.grid import Grid
from imagery.rasters.mosaic import Mosaic

FINEST_METRES_PER_PIXEL = 0.25
CHIP_WIDTH_M = 153.6
# With fewer chips than this, they are half as wide, so that a fifth can still be held out.
MIN_CHIPS = 12
MAX_CHIPS = 300
# From this many chips, an area that is held out has four.
LARGE_AREAS_FROM_CHIPS = 80
EMPTY_CHIPS_SHARE = 0.1
# The register is taken to be complete this far around its outermost footprints, and no further.
REGISTER_FRINGE_M = 25.0
# Beyond that, this much ground is taught with a place that a reviewer has decided.
PLACE_FRINGE_M = 3.0
DOUBT_FRINGE_M = 1.0
MIN_CHIP_PIXELS = 16


def cut_register(
    mosaic: Mosaic,
    footprints: Geometries,
    area: shapely.Geometry | None = None,
    progress: Progress = silent,
    decided: Decisions = Decisions(),  # noqa: B008
) -> TrainingSet:
    """The footprints and the area are in WGS 84."""
    ground, outlines = ground_of(mosaic, area), _on_imagery(mosaic, footprints, "footprint")
    hull = shapely.convex_hull(shapely.geometrycollections(outlines)).buffer(REGISTER_FRINGE_M)
    beyond = decided.places[~shapely.contains(hull, decided.places)]
    ground = ground.intersection(shapely.union_all([hull, *shapely.buffer(beyond, PLACE_FRINGE_M)]))
    cells = _Cells.around(outlines, ground, decided.places)
    chips = _cut(mosaic, cells, ground, between(progress, 0, 0.3))
    known = shapely.intersection(cells.boxes(), ground)
    outlines = _meeting(outlines, cells.boxes())

    roofs = _find_roofs(mosaic, chips, between(progress, 0.3, 0.8))
    shifts = offsets(outlines, roofs[roofs.confidences >= DEFAULT_MIN_CONFIDENCE].outlines)
    outlines = moved(outlines, shifts)
    settled, certain = _meeting(decided.places, known), _meeting(decided.roofs, known)
    outlines = np.concatenate([outlines[~within(outlines, settled)], certain])

    progress(0.8, "Checking the footprints")
    bare, unlisted = find_suspects(chips, outlines, roofs, settled)
    drawn = Drawing(np.concatenate([outlines, unlisted]))
    labelled = hold_out([drawn.on(chip) for chip in chips], cells.areas())
    labelled = _left_aside(labelled, drawn.outlines, decided)
    east, north = np.median(shifts, axis=0).round(2).tolist()
    suspects: dict[int, Suspicion] = dict.fromkeys((bare + 1).tolist(), "bare")
    suspects |= {len(outlines) + 1 + at: "unlisted" for at in range(len(unlisted))}
    shown = {label for chip in labelled for label in chip.buildings.tolist()}
    return TrainingSet(
        labelled,
        bands_of(mosaic),
        {label: suspicion for label, suspicion in suspects.items() if label in shown},
        (east, north),
        decided_cases=len(settled),
        unsure_cases=len(_meeting(decided.unsure, known[[not c.held_out for c in labelled]])),
    )


def _meeting(outlines: Geometries, others: Geometries) -> Geometries:
    return outlines[np.unique(shapely.STRtree(outlines).query(others, "intersects")[1])]


def _left_aside(chips: list[Chip], outlines: Geometries, decided: Decisions) -> list[Chip]:
    """Make the places in doubt unknown, and the whole of each outline in them.

    They are where one detector and the register disagree. The held-out chips keep them as the
    register has them, or the test would forgive that detector its mistakes.
    """
    unsure = decided.unsure[~within(decided.unsure, decided.places)]
    whole = outlines[within(outlines, unsure)]
    drawing = Drawing(np.concatenate([shapely.buffer(unsure, DOUBT_FRINGE_M), whole]))
    return [chip if chip.held_out else drawing.hiding(chip) for chip in chips]


def cut_patches(mosaic: Mosaic, roofs: Geometries, others: Geometries) -> TrainingSet:
    """From patches of roof and of anything else, in WGS 84. All that lies between is unknown."""
    roofs = _on_imagery(mosaic, roofs, "building patch")
    patches = np.concatenate([roofs, _on_imagery(mosaic, others, "patch of other ground")])
    ground = ground_of(mosaic, None)
    cells = _Cells.touching(shapely.intersection(patches, ground))
    chips = []
    for chip in _cut(mosaic, cells, ground, silent):
        labels = Drawing(patches).on(chip).example.labels
        labels = np.select([labels == GROUND, labels > len(roofs)], [UNKNOWN, GROUND], labels)
        chips.append(replace(chip, example=replace(chip.example, labels=labels)))
    return TrainingSet(chips, bands_of(mosaic), from_patches=True)


def bands_of(mosaic: Mosaic) -> tuple[str, ...]:
    """Those of most sheets. Any band but the near infrared has a stand-in on the rest."""
    lacks_nir = any("nir" not in sheet.bands for sheet in mosaic.sheets)
    return tuple(b for b in LIGHT if b in mosaic.bands and not (b == "nir" and lacks_nir))


def _on_imagery(mosaic: Mosaic, outlines: Geometries, noun: str) -> Geometries:
    outlines = outlines[shapely.STRtree(outlines).query(mosaic.footprint(WGS84), "intersects")]
    outlines = reproject(outlines, WGS84, mosaic.metric_crs)
    outlines = shapely.make_valid(outlines, method="structure", keep_collapsed=False)
    if not (outlines := outlines[shapely.area(outlines) > 0]).size:
        raise EavesError(f"No {noun} lies on the imagery. Check the place and the CRS of both.")
    return outlines


@dataclass(frozen=True)
class _Cells:
    """Squares that are fixed to the metric CRS, so that each run holds out the same ground."""

    places: Integers
    """A column and a row for each."""
    width_m: float = CHIP_WIDTH_M

    @classmethod
    def around(cls, outlines: Geometries, ground: shapely.Geometry, decided: Geometries) -> _Cells:
        """Those with decisions, then with footprints, and a few that teach what is no building."""
        shapely.prepare(ground)
        centres, favoured = (_centres_on(ground, each) for each in (outlines, decided))
        if not len(centres):
            raise EavesError("No footprint lies in the area. Choose one with buildings.")
        few = len(np.unique(centres // CHIP_WIDTH_M, axis=0)) < MIN_CHIPS
        width_m = CHIP_WIDTH_M / (1 + few)
        built = np.unique(np.vstack([centres, favoured]) // width_m, axis=0).astype(int)
        chosen = _some(built, MAX_CHIPS, first={*map(tuple, favoured // width_m)})
        beside = (chosen[:, None] + [(0, 1), (1, 0), (0, -1), (-1, 0)]).reshape(-1, 2)
        empty = np.array(sorted({*map(tuple, beside)} - {*map(tuple, built)})).reshape(-1, 2)
        empty = empty[shapely.intersects_xy(ground, (empty + 0.5) * width_m)]
        return cls(
            np.vstack([chosen, _some(empty, round(EMPTY_CHIPS_SHARE * len(chosen)))]), width_m
        )

    @classmethod
    def touching(cls, patches: Geometries) -> _Cells:
        edges = shapely.get_coordinates(shapely.segmentize(patches, CHIP_WIDTH_M / 4))
        return cls(_some(np.unique(edges // CHIP_WIDTH_M, axis=0).astype(int), MAX_CHIPS))

    def boxes(self) -> Geometries:
        return shapely.box(*(self.places * self.width_m).T, *((self.places + 1) * self.width_m).T)

    def areas(self) -> list[int]:
        return _lots(self.places // (1 + (len(self.places) >= LARGE_AREAS_FROM_CHIPS)))


def _lots(places: Integers) -> list[int]:
    """A number for each place that looks random, and is always the same."""
    return [zlib.crc32(f"{column} {row}".encode()) for column, row in places.tolist()]


def _some(places: Integers, count: int, first: Collection[tuple[float, ...]] = ()) -> Integers:
    is_later = [tuple(place) not in first for place in places.tolist()]
    return places[np.lexsort((_lots(places), is_later))[:count]]


def _centres_on(ground: shapely.Geometry, outlines: Geometries) -> Floats:
    centres = shapely.get_coordinates(shapely.point_on_surface(outlines))
    return centres[shapely.intersects_xy(ground, centres)]


def _cut(mosaic: Mosaic, cells: _Cells, ground: shapely.Geometry, progress: Progress) -> list[Chip]:
    """Chips with no buildings yet: `ground`, and the unknown around it."""
    pixels = round(cells.width_m / max(mosaic.metres_per_pixel, FINEST_METRES_PER_PIXEL))
    bands, chips = bands_of(mosaic), []
    for done, box in enumerate(cells.boxes()):
        progress(done / len(cells.places), "Cutting the imagery into chips")
        known = box.intersection(ground)
        grid = _grid_over(known, mosaic.metric_crs, cells.width_m / max(pixels, 1))
        picture, valid = mosaic.read(grid, bands)
        picture[~valid] = BLANK
        valid &= rasterio.features.geometry_mask([known], valid.shape, grid.transform, invert=True)
        labels = np.where(valid, GROUND, UNKNOWN).astype(np.int32)
        chips.append(Chip(Example(picture, labels, grid.transform.a, "the city"), grid=grid))
    return chips


def _grid_over(ground: shapely.Geometry, crs: CRS, step_m: float) -> Grid:
    low, high = np.round(np.reshape(ground.bounds, (2, 2)) / step_m)
    high = np.maximum(high, low + MIN_CHIP_PIXELS)
    return Grid.covering((*low * step_m, *high * step_m), crs, step_m)


def _find_roofs(mosaic: Mosaic, chips: list[Chip], progress: Progress) -> Detections:
    """What the shipped detector sees in the chips, in the metric CRS."""
    detector, found = load_detector(), []
    with ThreadPoolExecutor(WINDOWS_AT_ONCE) as pool:
        for roofs in pool.map(lambda chip: _look(detector, mosaic, chip), chips):
            found.append(roofs)
            progress(len(found) / len(chips), "Matching the footprints to their roofs")
    return Detections.together(found)


def _look(detector: Detector, mosaic: Mosaic, chip: Chip) -> Detections:
    assert chip.grid
    grid = Grid.covering(chip.grid.bounds, chip.grid.crs, detector.metres_per_pixel)
    pixels, valid = mosaic.read(grid, detector.bands)
    pixels[~valid] = BLANK
    roofs = detector.find(pixels)
    traced = trace(np.where(valid, roofs.labels, GROUND))
    step, corner = (grid.transform.a, grid.transform.e), (grid.transform.c, grid.transform.f)
    outlines = shapely.transform(
        np.fromiter(traced.values(), object), lambda xy: xy * step + corner
    )
    found = Detections(outlines, roofs.confidences[list(traced)])
    return found[shapely.area(outlines) >= MIN_AREA_M2]
