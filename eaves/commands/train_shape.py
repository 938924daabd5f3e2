"""Train a shape model on the training split of a labelled file, and score it on the test split.

`eaves evaluate shape --help` describes the file. Training takes some minutes on one core.
"""

import hashlib
import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path

from buildings.shape.evaluation import score
from buildings.shape.features import FEATURES
from buildings.shape.model import NETWORK_NAME, ShapeModel
from buildings.shape.recipes import RECIPES, Recipe
from core.cards import Card
from core.errors import EavesError, train_extra
from core.outputs import staged
from eaves.commands.evaluate_shape import read_splits
from eaves.terminal import say, show_progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shapes", type=Path, metavar="SHAPES.gpkg")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL_DIR")
    parser.add_argument(
        "--method",
        choices=RECIPES,
        default="robust",
        help="`paper` is the published recipe, with no cleaning and no generated outlines",
    )
    parser.add_argument("--epochs", type=int, help="default: the method's own")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--credit", action="append", default=[], help="whom the card credits for the data"
    )
    parser.add_argument(
        "--baseline", type=Path, metavar="DIR", help="a model whose scores the card also records"
    )


def run(args: Namespace) -> None:
    recipe = _recipe(args)
    train, test = read_splits(args.shapes)
    scores = {}
    if args.baseline:
        baseline = ShapeModel.load(args.baseline)
        scores["baseline"] = {"method": baseline.card.method, "scores": score(baseline, test)}
    with train_extra():
        from buildings.shape.network import to_onnx
        from buildings.shape.training import fit

    with staged(args.output) as folder:
        weights = to_onnx(fit(train.outlines, train.labels, recipe, show_progress))
        (folder / NETWORK_NAME).write_bytes(weights)
        card = Card(
            task="shape",
            method=args.method,
            version=f"shape-{args.method}-{hashlib.sha256(weights).hexdigest()[:8]}",
            data=f"The {len(train.labels):,} training outlines of {args.shapes.name}"
            + (", and generated outlines" if recipe.augments else ""),
            credits=args.credit,
            inputs=list(FEATURES),
            scores={},
            command=_command(args, recipe),
            settings=asdict(recipe),
        )
        card.write(folder)
        replace(card, scores=score(ShapeModel.load(folder), test) | scores).write(folder)
    say(f"Wrote {card.version} to {args.output}")


def _recipe(args: Namespace) -> Recipe:
    recipe = RECIPES[args.method]
    epochs = recipe.epochs if args.epochs is None else args.epochs
    if epochs < 1 or args.seed < 0:
        raise EavesError("Give --epochs of 1 or more, and a --seed of 0 or more.")
    return replace(recipe, epochs=epochs, seed=args.seed)


def _command(args: Namespace, recipe: Recipe) -> str:
    words = ["eaves", "train", "shape", args.shapes, "-o", args.output, "--method", args.method]
    words += ["--epochs", recipe.epochs, "--seed", recipe.seed]
    words += ["--baseline", args.baseline] if args.baseline else []
    words += [word for credit in args.credit for word in ("--credit", credit)]
    return shlex.join(map(str, words))
