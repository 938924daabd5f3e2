"""Score shape models on the test split of a labelled file, beside the baselines.

The file holds polygons in a planar system, with the columns `shape` (a letter, or `other`) and
`split` (`train` or `test`). An optional `train_twin` marks test rows that repeat a training row.

--experiment repeats the paper's experiments on the file instead. Each trains some small networks.
"""

from argparse import ArgumentParser, Namespace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from buildings.shape.evaluation import Labelled, score, score_commonest
from buildings.shape.model import SHAPES, ShapeModel
from buildings.shape.recipes import EXPERIMENTS
from core.crs import parse_crs
from core.errors import EavesError, train_extra
from eaves.terminal import print_table, say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shapes", type=Path, metavar="SHAPES.gpkg")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--model", type=Path, action="append", metavar="DIR", help="default: the shipped model"
    )
    choice.add_argument(
        "--experiment",
        choices=EXPERIMENTS,
        action="append",
        help="give several, and they share the networks that they have in common",
    )


def run(args: Namespace) -> None:
    train, test = read_splits(args.shapes)
    if args.experiment:
        _experiment(args.experiment, train, test)
        return
    columns, recorded = {}, {}
    for folder in args.model or [None]:
        model = ShapeModel.load(folder)
        say(f"Scoring {model.card.version}")
        columns[str(folder or "shipped")] = score(model, test)
        if baseline := model.card.scores.get("baseline"):
            recorded[f"{baseline['method']} (from the card)"] = baseline["scores"]
    columns |= recorded | {"commonest letter": score_commonest(train, test)}

    for section, trials in next(iter(columns.values())).items():
        shown = {name: scores[section] for name, scores in columns.items() if section in scores}
        rows = [
            [trial, measure, *(each.get(trial, {}).get(measure, "") for each in shown.values())]
            for trial, measures in trials.items()
            for measure in measures
        ]
        print_table([section.capitalize(), "Measure", *shown], rows)
        print()


def _experiment(names: list[str], train: Labelled, test: Labelled) -> None:
    with train_extra():
        from buildings.shape.experiments import score_variant
    scores_of = cache(partial(score_variant, train, test))
    for name in names:
        rows: list[list[str | float]] = []
        for label, variant in EXPERIMENTS[name].items():
            scores = scores_of(variant)
            say(f"Scored {label}: accuracy {scores['accuracy']:.3f}")
            rows.append([label, *scores.values()])
        print_table([name, *scores], rows)
        print(flush=True)


def read_splits(path: Path) -> tuple[Labelled, Labelled]:
    """Read a labelled file's training and test rows."""
    try:
        meta, _, geometry, values = pyogrio.raw.read(path, force_2d=True)
    except (DataSourceError, DataLayerError) as error:
        raise EavesError(f"Cannot read {path}. Give a GeoPackage of labelled shapes.") from error
    columns = dict(zip(meta["fields"], values, strict=True))
    if geometry is None or not {"shape", "split"} <= set(columns):
        raise EavesError(f"{path} needs polygons with the columns `shape` and `split`.")
    if unknown := set(columns["shape"]) - set(SHAPES):
        raise EavesError(f"{unknown.pop()!r} in {path} is no shape. Use: {', '.join(SHAPES)}.")
    if meta["crs"] and parse_crs(meta["crs"]).is_geographic:
        raise EavesError(f"{path} is in degrees, which distort shapes. Save it in a projected CRS.")
    outlines, rows = shapely.get_parts(shapely.from_wkb(geometry), return_index=True)
    if not np.array_equal(rows, range(len(geometry))) or not shapely.area(outlines).all():
        raise EavesError(f"Each row of {path} must be one polygon. Split or remove the others.")
    has_twin = columns.get("train_twin", np.zeros(len(outlines))) == 1
    labelled = Labelled(outlines, columns["shape"], has_twin)
    train, test = (columns["split"] == name for name in ("train", "test"))
    if train.sum() < 2 or test.sum() < 2:
        raise EavesError(f"Set `split` in {path} to `train` on some rows and `test` on others.")
    return labelled[train], labelled[test]
