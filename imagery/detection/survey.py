"""Finds the buildings in a mosaic, window by window, keeping only their outlines in memory."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import shapely
from affine import Affine

from core.arrays import Floats, Geometries, Mask
from core.crs import WGS84, reproject
from core.errors import EavesError
from core.progress import Progress, silent
from imagery.detection.detector import Detector
from imagery.detection.examples import BLANK, GROUND
from imagery.detection.outlines import regularise
from imagery.detection.overlaps import separate
from imagery.detection.roofs import Roofs
from imagery.detection.stitching import Piece, in_groups, stitch
from imagery.detection.tracing import trace
from imagery.detection.windows import WINDOWS_AT_ONCE, Tiling, Window
from imagery.rasters.antimeridian import wrapped
from imagery.rasters.grid import Box, Grid
from imagery.rasters.mosaic import Mosaic

MIN_AREA_M2 = 6
AREA_FRINGE_M = 250
"""Searched around a drawn area, so that a building on its edge is found whole."""
EDGE_DEGREES = 0.005
"""An edge no longer than this stays straight when it is projected."""
NEIGHBOUR_M = 2
NOTHING_FOUND = "Found no buildings. If there are some, check the imagery's bands and CRS."


@dataclass(frozen=True)
class Detections:
    outlines: Geometries
    confidences: Floats

    def __len__(self) -> int:
        return len(self.outlines)

    def __getitem__(self, keep: Mask) -> Self:
        return type(self)(self.outlines[keep], self.confidences[keep])

    @classmethod
    def together(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([np.empty(0, object), *(part.outlines for part in parts)]),
            np.concatenate([np.empty(0), *(part.confidences for part in parts)]),
        )


def ground_of(mosaic: Mosaic, area: shapely.Geometry | None) -> shapely.Geometry:
    """The imagery's ground within an area in WGS 84, or all of it, in the mosaic's metric CRS."""
    ground = mosaic.footprint(mosaic.metric_crs)
    if area is not None:
        # Cut in degrees first: a far-off area has no finite place in a local projection.
        area = wrapped(shapely.make_valid(area), WGS84.srs)
        near = area.intersection(mosaic.footprint(WGS84).buffer(EDGE_DEGREES))
        near = np.array([near.segmentize(EDGE_DEGREES)])
        ground = ground.intersection(reproject(near, WGS84, mosaic.metric_crs)[0].buffer(0))
    if not ground.area:
        raise EavesError("The area lies outside the imagery. Choose one that overlaps it.")
    return ground


class Survey:
    """A detector's search of a mosaic, or of an `area` of it in WGS 84.

    Any process may `search` any of the `windows`. What it returns is the same however they were
    shared out, and comes in the mosaic's own CRS.
    """

    def __init__(
        self,
        mosaic: Mosaic,
        detector: Detector,
        area: shapely.Geometry | None = None,
        *,
        regular: bool = True,
    ) -> None:
        self.mosaic, self.detector, self.regular = mosaic, detector, regular
        self.tiling = Tiling(detector.metres_per_pixel, detector.window_pixels)
        self.wanted, self.is_partial = ground_of(mosaic, area), area is not None
        self.square_km = self.wanted.area / 1e6
        searched = ground_of(mosaic, None)
        if self.is_partial:
            searched = searched.intersection(self.wanted.buffer(AREA_FRINGE_M))
        self.ground = self.tiling.in_pixels(searched)
        self.windows = self.tiling.covering(self.ground)

    def estimate_seconds(self) -> float:
        """Time the window in the middle of the ground, and scale that up."""
        window = self.tiling.covering(self.ground.point_on_surface())[0]
        start = time.perf_counter()
        self._look(window)
        seconds = time.perf_counter() - start
        left, top, right, bottom = self.tiling.view(window, self.ground)
        pixels = self.ground.area * (self.tiling.window_pixels / self.tiling.step) ** 2
        return seconds * max(1, pixels / ((right - left) * (bottom - top)) / WINDOWS_AT_ONCE)

    def run(self, progress: Progress = silent) -> Detections:
        whole, pieces = self.search(self.windows, progress)
        return Detections.together([whole, self.join(pieces)])

    def search(
        self, windows: Sequence[Window], progress: Progress = silent
    ) -> tuple[Detections, list[dict[str, Any]]]:
        """The buildings that lie within one window each, and the pieces of the rest, as JSON."""
        found, pieces = [], []
        pool = ThreadPoolExecutor(WINDOWS_AT_ONCE)
        try:
            for done, (whole, cut) in enumerate(pool.map(self._look, windows), 1):
                found.append(whole)
                pieces += [piece.as_json() for piece in cut]
                progress(done / len(windows), "Detecting buildings")
        finally:
            pool.shutdown(cancel_futures=True)
        return self._delivered(Detections.together(found)), pieces

    def join(self, pieces: Sequence[dict[str, Any]]) -> Detections:
        """The buildings that cross seams, from the pieces of all windows."""
        found = []
        for parts in in_groups(pieces):
            neighbours = shapely.get_parts([part.neighbours for part in parts])
            found.append(self._finished(Detections(*stitch(parts)), neighbours))
        return self._delivered(Detections.together(found))

    def _look(self, window: Window) -> tuple[Detections, list[Piece]]:
        seen = self._traced(window)
        core = self.tiling.core(window)
        square = shapely.box(*core)
        inside = shapely.contains_properly(square, shapely.envelope(seen.outlines))
        whole, cut = self._finished(seen[inside]), seen[~inside]
        cut = cut[shapely.relate_pattern(square, cut.outlines, "T********")]  # interiors meet
        beside = shapely.STRtree(whole.outlines)
        return whole, [
            Piece(
                outline, core, float(confidence), shapely.MultiPolygon(list(whole.outlines[near]))
            )
            for outline, confidence in zip(cut.outlines, cut.confidences, strict=True)
            for near in [beside.query(self.tiling.in_metres(outline), "dwithin", NEIGHBOUR_M)]
        ]

    def roofs_in(self, window: Window) -> tuple[Box, Roofs | None, Mask]:
        """The pixels looked at, their roofs unless they show nothing, and which are imagery."""
        view = left, top, right, bottom = self.tiling.view(window, self.ground)
        corner = self.tiling.to_metres @ Affine.translation(left, top)
        grid = Grid(self.mosaic.metric_crs, corner, right - left, bottom - top)
        pixels, valid = self.mosaic.read(grid, self.detector.bands)
        if not valid.any():
            return view, None, valid
        blank = ~valid
        pixels[blank] = BLANK
        roofs = self.detector.find(pixels)
        roofs.labels[blank] = GROUND
        return view, roofs, valid

    def _traced(self, window: Window) -> Detections:
        """All that the detector sees in a window, in pixels."""
        (left, top, *_), roofs, _ = self.roofs_in(window)
        if not roofs:
            return Detections.together([])
        traced = trace(roofs.labels)
        outlines = np.fromiter(traced.values(), object)
        moved = shapely.transform(outlines, lambda xy: xy + np.array([left, top]))
        return Detections(moved, roofs.confidences[list(traced)])

    def _finished(self, traced: Detections, fixed: Sequence[Any] | Geometries = ()) -> Detections:
        """From pixels to metres, with straight walls, and clear of each other and of `fixed`."""
        found = Detections(self.tiling.in_metres(traced.outlines), traced.confidences)
        found = found[shapely.area(found.outlines) >= MIN_AREA_M2]
        if not self.regular or not len(found):
            return found
        outlines = np.array([*regularise(found.outlines, self.tiling.metres_per_pixel), *fixed])
        ranks = np.concatenate([found.confidences, np.full(len(fixed), np.inf)])
        found = Detections(separate(outlines, ranks)[: len(found)], found.confidences)
        return found[shapely.area(found.outlines) >= MIN_AREA_M2]

    def _delivered(self, found: Detections) -> Detections:
        if self.is_partial:
            found = found[self.wanted.intersects(shapely.point_on_surface(found.outlines))]
        outlines = reproject(found.outlines, self.mosaic.metric_crs, self.mosaic.crs)
        return Detections(outlines, found.confidences.round(3))
