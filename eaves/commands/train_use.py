"""Train a use model on one or more cities whose buildings record their use.

To fit the shipped model to one city there is no need to train: `classify` learns from the uses
that its input records.
"""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from buildings.use.fitting import FITS
from buildings.use.training import train
from core.outputs import staged
from eaves.terminal import say, show_progress
from eaves.use_cities import add_city_arguments, print_scores, read_cities


def add_arguments(parser: ArgumentParser) -> None:
    add_city_arguments(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL_DIR")
    parser.add_argument(
        "--method",
        choices=FITS,
        default="trees",
        help="boosted trees on all features (default), or the paper's features with DeepFM",
    )


def run(args: Namespace) -> None:
    cities = read_cities(args)
    with staged(args.output) as folder:
        model = train(cities, args.method, shlex.join(["eaves", *sys.argv[1:]]), show_progress)
        model.save(folder)
    for title, rows in model.card.scores.items():
        print_scores(title, rows)
    if not model.card.scores:
        say("The model has no score: too few uses are recorded to hold any blocks out.")
    say(f"Wrote {model.card.version} to {args.output}")
