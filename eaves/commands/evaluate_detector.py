"""Score a detector: on a folder of labelled tiles, or on imagery and its true outlines.

Object F1 matches outlines one to one at an IoU of 0.5, and leaves out those under 10 m². Of the
tiles, only sources that the shipped detector never trained on are scored, unless --all is given.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from statistics import fmean

from core.errors import EavesError
from eaves import imagery_options
from eaves.paths import REFERENCE_DATA
from eaves.terminal import print_table, show_progress
from imagery.detection.detector import load_detector
from imagery.detection.evaluation import score_scene, score_tiles
from imagery.detection.reference import list_tiles


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "tiles", type=Path, nargs="?", default=REFERENCE_DATA / "imagery", help="labelled tiles"
    )
    parser.add_argument("--split", default="test", help="which of the tiles (default: test)")
    parser.add_argument("--all", action="store_true", help="score the open sources too")
    parser.add_argument("--images", type=Path, nargs="+", metavar="IMAGE", help="in place of tiles")
    parser.add_argument("--buildings", type=Path, metavar="FILE", help="the images' true outlines")
    imagery_options.add_detection_flags(parser)


def run(args: Namespace) -> None:
    if bool(args.images) != bool(args.buildings):
        raise EavesError("Give --images and --buildings together.")
    if not args.images and (args.area or args.crs or args.bands or args.pan):
        raise EavesError("--area, --crs, --bands and --pan go with --images.")
    detector = load_detector(args.model)
    if args.images:
        mosaic, area = imagery_options.read_mosaic(args), imagery_options.read_area(args)
        truth = imagery_options.read_polygons(args.buildings).outlines
        scores = {
            args.images[0].name: score_scene(detector, mosaic, truth, args.min_confidence, area)
        }
    else:
        tiles = [
            tile
            for tile in list_tiles(args.tiles)
            if tile.split == args.split and (args.all or not tile.is_open)
        ]
        scores = score_tiles(detector, tiles, args.min_confidence, show_progress)
    rows = {name: score.figures() for name, score in scores.items()}
    if not any(row["buildings"] for row in rows.values()):
        raise EavesError("No true outline lies on this imagery, so there is nothing to score.")
    columns = list(next(iter(rows.values())))
    table: list[list[str | float]] = [[name, *row.values()] for name, row in rows.items()]
    if len(rows) > 1:
        table.append(["mean", "", *(fmean(row[c] for row in rows.values()) for c in columns[1:])])
    print_table(["place", *columns], table)
