"""Give every building in a file its shape and use. This needs no database and no server.

The output has the input's own columns, and source_id, shape, shape_confidence, use, use_source,
p_residential, area_m2, courtyards, use_type, use_type_source and shape_source.
"""

from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from buildings.classification import Models, classify, combine
from buildings.formats.read import read_footprints
from buildings.formats.write import format_of, write_layer
from buildings.measures import measure
from buildings.records import read_records
from buildings.results import result_table
from core.crs import parse_crs
from core.errors import EavesError
from core.progress import between
from eaves import options, surroundings
from eaves.terminal import say, show_progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, help="an OpenStreetMap extract or a footprint file")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="its extension sets the format"
    )
    parser.add_argument("--to-crs", help="the output's CRS (default: the input's)")
    surroundings.add_flags(parser)
    parser.add_argument(
        "--model",
        type=Path,
        metavar="DIR",
        action="append",
        default=[],
        help="a shape or use model in place of the shipped one",
    )
    options.add_reading_flags(parser)


def run(args: Namespace) -> None:
    format_of(args.output)
    to_crs = parse_crs(args.to_crs) if args.to_crs else None
    if args.output.exists() and args.input.exists() and args.output.samefile(args.input):
        raise EavesError("The output would replace the input. Give it another name.")
    models = Models.load(args.model)

    show_progress(0, f"Reading {args.input.name}")
    footprints = read_footprints(args.input, options.read_options(args))
    options.report_flaws(footprints.flaws)
    records = read_records(footprints, options.columns(args))
    context, attribution = surroundings.around(footprints, surroundings.read_sources(args))

    progress = between(show_progress, 0.3, 0.9)
    outlines = footprints.outlines
    with ThreadPoolExecutor(1) as beside:
        measuring = beside.submit(measure, outlines)
        predictions = classify(outlines, records, context, models, args.night_light, progress)

    show_progress(0.9, f"Writing {args.output.name}")
    table = result_table(footprints.attributes, combine(records, predictions, *measuring.result()))
    write_layer(
        args.output,
        table,
        footprints.geometry,
        footprints.crs,
        to_crs=to_crs,
        attribution=attribution,
    )
    say(f"Classified {len(footprints):,} buildings. {predictions.use_basis}")
