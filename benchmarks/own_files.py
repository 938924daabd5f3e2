"""What a city's own files are worth. Run it with `python -m benchmarks.own_files`.

Each test extract's POIs, roads and land use are written to ordinary files in FOLDER, and read back
as any user's would be. Trees trained on the other extracts are scored with them, by macro-F1.
"""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyogrio
import shapely

from buildings.context import POI_KEYS, Context
from buildings.footprints import Footprints, ReadOptions
from buildings.formats.read import read_features, read_footprints
from buildings.records import Columns, read_records
from buildings.scenes import scenes
from buildings.surroundings.files import Categorised
from buildings.surroundings.kinds import LAND_USE, POIS, ROADS, Kind
from buildings.surroundings.meanings import Meanings
from buildings.use.features import Features, measure
from buildings.use.fitting import fit_trees
from core.scores import macro_f1
from eaves.terminal import print_table

GROUNDS = ("park", "school", "college", "university", "hospital")


def write_points(path: Path, rows: Context) -> Path:
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(rows.geometry)).T
    # As a register of businesses would: "bakery shop", but "school".
    kind = np.where(np.isin(rows.key, ["shop", "office", "craft"]), " " + rows.key, "")
    table = {"name": rows.name, "type": rows.value + kind, "lon": lon, "lat": lat}
    pyarrow.csv.write_csv(pa.table(table), path)
    return path


def write_shapes(path: Path, rows: Context) -> Path:
    table = pa.table({"name": rows.name, "type": rows.value, "geom": shapely.to_wkb(rows.geometry)})
    pyogrio.write_arrow(table, path, geometry_name="geom", geometry_type="Unknown", crs="EPSG:4326")
    return path


def read_back(path: Path, kind: Kind) -> Context:
    features = read_features(path, ReadOptions(), kind.wanted)
    return Categorised.of(features, kind, Meanings(), path.name).context()


def contexts(extract: Context, folder: Path) -> dict[str, Context]:
    folder.mkdir(parents=True, exist_ok=True)
    dimensions = shapely.get_dimensions(extract.geometry)
    places = extract[np.isin(extract.key, POI_KEYS)]
    lines = extract[(extract.key == "highway") & (dimensions == 1)]
    areas = extract[
        ((extract.key == "landuse") | np.isin(extract.value, GROUNDS)) & (dimensions == 2)
    ]
    pois = read_back(write_points(folder / "pois.csv", places), POIS)
    roads = read_back(write_shapes(folder / "roads.gpkg", lines), ROADS)
    land = read_back(write_shapes(folder / "land_use.gpkg", areas), LAND_USE)
    return {
        "no context": Context(),
        "schools only": pois[pois.value == "school"],
        "shops only": pois[pois.key == "shop"],
        "main roads only": roads[roads.value == "primary"],
        "industrial land only": land[land.value == "industrial"],
        "POIs": pois,
        "roads": roads,
        "land use": land,
        "all three files": Context.joined([pois, roads, land]),
        "the extract": extract,
        "the extract and the files": Context.joined([extract, pois, roads, land]),
    }


def measured(city: Footprints, context: Context) -> Features:
    _, scene = next(scenes(city.outlines, read_records(city, Columns()), context))
    return measure(scene)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--train", type=Path, nargs="+", required=True)
    parser.add_argument("--test", type=Path, nargs="+", required=True)
    args = parser.parse_args()
    trees = fit_trees([measured(city, city.context) for city in map(read_footprints, args.train)])
    scores: dict[str, list[float]] = {}
    names = [path.name.partition(".")[0] for path in args.test]
    for name, city in zip(names, map(read_footprints, args.test), strict=True):
        for title, context in contexts(city.context, args.folder / name).items():
            features = measured(city, context)
            known = ~np.isnan(features.residential)
            score = macro_f1(features.residential[known] == 1, trees.log_odds(features)[known] >= 0)
            scores.setdefault(title, []).append(score)
    rows: list[list[str | float]] = [
        [title, *each, float(np.mean(each))] for title, each in scores.items()
    ]
    print_table(["context", *names, "mean"], rows)


if __name__ == "__main__":
    main()
