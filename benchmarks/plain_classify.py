"""The baseline: the two papers, a building at a time, as a competent user would write them.

It uses spatial indexes, and runs the networks in batches. Their weights are untrained, which
costs the same. It works on a random sample of the buildings, and prints how many seconds the rest
would add.
"""

import sys
import time
from collections import defaultdict
from itertools import combinations

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
import torch
from scipy.spatial.distance import cdist
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import TAGConv, global_mean_pool

from buildings.use.deepfm_training import BinnedDeepFM
from buildings.use.tags import POI_CATEGORIES

UNIT_M, NEIGHBOUR_M = 200, 70
LAND_USES = ["retail", "residential", "industrial", "forest", "farmyard", "commercial"]
LAYERS, WIDTH, BATCH = 8, 256, 256


def read(extract: str) -> list[gpd.GeoDataFrame]:
    layers = [
        gpd.read_file(extract, layer=layer, on_invalid="ignore").dropna(subset="geometry")
        for layer in ("points", "lines", "multipolygons")
    ]
    crs = layers[0].estimate_utm_crs()
    return [layer.to_crs(crs) for layer in layers]


def tag(features: gpd.GeoDataFrame, key: str) -> pd.Series:
    return (
        features[key]
        if key in features
        else features.other_tags.str.extract(f'"{key}"=>"(.*?)"')[0]
    )


def points_of_interest(*layers: gpd.GeoDataFrame) -> gpd.GeoDataFrame:
    found = []
    for layer in layers:
        category = pd.Series(-1, layer.index)
        for number, kind in enumerate(POI_CATEGORIES.values()):
            for key, wanted in kind.items():
                values = tag(layer, key)
                fits = values.notna() if wanted == "*" else values.isin(wanted.split())
                category[fits & (category < 0)] = number
        found.append(
            gpd.GeoDataFrame({"category": category}, geometry=layer.centroid)[category >= 0]
        )
    return pd.concat(found, ignore_index=True)


def turns(vectors: np.ndarray) -> np.ndarray:
    angles = np.arctan2(vectors[:, 1], vectors[:, 0])
    return ((angles - np.roll(angles, 1) + np.pi) % (2 * np.pi) - np.pi) / (2 * np.pi)


def graph(outline: shapely.Polygon) -> Data:
    ring = np.array(outline.exterior.coords) - outline.centroid.coords[0]
    start, end = ring[:-1], ring[1:]
    middle = (start + end) / 2
    sizes = [np.linalg.norm(vectors, axis=1) for vectors in (end - start, middle, start, end)]
    sizes.append(abs(start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]))
    features = [turns(end - start), turns(middle), *(size / size.sum() for size in sizes)]
    sides = np.arange(len(start))
    links = np.array([np.r_[sides, np.roll(sides, 1)], np.r_[np.roll(sides, 1), sides]])
    return Data(torch.tensor(np.column_stack(features), dtype=torch.float32), torch.tensor(links))


def indicators(outline: shapely.Polygon) -> list[float]:
    sides = np.diff(outline.exterior.coords, axis=0)
    lengths = np.linalg.norm(sides, axis=1)
    box = outline.minimum_rotated_rectangle
    short, long = sorted(np.diff(box.exterior.coords, axis=0)[:2], key=lambda side: np.hypot(*side))
    return [
        *(outline.length, outline.area, outline.area / box.area),
        *(lengths.mean(), lengths.max(), lengths.min(), lengths.max() / lengths.mean()),
        4 * np.pi * outline.area / outline.length**2,
        outline.area / outline.convex_hull.area,
        np.hypot(*short) / np.hypot(*long),
        np.mean(abs(abs(turns(sides)) - 0.25) < 0.03),
        np.arctan2(*long) % np.pi,
        len(lengths) / outline.length,
    ]


def colocation(
    outline: shapely.Polygon, pois: shapely.STRtree, categories: np.ndarray
) -> list[float]:
    near = pois.query(outline, predicate="dwithin", distance=UNIT_M)
    places = shapely.get_coordinates(pois.geometries[near])
    close = cdist(places, places) <= NEIGHBOUR_M
    members = defaultdict(list)
    for index, category in enumerate(categories[near]):
        members[category].append(index)
    sums = []
    for triple in combinations(range(len(POI_CATEGORIES)), 3):
        first, second, third = groups = [members[category] for category in triple]
        instances = [
            (i, j, k)
            for i in first
            for j in second
            if close[i, j]
            for k in third
            if close[i, k] and close[j, k]
        ]
        taking_part = zip(*instances, strict=True)
        sums.append(
            sum(len(set(some)) / len(all_) for some, all_ in zip(taking_part, groups, strict=False))
        )
    return sums


def shapes(graphs: list[Data]) -> list[str]:
    filters = [TAGConv(WIDTH if depth else 7, WIDTH, K=2) for depth in range(LAYERS)]
    head, letters = torch.nn.Linear(WIDTH, 10), []
    for batch in DataLoader(graphs, BATCH):
        signal = batch.x
        for layer in filters:
            signal = layer(signal, batch.edge_index).relu()
        letters += ["EFHILOTUYZ"[i] for i in head(global_mean_pool(signal, batch.batch)).argmax(1)]
    return letters


@torch.no_grad()
def main(extract: str, output: str, sample_size: int) -> None:
    points, lines, areas = read(extract)
    buildings = areas[areas.building.notna() & areas.is_valid]
    pois = points_of_interest(points, areas)
    land = areas[areas.landuse.isin(LAND_USES)]
    landmarks = [
        lines[lines.highway == "residential"],
        areas[areas.leisure == "park"],
        areas[areas.amenity == "school"],
        areas[areas.leisure.isin(["pitch", "sports_centre", "stadium"])],
    ]
    poi_tree, land_tree, *trees = (
        shapely.STRtree(each.geometry) for each in (pois, land, *landmarks)
    )
    categories, land_uses = pois.category.to_numpy(), land.landuse.to_numpy()
    sample = buildings.sample(min(sample_size, len(buildings)), random_state=0)

    start = time.perf_counter()
    graphs, rows = [], []
    for geometry in sample.geometry:
        outline = max(geometry.geoms, key=lambda part: part.area)
        under = set(land_uses[land_tree.query(outline, predicate="intersects")])
        nearest = [tree.query_nearest(outline, return_distance=True)[1] for tree in trees]
        distances = [found[0] if len(found) else np.nan for found in nearest]
        uses = [use in under for use in LAND_USES]
        rows.append(
            [*indicators(outline), *distances, *uses, *colocation(outline, poi_tree, categories)]
        )
        graphs.append(graph(outline))
    sample["shape"] = shapes(graphs)
    seconds = time.perf_counter() - start

    values = np.array(rows, dtype=np.float32)
    sample["p_residential"] = BinnedDeepFM(values).eval()(torch.tensor(values)).sigmoid()
    buildings.join(sample[["shape", "p_residential"]]).to_file(output)
    print(seconds * (len(buildings) / len(sample) - 1))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
