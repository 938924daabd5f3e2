"""Find where detected buildings and a register differ. This needs no database and no server.

The output has one feature a case: each building of the register with its own attributes, and then
the outline of each new one. Its `change` is unchanged, new, demolished, modified, ambiguous or
not_observed. An earlier detection may stand in for the register.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from buildings.attribution import joint_credit
from buildings.footprints import Footprints, ReadOptions
from buildings.formats.layer import EmptyError
from buildings.formats.names import set_aside
from buildings.formats.read import read_footprints
from buildings.formats.write import format_of, write_layer
from buildings.records import Columns, read_records, texts
from core.arrays import Texts
from core.crs import WGS84, parse_crs, reproject
from core.errors import EavesError
from eaves import imagery_options, options
from eaves.terminal import say
from imagery.changes.cases import Cases, Tolerances
from imagery.changes.finding import LeaveOut, confidences_in, find_changes, listed
from imagery.changes.ground import Side
from imagery.changes.heights import HeightModel, open_heights
from imagery.changes.relief import UNITS
from imagery.detection.detector import load_detector
from imagery.rasters.mosaic import open_mosaic


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("detections", type=Path, help="roofs, as `detect` writes them")
    parser.add_argument("register", type=Path, help="footprints")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="its extension sets the format"
    )
    parser.add_argument("--to-crs", help="the output's CRS (default: the register's)")
    parser.add_argument("--layer", default="", help="the register's, in a file that has several")
    parser.add_argument("--id-column", default="", metavar="C", help="the register's official id")
    for flag, default, meaning in (
        ("--min-area", Tolerances.area_m2, "the least m² that count as a building or a change"),
        ("--min-width", Tolerances.width_m, "the narrowest strip along a wall that is a change"),
    ):
        parser.add_argument(
            flag, type=float, default=default, help=f"{meaning} (default: {default:g})"
        )

    leaving = parser.add_argument_group("buildings to leave out")
    leaving.add_argument(
        "--leave-out",
        action="append",
        default=[],
        metavar="C=V,...",
        help="those that no imagery can show, such as STATUS=underground,planned",
    )
    leaving.add_argument(
        "--leave-out-below", type=float, default=0, metavar="M2", help="those smaller than this"
    )
    leaving.add_argument("--leave-out-area", type=Path, metavar="FILE", help="those within it")

    imagery = parser.add_argument_group("the imagery, which says what was seen and is evidence")
    imagery.add_argument("--imagery", dest="images", type=Path, nargs="+", metavar="IMAGE")
    imagery.add_argument(
        "--earlier-imagery", type=Path, nargs="+", metavar="IMAGE", help="of an earlier detection"
    )
    imagery_options.add_model_flag(imagery)
    imagery_options.add_imagery_flags(imagery)

    heights = parser.add_argument_group("a height model")
    heights.add_argument("--ndsm", type=Path, nargs="+", metavar="TIF", help="heights above ground")
    heights.add_argument("--dsm", type=Path, nargs="+", metavar="TIF", help="the surface")
    heights.add_argument("--dtm", type=Path, nargs="+", metavar="TIF", help="the terrain")
    heights.add_argument("--height-crs", metavar="CRS", help="if it states none or a wrong one")
    heights.add_argument("--height-unit", choices=UNITS, help="default: the file's")
    heights.add_argument(
        "--older-heights", action="store_true", help="it is older than the imagery"
    )


def run(args: Namespace) -> None:
    _check(args)
    to_crs = parse_crs(args.to_crs) if args.to_crs else None
    tolerances, heights = Tolerances(args.min_area, args.min_width), _heights(args)
    found = _detections(args.detections)
    register = read_footprints(args.register, ReadOptions(layer=args.layer))
    options.report_flaws([*found.flaws, *register.flaws])
    ids = read_records(register, Columns(id=args.id_column)).source_id
    leave_out = _leave_out(args, register.attributes)

    before = Side(register.outlines, confidences_in(register.attributes))
    after = Side(
        found.outlines, confidences_in(found.attributes), area=imagery_options.read_area(args)
    )
    detector = load_detector(args.model) if args.images or args.earlier_imagery else None
    if args.images:
        after = replace(after, mosaic=imagery_options.read_mosaic(args), detector=detector)
    if args.earlier_imagery:
        before = replace(before, mosaic=open_mosaic(args.earlier_imagery), detector=detector)
    cases = find_changes(before, after, tolerances, leave_out, heights=heights)

    new = reproject(found.geometry[cases.new_roofs], found.crs, register.crs)
    write_layer(
        args.output,
        _table(cases, ids, register.attributes),
        np.concatenate([register.geometry, new]),
        register.crs,
        to_crs=to_crs,
        attribution=joint_credit(register.attribution, found.attribution),
    )
    counts = ", ".join(f"{n:,} {change}" for change, n in Counter(cases.change).most_common())
    east, north = cases.usual_offset_m
    say(
        f"{counts}. Roofs lie about {east:.1f} m east and {north:.1f} m north of their footprints, "
        f"and overhang them by {cases.fit.overhang_m:.1f} m. Outlines alone show changes from "
        f"{cases.least_m2:.0f} m², given how closely the rest match."
    )


def _check(args: Namespace) -> None:
    format_of(args.output)
    inputs = (args.detections, args.register, args.area, args.leave_out_area)
    if args.output.resolve() in [path.resolve() for path in inputs if path]:
        raise EavesError("The output would replace an input. Give it another name.")
    if not args.images and (args.crs or args.bands or args.pan):
        raise EavesError("--crs, --bands and --pan go with --imagery.")
    if bool(args.dsm) != bool(args.dtm) or (args.dsm and args.ndsm):
        raise EavesError("Give either --ndsm, or --dsm and --dtm together.")
    if not (args.ndsm or args.dsm) and (args.height_crs or args.height_unit or args.older_heights):
        raise EavesError("--height-crs, --height-unit and --older-heights go with --ndsm or --dsm.")


def _heights(args: Namespace) -> HeightModel | None:
    if not (surface := args.ndsm or args.dsm):
        return None
    return open_heights(
        surface,
        args.dtm or (),
        crs=args.height_crs,
        unit=args.height_unit,
        is_older=args.older_heights,
    )


def _detections(path: Path) -> Footprints:
    """A detector may have found nothing."""
    try:
        return imagery_options.read_polygons(path)
    except EmptyError:
        nothing = np.empty(0, object)
        return Footprints(nothing, WGS84, pa.table({}), ids=nothing, format="")


def _leave_out(args: Namespace, table: pa.Table) -> LeaveOut:
    footprints = np.zeros(len(table), bool)
    for rule in args.leave_out:
        column, _, values = rule.partition("=")
        if not (wanted := options.comma_separated(values)):
            raise EavesError("Give --leave-out a column and its values, such as STATUS=planned.")
        footprints |= listed(texts(table, column.strip(), "leave-out"), wanted)
    return LeaveOut(
        footprints,
        args.leave_out_below,
        args.leave_out_area and imagery_options.area_in(args.leave_out_area),
    )


def _table(cases: Cases, ids: Texts, attributes: pa.Table) -> pa.Table:
    """Our columns, and the register's own, which are empty for a new building."""
    rows = pa.array([*range(len(ids)), *[None] * len(cases.new_roofs)], pa.int64())
    measures = {
        "gained_m2": cases.gained_m2,
        "lost_m2": cases.lost_m2,
        "east_m": cases.offset_m[:, 0],
        "north_m": cases.offset_m[:, 1],
        "height_m": cases.height_m,
    }
    ours = {
        "change": pa.array(cases.change, pa.string()),
        "source_id": pa.array(ids, pa.string()).take(rows),
        "confidence": pa.array(cases.confidence.round(3)),
        "reason": pa.array(cases.reason, pa.string()),
        **{name: pa.array(values.round(1), from_pandas=True) for name, values in measures.items()},
    }
    theirs = [column.take(rows) for column in attributes.columns]
    return pa.table([*ours.values(), *theirs], [*ours, *set_aside(attributes.column_names, ours)])
