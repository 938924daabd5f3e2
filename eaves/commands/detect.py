"""Find the buildings in orthophotos. This needs no database and no server.

The images are read as one mosaic. The output has one polygon a building, with its confidence.
"""

import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

import pyarrow as pa

from buildings.formats.write import format_of, write_layer
from core.crs import parse_crs
from core.errors import EavesError
from core.outputs import staged
from core.progress import Progress
from eaves import imagery_options
from eaves.terminal import say, show_progress
from imagery.detection.detector import load_detector
from imagery.detection.masks import write_mask
from imagery.detection.survey import NOTHING_FOUND, Survey
from imagery.rasters.mosaic import Mosaic

SECONDS_BETWEEN_REPORTS = 5


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "images", type=Path, nargs="+", metavar="IMAGE", help="sheets, or a zip or folder of them"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="its extension sets the format"
    )
    parser.add_argument("--to-crs", help="the output's CRS (default: the imagery's)")
    parser.add_argument("--mask", type=Path, metavar="TIF", help="also write the roofs as pixels")
    imagery_options.add_detection_flags(parser)


def run(args: Namespace) -> None:
    format_of(args.output)
    to_crs = parse_crs(args.to_crs) if args.to_crs else None
    mosaic = imagery_options.read_mosaic(args)
    _check_output(args, mosaic)
    survey = Survey(mosaic, load_detector(args.model), imagery_options.read_area(args))

    show_progress(0, f"Searching {survey.square_km:,.2f} km²")
    found = survey.run(_with_time_left())
    found = found[found.confidences >= args.min_confidence]
    table = pa.table({"confidence": found.confidences})
    write_layer(args.output, table, found.outlines, mosaic.crs, to_crs=to_crs)
    if args.mask:
        with staged(args.mask.parent) as folder:
            write_mask(survey, folder / args.mask.name, args.min_confidence, _with_time_left())
    say(f"Detected {len(found):,} buildings." if len(found) else NOTHING_FOUND)


def _check_output(args: Namespace, mosaic: Mosaic) -> None:
    """Before hours of work, make sure that the result can be written and harms nothing."""
    output = args.output.resolve()
    sheets = (sheet.path for sheet in mosaic.sheets)
    inputs = {
        path.resolve() for path in (*args.images, *sheets, *(args.pan or ()), args.area) if path
    }
    if output in inputs or (args.mask and args.mask.resolve() in inputs | {output}):
        raise EavesError("The output would replace an input. Give it another name.")
    prj = output.with_suffix(".prj")
    sidecars = {sheet.path.parent.resolve() / f"{sheet.path.stem}.prj" for sheet in mosaic.sheets}
    changes_it = args.to_crs or (prj.exists() and not output.exists())
    if output.suffix.lower() == ".shp" and prj in sidecars and changes_it:
        raise EavesError(
            f"The Shapefile's {prj.name} would also place the image of that name. "
            "Give the output another name."
        )
    with staged(output.parent):
        pass


def _with_time_left() -> Progress:
    start = reported = time.monotonic()

    def report(done: float, message: str) -> None:
        nonlocal reported
        if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            minutes = (reported - start) * (1 - done) / done / 60
            show_progress(done, f"{message}, {minutes:,.1f} minutes left")

    return report
