"""What the roads, land use and points of interest around a building say about it.

Where a layer has nothing within reach of a building, its features are NaN and not zero: the
layer may simply not cover the place.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from scipy.spatial import KDTree

from buildings.context import Context
from buildings.use import tags
from buildings.use.colocation import TRIPLE_NAMES, colocation
from core.arrays import Floats, Geometries, Integers, Mask
from core.polygons import centres_of

REACH_M = 1000.0
# Lines are searched by points this far apart, so a distance is too long by half of it at most.
SEARCH_STEP_M = 15.0
# An area is ground, not the building itself or its shop, if it is this many times larger.
GROUND_OVER_BUILDING_AREA = 1.5
NEAREST_BUSINESSES = 5


@dataclass(frozen=True)
class Surroundings:
    outlines: Geometries
    centres: Floats
    geometry: Geometries
    """The context's."""
    tagged: tags.Tags
    dimension: Integers

    @classmethod
    def of(cls, outlines: Geometries, centres: Floats, context: Context) -> Self:
        dimension = shapely.get_dimensions(context.geometry)
        return cls(outlines, centres, context.geometry, tags.Tags(context), dimension)

    def roads(self) -> dict[str, Floats]:
        """Metres from the building's centre to the nearest road of each class."""
        columns = {
            f"distance_to_{name}": distance_to(self._select(kind, dimension=1), self.centres)
            for name, kind in tags.ROADS.items()
        }
        if np.isnan(columns["distance_to_residential"]).all():
            # A map of the main roads alone would make every house seem far from a street.
            columns = {name: np.full(len(self.centres), np.nan) for name in columns}
        streets = [columns[f"distance_to_{name}"] for name in ("residential", "main", "minor")]
        return columns | {"distance_to_street": np.fmin.reduce(streets)}

    def land(self) -> dict[str, Floats]:
        """Whether the centre is in each land use and kind of ground, and metres to the AOIs."""
        tree = shapely.STRtree(shapely.points(self.centres))
        least_m2 = GROUND_OVER_BUILDING_AREA * shapely.area(self.outlines)

        def area_around(kind: tags.Kind, least_m2: Floats | None = None) -> Floats:
            areas = self._select(kind, dimension=2)
            area, building = tree.query(areas, predicate="contains")
            size = shapely.area(areas)[area]
            if least_m2 is not None:
                size[size < least_m2[building]] = np.nan
            smallest = np.full(len(self.centres), np.nan)
            np.fmin.at(smallest, building, size)
            return smallest

        zones = {name: area_around(kind) for name, kind in tags.LAND_USES.items()}
        grounds = {name: area_around(kind, least_m2) for name, kind in tags.GROUNDS.items()}
        inside = {f"inside_{name}": size > 0 for name, size in (zones | grounds).items()}
        corners = shapely.get_coordinates(self._select({"landuse": "*"}, dimension=2))
        mapped = np.any(list(inside.values()), axis=0)
        mapped[~mapped] = ~np.isnan(_nearest(corners, self.centres[~mapped]))
        columns = {name: np.where(mapped, flag, np.nan) for name, flag in inside.items()}
        columns["area_of_residential_zone"] = zones["residential"]
        columns["area_of_institution"] = grounds["institution"]
        for name, kind in (tags.AREAS_OF_INTEREST | {"car_park": tags.CAR_PARKS}).items():
            distance = distance_to(self.geometry[self.tagged.are(kind)], self.centres)
            columns[f"distance_to_{name}"] = np.where(area_around(kind) > 0, 0, distance)
        return columns

    def pois(self) -> dict[str, Floats]:
        """POIs inside the footprint, metres to the nearest ones, and their co-location."""
        category = self.tagged.first_of(tags.POI_CATEGORIES)
        rows = np.flatnonzero(category >= 0)
        # A pharmacy that is tagged both as an amenity and as health care is one POI.
        points, once = np.unique(centres_of(self.geometry[rows]), axis=0, return_index=True)
        categories = category[rows[once]]
        business = points[categories == list(tags.POI_CATEGORIES).index("business")]
        columns = {
            "distance_to_any": _nearest(points, self.centres),
            "distance_to_business": _nearest(business, self.centres),
            "distance_to_fifth_business": _nearest(business, self.centres, NEAREST_BUSINESSES),
        }
        counts = self._occupants(category >= 0)
        sums = colocation(self.outlines, points, categories)
        counts |= {f"colocation_{name}": sums[:, at] for at, name in enumerate(TRIPLE_NAMES)}
        mapped = ~np.isnan(columns["distance_to_any"]) | (counts["any_inside"] > 0)
        return columns | {name: np.where(mapped, n, np.nan) for name, n in counts.items()}

    def _occupants(self, is_poi: Mask) -> dict[str, Floats]:
        kinds = {name: self.tagged.are(kind) for name, kind in tags.OCCUPANTS.items()}
        for name in ("transport", "industry", "education", "public", "business"):
            kinds[name] = self.tagged.are(tags.POI_CATEGORIES[name])
        kinds["any"] = is_poi | np.any(list(kinds.values()), axis=0)
        rows = np.flatnonzero(kinds["any"] & (self.dimension != 1))
        places = shapely.point_on_surface(self.geometry[rows])
        place, building = shapely.STRtree(self.outlines).query(places, predicate="intersects")
        row, area = rows[place], shapely.area(self.outlines[building])
        fits = shapely.area(self.geometry[row]) < GROUND_OVER_BUILDING_AREA * area
        count = len(self.outlines)
        columns = {
            f"{name}_inside": np.bincount(building, fits & is_kind[row], count)
            for name, is_kind in kinds.items()
        }
        # A shop may have flats above it; an area that takes the whole footprint seldom has.
        whole = fits & (self.dimension[row] == 2)
        return columns | {"areas_inside": np.bincount(building, whole, count)}

    def _select(self, kind: tags.Kind, dimension: int) -> Geometries:
        return self.geometry[self.tagged.are(kind) & (self.dimension == dimension)]


def distance_to(geometries: Geometries, points: Floats) -> Floats:
    """Metres from each point to the nearest point, line or edge of an area. NaN if out of reach."""
    edges = np.where(
        shapely.get_dimensions(geometries) == 2, shapely.boundary(geometries), geometries
    )
    parts = shapely.segmentize(shapely.get_parts(edges), SEARCH_STEP_M)
    vertices, part = shapely.get_coordinates(parts, return_index=True)
    distance, nearest = KDTree(
        vertices, leafsize=32, compact_nodes=False, balanced_tree=False
    ).query(points, distance_upper_bound=REACH_M)
    found = np.isfinite(distance)
    nearest = nearest[found]
    offset = points[found] - vertices[nearest]
    # The nearest place is seldom a vertex: try the segments on either side of it.
    for other in (np.maximum(nearest - 1, 0), np.minimum(nearest + 1, len(part) - 1)):
        segment = (vertices[other] - vertices[nearest]) * (part[other] == part[nearest])[:, None]
        squared = np.maximum(np.einsum("ij,ij->i", segment, segment), np.finfo(float).tiny)
        along = np.clip(np.einsum("ij,ij->i", offset, segment), 0, squared) / squared
        to_segment = np.hypot(*(offset - along[:, None] * segment).T)
        distance[found] = np.minimum(distance[found], to_segment)
    return np.where(found, distance, np.nan)


def _nearest(targets: Floats, points: Floats, rank: int = 1) -> Floats:
    distance = KDTree(targets).query(points, k=[rank], distance_upper_bound=REACH_M)[0][:, 0]
    return np.where(np.isfinite(distance), distance, np.nan)
