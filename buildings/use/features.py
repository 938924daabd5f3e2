"""Gathers every feature of a scene. None of them reads a recorded use.

A feature's name is its layer and what it measures, such as `land.inside_industrial`.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Self

import numpy as np
import shapely

from buildings.clues import Clues
from buildings.use import tags
from buildings.use.attachment import attachment, group_mean
from buildings.use.blocks import BLOCK_WIDTH_M, grid_cells
from buildings.use.colocation import TRIPLE_NAMES
from buildings.use.indicators import INDICATORS, shape_indicators
from buildings.use.neighbours import NEIGHBOUR_COUNTS, Neighbours, compare_with_neighbours, layout
from buildings.use.scene import Scene
from buildings.use.surroundings import Surroundings
from buildings.use.walls import Walls
from core.arrays import Floats, Geometries, Integers, Mask
from core.errors import EavesError
from core.polygons import centres_of

CONTEXT_LAYERS = ("roads", "land", "pois")
OPTIONAL_LAYERS = (*CONTEXT_LAYERS, "record", "light")
PAPER_FEATURES = (
    *(f"shape.{name}" for name in INDICATORS),
    "roads.distance_to_residential",
    *(f"land.distance_to_{name}" for name in tags.AREAS_OF_INTEREST),
    *(f"land.inside_{name}" for name in tags.LAND_USES),
    "light.class",
    *(f"pois.colocation_{name}" for name in TRIPLE_NAMES),
)

POOLED = ("corners", "rectangularity", "shared_wall_share", "size_over_8", "gap_to_nearest")
DISTRICT = ("size_of_32", "spacing_of_32", "cover_of_32", "touching_of_8", "twins_of_neighbours")
RANKED = {
    "shape": ("width", "thickness", "elongation", "corners"),
    "neighbours": ("spacing_of_8", "spacing_of_32", "size_of_32"),
    "attachment": ("block_area",),
    "roads": ("distance_to_residential", "distance_to_street"),
    "pois": ("distance_to_any",),
}

LIGHT_CLASS_EDGES_SD = (-2, -1, 0, 1, 2)
# In OpenStreetMap a name marks a building as special. Where most have one, it says nothing.
MAX_NAMED_SHARE = 0.5
COPY_WITHIN_M = 0.01
# Fewer may be one estate or one street, whose usual size is not that of a house.
MIN_CITY_BUILDINGS = 300

type Columns = dict[str, Floats]


@dataclass(frozen=True)
class Features:
    """One row for each distinct outline: a copy would pass for a neighbour, and leak its use."""

    names: list[str]
    values: Floats
    """NaN where a layer is missing."""
    residential: Floats
    """The known use, as in the scene. It is not among the values."""
    corrected: Mask
    use_type: Integers
    """The known type, as in the scene."""
    clues: Clues
    """Apart from the values, since they mean nothing in another city."""
    blocks: Integers
    ground_folds: Integers
    neighbours: Neighbours
    rows: Integers
    """The row of each of the scene's buildings."""

    def select(self, names: Sequence[str], rows: Integers | slice = slice(None)) -> Floats:
        if unknown := set(names) - set(self.names):
            raise EavesError(
                f"The use model needs {min(unknown)}, which this version of Eaves does not "
                "measure. Train it again with `eaves train use`."
            )
        return self.values[rows].take([self.names.index(name) for name in names], axis=1)

    def column(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]

    def without(self, layers: Sequence[str]) -> Self:
        """The features as they would be if these layers were missing."""
        return replace(self, values=np.where(in_layers(self.names, layers), np.nan, self.values))

    def has(self, layers: Sequence[str]) -> Mask:
        """Which rows have anything from these layers."""
        return ~np.isnan(self.values[:, in_layers(self.names, layers)]).all(axis=1)


def in_layers(names: Sequence[str], layers: Sequence[str]) -> Mask:
    return np.array([name.partition(".")[0] in layers for name in names])


def fits(name: str, patterns: str) -> bool:
    """Whether a feature's name fits one of these patterns, in which `*` is any text."""
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())


def measure(scene: Scene) -> Features:
    centres = centres_of(scene.outlines)
    distinct, rows = _distinct(scene.outlines, centres)
    outlines, centres = scene.outlines[distinct], centres[distinct]
    around = Surroundings.of(outlines, centres, scene.context)
    # GEOS and the k-d trees release the GIL. More threads would each add to the peak of memory.
    with ThreadPoolExecutor(max_workers=1) as pool:
        land, pois, roads = map(pool.submit, (around.land, around.pois, around.roads))
        shape, attached, joined = _form(outlines)
        near = Neighbours.of(centres, shape["area"], shape["perimeter"])
        layers = {
            "shape": shape,
            "neighbours": compare_with_neighbours(shape, near)
            | layout(centres, shape["orientation"], near),
            "attachment": attached,
            "roads": roads.result(),
            "land": land.result(),
            "pois": pois.result(),
            "record": _record(scene, distinct, near),
            "light": {"class": light_classes(scene.radiance[distinct])},
        }
    _add_neighbours_context(layers, near, joined)
    _add_district(layers, near)
    _add_ranks(layers)
    names = [f"{layer}.{name}" for layer, columns in layers.items() for name in columns]
    # Each is narrowed and let go before they are stacked, which is the peak of memory.
    every = [each.pop(name).astype(np.float32) for each in layers.values() for name in [*each]]
    values = np.stack(every, axis=1)
    if len(outlines) <= max(NEIGHBOUR_COUNTS):
        values[:, in_layers(names, ["neighbours"])] = np.nan
    if len(outlines) < MIN_CITY_BUILDINGS:
        values[:, in_layers(names, ["city"])] = np.nan
    if scene.context.partial:
        # A list of schools says what its schools are, and nothing of the buildings between them.
        unlisted = ~(values[:, names.index("pois.any_inside")] > 0)
        values[np.ix_(unlisted, in_layers(names, ["pois"]))] = np.nan
        no_land = np.isnan(values[:, names.index("land.inside_residential")])
        values[np.ix_(no_land, in_layers(names, ["land"]))] = np.nan
    residential = _agreed_use(scene.residential, rows)
    use_type = np.full(len(outlines), -1)
    np.maximum.at(use_type, rows, np.where(np.isnan(residential[rows]), -1, scene.use_type))
    return Features(
        names=names,
        values=values,
        residential=residential,
        corrected=np.bincount(rows, scene.corrected) > 0,
        use_type=use_type,
        clues=scene.clues[distinct],
        blocks=grid_cells(centres, BLOCK_WIDTH_M),
        ground_folds=scene.ground_folds[distinct],
        neighbours=near,
        rows=rows,
    )


