"""Train a detector for a city, on its imagery and its register.

A fifth of the buildings are held out, in whole areas, and the new detector is scored there beside
the shipped one. If a run is cut short, the same command goes on from where it stopped.

Given a folder of labelled tiles instead, it trains a general detector, as the shipped one was.
"""

import hashlib
import shlex
import shutil
import sys
import time
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from core.errors import EavesError
from core.outputs import staged
from eaves import imagery_options
from eaves.terminal import print_table, say, show_progress
from imagery.coaching.coco import read_coco, write_coco
from imagery.coaching.cutting import cut_patches, cut_register
from imagery.coaching.exam import HELD_OUT, examine
from imagery.coaching.methods import BAND_CHOICES, METHODS, Order, train
from imagery.coaching.training_set import TrainingSet
from imagery.detection.detector import load_detector
from imagery.detection.lesson import Reporter, Step

SECONDS_BETWEEN_REPORTS = 15
OPTIONS = {name: values for each in METHODS.values() for name, values in each.options.items()}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="MODEL_DIR")
    parser.add_argument("--method", choices=METHODS, default="fast", help="default: fast")
    budgets = ", ".join(f"{method.minutes:g} for {name}" for name, method in METHODS.items())
    parser.add_argument("--minutes", type=float, help=f"how long to train (default: {budgets})")
    parser.add_argument("--weights", default="", metavar="W", help="what to start from")
    parser.add_argument("--train-on", choices=BAND_CHOICES, default="", help="which of the bands")
    for name, values in OPTIONS.items():
        parser.add_argument(f"--{name}", choices=values, help=f"default: {values[0]}")
    parser.add_argument(
        "--credit", action="append", default=[], metavar="TEXT", help="a credit for the card"
    )

    data = parser.add_argument_group("what to learn from")
    data.add_argument("--images", type=Path, nargs="+", metavar="IMAGE", help="the imagery")
    data.add_argument("--buildings", type=Path, metavar="FILE", help="its footprints")
    data.add_argument(
        "--not-buildings",
        type=Path,
        metavar="FILE",
        help="patches of other ground, for pixels; --buildings then holds patches of roof",
    )
    imagery_options.add_imagery_flags(data)
    data.add_argument("--coco", type=Path, metavar="SET", help="a COCO set, in place of those")
    data.add_argument("--metres-per-pixel", type=float, metavar="M", help="of a COCO set")
    data.add_argument("--save-coco", type=Path, metavar="ZIP", help="write the training set")

    general = parser.add_argument_group("a general detector")
    general.add_argument("tiles", type=Path, nargs="?", help="a folder of labelled tiles")
    general.add_argument(
        "--average", action="store_true", help="end halfway between --weights and the result"
    )


def run(args: Namespace) -> None:
    _check(args)
    command = shlex.join(["eaves", *sys.argv[1:]])
    if args.tiles:
        from eaves.general_detector import train_on_tiles

        train_on_tiles(args, command)
        return
    options = {name: value for name in OPTIONS if (value := getattr(args, name.replace("-", "_")))}
    order = Order(args.method, args.minutes, args.train_on, args.weights, options)
    chosen, credit = _training_set(args)
    if args.save_coco:
        with staged(args.save_coco.parent) as folder:
            write_coco(chosen, folder / args.save_coco.name)
        say(f"Wrote the training set to {args.save_coco}")
    if not args.output:
        return

    checkpoints = _checkpoints(args.output, order, chosen)
    with staged(args.output) as folder:
        card = train(chosen, order, folder, checkpoints, _reporter(order))
        credits = dict.fromkeys(filter(None, [*card.credits, credit, *args.credit]))
        (card := replace(card, command=command, credits=list(credits))).write(folder)
    shutil.rmtree(checkpoints)
    # The weights are safe before anything else can fail.
    for title, rows in card.scores.get("tables", {}).items():
        print_table(
            [title, *next(iter(rows.values()))], [[n, *r.values()] for n, r in rows.items()]
        )
        print()
    if not chosen.from_patches:
        figures = _compare(args.output, chosen)
        replace(card, scores=card.scores | {HELD_OUT: figures}).write(args.output)
    say(f"Wrote {card.version} to {args.output}")


def _check(args: Namespace) -> None:
    if sum(map(bool, (args.images or args.buildings, args.coco, args.tiles))) != 1:
        raise EavesError("Give --images and --buildings, or else --coco or a folder of tiles.")
    if bool(args.images) != bool(args.buildings):
        raise EavesError("Give --images and --buildings together.")
    if not args.images and (args.area or args.crs or args.bands or args.pan or args.not_buildings):
        raise EavesError("--area, --crs, --bands, --pan and --not-buildings go with --images.")
    if args.average and not args.tiles:
        raise EavesError("--average goes with a folder of tiles.")
    if args.tiles and (args.method != "fast" or args.save_coco or args.train_on):
        raise EavesError("A folder of tiles trains the fast method on RGB. Give --images for more.")
    if not (args.output or args.save_coco):
        raise EavesError("Give -o MODEL_DIR, or --save-coco to write only the training set.")
    if args.save_coco and args.save_coco.suffix.lower() != ".zip":
        raise EavesError("The training set is written as a zip. End its name in .zip.")
    inputs = (*(args.images or ()), args.buildings, args.not_buildings, args.area, args.coco)
    if args.save_coco and args.save_coco.resolve() in [path.resolve() for path in inputs if path]:
        raise EavesError("The training set would replace an input. Give it another name.")


def _training_set(args: Namespace) -> tuple[TrainingSet, str]:
    """With the footprints' credit."""
    if args.coco:
        return read_coco(args.coco, args.metres_per_pixel), ""
    mosaic = imagery_options.read_mosaic(args)
    buildings = imagery_options.read_polygons(args.buildings)
    if args.not_buildings:
        others = imagery_options.read_polygons(args.not_buildings).outlines
        return cut_patches(mosaic, buildings.outlines, others), buildings.attribution
    say("Cutting the training set")
    chosen = cut_register(mosaic, buildings.outlines, imagery_options.read_area(args))
    east, north = chosen.offset_m
    say(
        f"{chosen.count(held_out=False):,} buildings to learn from, and "
        f"{chosen.count(held_out=True):,} held out. {len(chosen.suspects):,} look wrong and are "
        f"set aside. The footprints were moved about {east:.1f} m east and {north:.1f} m north."
    )
    return chosen, buildings.attribution


def _checkpoints(output: Path, order: Order, chosen: TrainingSet) -> Path:
    """Beside the output, and named after all that would make it another run."""
    digest = hashlib.sha256(repr(order).encode())
    for chip in chosen.chips:
        digest.update(chip.example.pixels.tobytes() + chip.example.labels.tobytes())
    output = output.resolve()
    return output.parent / f".{output.name}.unfinished-{digest.hexdigest()[:12]}"


def _reporter(order: Order) -> Reporter:
    reported = 0.0

    def report(step: Step) -> None:
        nonlocal reported
        if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            done = min(step.seconds / 60 / order.budget_minutes, 1)
            show_progress(done, f"{step.stage or 'Training'}, loss {step.loss:.3f}")

    return report


def _compare(folder: Path, chosen: TrainingSet) -> dict[str, float]:
    say("Testing on the held-out areas")
    new, shipped = (examine(each, chosen) for each in (load_detector(folder), load_detector()))
    figures = new.figures()
    rows: list[list[str | float]] = [["new", *figures.values()]]
    print_table(["held-out areas", *figures], [*rows, ["shipped", *shipped.figures().values()]])
    if new.total.f1 < shipped.total.f1:
        say("The new detector is worse here than the shipped one.")
    return figures
