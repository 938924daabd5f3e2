"""Trains a general detector on a folder of labelled tiles, and on towns that it renders.

Only the `train` split of the openly licensed sources is learned from, so that the weights may be
passed on. The card gets the scores on the `test` split of every source.
"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from core.errors import EavesError
from core.outputs import staged
from core.progress import between
from eaves.terminal import say, show_progress
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, load_detector
from imagery.detection.evaluation import score_tiles
from imagery.detection.fast.training import train
from imagery.detection.reference import list_tiles

DEFAULT_MINUTES = 90


def train_on_tiles(args: Namespace, command: str) -> None:
    minutes = DEFAULT_MINUTES if args.minutes is None else args.minutes
    if not minutes > 0:
        raise EavesError("Give --minutes a number above 0.")
    if args.average and not args.weights:
        raise EavesError("--average needs --weights to average with.")
    tiles = list_tiles(args.tiles)
    examples = [tile.read() for tile in tiles if tile.is_open and tile.split == "train"]
    if not examples:
        raise EavesError(f"{args.tiles} has no openly licensed tile in its train split.")
    with staged(args.output) as folder:
        card = train(
            examples,
            folder,
            minutes=minutes,
            start=Path(args.weights) if args.weights else None,
            average=args.average,
            credits=args.credit,
            command=command,
            progress=between(show_progress, 0, 0.97),
        )
    # The weights are safe before anything else can fail.
    held_out = [tile for tile in tiles if tile.split == "test"]
    scores = score_tiles(
        load_detector(args.output),
        held_out,
        DEFAULT_MIN_CONFIDENCE,
        between(show_progress, 0.97, 1),
    )
    replace(card, scores={name: s.figures() for name, s in scores.items()}).write(args.output)
    say(f"Wrote {card.version} to {args.output}")