def light_classes(radiance: Floats) -> Floats:
    """Class night light from 0 to 5, with edges at the mean and 1 and 2 standard deviations off."""
    known = radiance[~np.isnan(radiance)]
    if len(np.unique(known)) < 2:
        return np.full(len(radiance), np.nan)
    classes = np.digitize(radiance, known.mean() + known.std() * np.array(LIGHT_CLASS_EDGES_SD))
    return np.where(np.isnan(radiance), np.nan, classes)


def _form(outlines: Geometries) -> tuple[Columns, Columns, Integers]:
    walls = Walls.of(outlines)
    shape = shape_indicators(outlines, walls)
    return shape, *attachment(outlines, walls, shape)


def _distinct(outlines: Geometries, centres: Floats) -> tuple[Integers, Integers]:
    """Sorted by place, so that the order of a file changes nothing."""
    key = np.column_stack([centres, shapely.length(outlines)]) / COPY_WITHIN_M
    _, first, rows = np.unique(key.round(), axis=0, return_index=True, return_inverse=True)
    return first, rows


def _agreed_use(residential: Floats, rows: Integers) -> Floats:
    """The use that the copies of an outline record, or NaN if they differ."""
    yes, no = (np.bincount(rows, residential == use) > 0 for use in (1, 0))
    return np.where(yes == no, np.nan, yes)


def _record(scene: Scene, distinct: Integers, near: Neighbours) -> Columns:
    """Names and addresses count only where some buildings have them and others do not."""
    floors = scene.floors[distinct]
    named, addressed = scene.has_name[distinct], scene.has_address[distinct]
    name = np.where(0 < named.mean() <= MAX_NAMED_SHARE, named, np.nan)
    address = np.where(0 < addressed.mean() < 1, addressed, np.nan)
    return {
        "floors": floors,
        "floors_of_8": near.mean(floors, 8),
        "has_name": name,
        "named_among_8": near.mean(name, 8),
        "has_address": address,
        "address_over_32": address - near.mean(address),
    }


def _add_neighbours_context(layers: dict[str, Columns], near: Neighbours, joined: Integers) -> None:
    neighbours, roads, land, pois = (layers[name] for name in ("neighbours", *CONTEXT_LAYERS))
    street = roads["distance_to_street"]
    neighbours["touching_of_8"] = near.mean(layers["attachment"]["touching"], 8)
    roads["setback_over_8"] = street - near.mean(street, 8)
    roads["setback_over_nearest"] = street - near.values(street, 1)[0]
    roads["front_to_street"] = street - layers["shape"]["length"] / 2
    land["residential_among_32"] = near.mean(land["inside_residential"])
    occupied = np.minimum(pois["any_inside"], 1)
    pois["occupied_among_8"] = near.mean(occupied, 8)
    pois["occupied_among_32"] = near.mean(occupied)
    pois["occupied_in_block"] = group_mean(occupied, joined)


def _add_district(layers: dict[str, Columns], near: Neighbours) -> None:
    """What the look-alike neighbours are like, and the district beyond the nearest 32."""
    shape, neighbours, attached = (layers[name] for name in ("shape", "neighbours", "attachment"))
    every = shape | neighbours | attached
    for name in POOLED:
        neighbours[f"pooled_{name}"] = near.pooled(every[name], own_votes=0.01)
    neighbours["cover_of_32"] = near.mean(shape["area"]) / (1 + near.distance[-1]) ** 2
    farthest = Neighbours(near.index[-8:], near.distance[-8:], near.unlike[-8:])
    for name in DISTRICT:
        neighbours[f"district_{name}"] = farthest.mean(neighbours[name])


def _add_ranks(layers: dict[str, Columns]) -> None:
    """Most of a city's buildings are homes, whatever homes are like there."""
    area = layers["shape"]["area"]
    city = layers["city"] = {"size_rank": _rank(area), "area_over_median": area / np.median(area)}
    for layer, names in RANKED.items():
        ranks = layers[layer] if layer in CONTEXT_LAYERS else city
        ranks |= {f"{name}_rank": _rank(layers[layer][name]) for name in names}


def _rank(values: Floats) -> Floats:
    """The share of buildings with a lower value. Single precision, so that equal ones tie."""
    _, which, counts = np.unique(values.astype(np.float32), return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (np.cumsum(counts) - counts)[which] / len(values))
