"""The two sides of a comparison, and the ground that was seen by both."""

from dataclasses import dataclass

import numpy as np
import shapely
from pyproj import CRS

from core.arrays import Floats, Geometries
from core.crs import WGS84, metric_zones, reproject
from core.errors import EavesError
from core.polygons import centres_of
from imagery.changes.regions import valid
from imagery.detection.detector import Detector
from imagery.detection.survey import EDGE_DEGREES, ground_of
from imagery.rasters.mosaic import Mosaic

FRINGE_M = 10.0
# With no imagery to go by, footprints far from any roof may be demolished or merely not flown.
# If they are under this share, the roofs are taken to cover the register.
BEYOND_FLIGHT_FROM_SHARE = 0.05
FAR_FROM_ROOFS_M = 200.0
NEAR_DEGREES = 5.0


@dataclass(frozen=True)
class Side:
    """A register, or a run of a detector with as much as is known of it. All is in WGS 84."""

    outlines: Geometries
    confidences: Floats | None = None
    mosaic: Mosaic | None = None
    detector: Detector | None = None
    area: shapely.Geometry | None = None
    """The ground that was searched."""

    def outlines_in(self, crs: CRS) -> Geometries:
        outlines = reproject(self.outlines, WGS84, crs)
        if not np.isfinite(shapely.bounds(outlines)).all():
            raise EavesError("Some buildings lie on the far side of the Earth. Leave those out.")
        return valid(outlines)

    def ground(self, crs: CRS) -> shapely.Geometry | None:
        """None unless its imagery or its area says."""
        if not self.mosaic:
            return None if self.area is None else in_metres(self.area, crs)
        return reproject(
            np.array([ground_of(self.mosaic, self.area)]), self.mosaic.metric_crs, crs
        )[0]


def common_crs(after: Side) -> CRS:
    """A local projection for the ground of the later side, in metres."""
    places = after.outlines
    if not len(places):
        searched = after.mosaic.footprint(WGS84) if after.mosaic else after.area
        if searched is None:
            raise EavesError(
                "There are no detections, so nothing says which ground was searched. "
                "Give the imagery or the area too."
            )
        places = np.array([searched.point_on_surface()])
    (_, crs), *others = metric_zones(places)
    if others:
        raise EavesError("The detections span over 8° of longitude. Compare them in parts.")
    return crs


def in_metres(area: shapely.Geometry, crs: CRS) -> shapely.Geometry:
    """Cut in degrees first: a far-off part has no finite place in a local projection."""
    (origin,) = reproject(np.array([shapely.Point(0, 0)]), crs, WGS84)
    near = shapely.make_valid(area).intersection(origin.buffer(NEAR_DEGREES, cap_style="square"))
    return valid(reproject(np.array([near.segmentize(EDGE_DEGREES)]), WGS84, crs))[0]


def ground_seen(
    before: Side, after: Side, footprints: Geometries, roofs: Geometries, crs: CRS
) -> shapely.Geometry | None:
    """By both sides, whose outlines these are in `crs`. None if that is everywhere."""
    earlier, later = before.ground(crs), after.ground(crs)
    shapely.prepare(later)
    if after.mosaic and len(roofs) and not shapely.intersects(later, roofs).any():
        raise EavesError("No detection lies on this imagery. Give the imagery that they came from.")
    extent = shapely.box(*shapely.total_bounds(roofs)) if later is None else later
    if len(footprints) and not shapely.intersects(extent.envelope, footprints).any():
        raise EavesError("The two layers are not of the same ground. Check the CRS of each.")
    if len(footprints) and len(roofs):
        if later is None:
            later = ground_searched(footprints, roofs)
        if earlier is None and before.confidences is not None:
            earlier = ground_searched(roofs, footprints)
    known = [ground for ground in (earlier, later) if ground is not None]
    return shapely.intersection_all(known) if known else None


def ground_searched(footprints: Geometries, roofs: Geometries) -> shapely.Geometry | None:
    """Judged from the roofs alone. None if they reach as far as the footprints do."""
    below, above = centres_of(footprints), centres_of(roofs)
    cells = np.unique(above // FAR_FROM_ROOFS_M, axis=0) * FAR_FROM_ROOFS_M
    near = shapely.box(*(cells - FAR_FROM_ROOFS_M).T, *(cells + 2 * FAR_FROM_ROOFS_M).T)
    hull = shapely.geometrycollections(roofs).convex_hull.buffer(FRINGE_M)
    ground = shapely.union_all(near) & hull
    shapely.prepare(ground)
    beyond = 1 - shapely.intersects_xy(ground, below).mean()
    return ground if beyond >= BEYOND_FLIGHT_FROM_SHARE else None
