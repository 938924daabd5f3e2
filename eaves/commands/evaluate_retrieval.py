"""Score retrieval on a folder of labelled models, beside the paper's method and its baselines.

The folder's labels.csv has the columns `file`, `top` and `side`. Every query is turned about the
vertical by a random angle. For the class scores, a query's own original is left out.
"""

import csv
import hashlib
import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from core.errors import EavesError
from eaves.commands.describe import add_shared_flags
from eaves.terminal import print_table, say
from retrieval.descriptors.evaluation import COPIES, RECALLS, Scores, score, try_model
from retrieval.descriptors.files import each_model
from retrieval.descriptors.topology import CLASSES

CAVEAT = (
    "Labels that a pixel rule proposed, as the reference set's were, favour a method that counts "
    "holes and parts, as Eaves does."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("library", type=Path, metavar="DIR")
    parser.add_argument("--seed", type=int, default=0, help="of the angles and the damage")
    parser.add_argument(
        "--held-out",
        action="store_true",
        help="ask only with the two thirds of the reference set that no setting was chosen on",
    )
    add_shared_flags(parser)


def run(args: Namespace) -> None:
    labels = _read_labels(args.library / "labels.csv")
    say(f"Describing {len(labels):,} models, and {len(COPIES)} copies of each")
    models = list(each_model(list(labels), partial(try_model, seed=abs(args.seed)), say, args.up))
    truth = [labels[model.path] for model in models]
    queries = np.array([not args.held_out or _is_held_out(model.path) for model in models])
    scores = score([model.result for model in models], truth, queries)
    if args.json:
        print(json.dumps({method: asdict(each) for method, each in scores.items()}, indent=2))
    else:
        _print_tables(scores, queries.sum())
    say(CAVEAT)


def _read_labels(path: Path) -> dict[Path, tuple[str, str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file, restval=""))
        labels = {path.parent / row["file"]: (row["top"], row["side"]) for row in rows}
    except OSError as error:
        raise EavesError(
            f"Cannot read {path}: {error.strerror}. It gives each model's `file`, `top` and `side`."
        ) from error
    except (UnicodeError, csv.Error, KeyError) as error:
        raise EavesError(
            f"Cannot read {path}. It must be UTF-8, with commas between `file`, `top` and `side`."
        ) from error
    for model, classes in labels.items():
        if not model.is_file():
            raise EavesError(f"{path} names {model}, which is no file.")
        if not set(classes) <= set(CLASSES):
            raise EavesError(f"Give {model.name} classes from these: {', '.join(CLASSES)}.")
    return labels


def _is_held_out(path: Path) -> bool:
    return int(hashlib.sha256(path.name.encode()).hexdigest(), 16) % 3 > 0


def _print_tables(scores: dict[str, Scores], queries: int) -> None:
    print_table(
        [f"{queries:,} queries", "NN", "mAP", "Both classes right"],
        [
            [method, each.nearest_neighbour, each.mean_average_precision, each.class_accuracy]
            for method, each in scores.items()
        ],
    )
    print()
    print_table(
        ["A copy finds its original first", *map(str.capitalize, scores["Chance"].finds_original)],
        [[method, *each.finds_original.values()] for method, each in scores.items()],
    )
    print()
    print_table(
        ["Precision at recall", *map(str, RECALLS)],
        [[method, *each.precisions] for method, each in scores.items()],
    )
