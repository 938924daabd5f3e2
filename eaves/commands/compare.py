"""Find where detected buildings and a register differ. This needs no database and no server.

The output has one feature a case: each building of the register with its own attributes, and then
the outline of each new one. Its `change` is unchanged, new, demolished, modified, ambiguous or
not_observed. An earlier detection may stand in for the register.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from buildings.attribution import joint_credit
from buildings.footprints import Footprints, ReadOptions
from buildings.formats.names import set_aside
from buildings.formats.read import read_footprints
from buildings.formats.write import format_of, write_layer
from buildings.records import Columns, numbers, read_records, texts
from core.arrays import Floats, Geometries, Mask
from core.crs import WGS84, metric_zones, parse_crs, reproject
from core.errors import EavesError
from eaves import imagery_options, options
from eaves.terminal import say
from imagery.changes.comparison import Cases, Evidence, Tolerances, compare
from imagery.changes.evidence import roof_shares
from imagery.changes.ground import ground_searched
from imagery.detection.detector import load_detector
from imagery.detection.survey import ground_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("detections", type=Path, help="roofs, as `detect` writes them")
    parser.add_argument("register", type=Path, help="footprints")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="its extension sets the format"
    )
    parser.add_argument("--to-crs", help="the output's CRS (default: the register's)")
    parser.add_argument("--layer", default="", help="the register's, in a file that has several")
    parser.add_argument("--id-column", default="", metavar="C", help="the register's official id")
    parser.add_argument(
        "--leave-out",
        action="append",
        default=[],
        metavar="C=V,...",
        help="buildings that no imagery can show, such as STATUS=underground,planned",
    )
    for flag, default, meaning in (
        ("--min-area", Tolerances.area_m2, "the least m² that count as a building or a change"),
        ("--min-width", Tolerances.width_m, "the narrowest strip along a wall that is a change"),
    ):
        parser.add_argument(
            flag, type=float, default=default, help=f"{meaning} (default: {default:g})"
        )
    imagery = parser.add_argument_group("the imagery, which says what ground was seen")
    imagery.add_argument("--imagery", dest="images", type=Path, nargs="+", metavar="IMAGE")
    imagery_options.add_model_flag(imagery)
    imagery_options.add_imagery_flags(imagery)


def run(args: Namespace) -> None:
    to_crs = _check(args)
    found = imagery_options.read_polygons(args.detections)
    register = read_footprints(args.register, ReadOptions(layer=args.layer))
    options.report_flaws([*found.flaws, *register.flaws])
    ids = read_records(register, Columns(id=args.id_column)).source_id
    (_, crs), *others = metric_zones(found.outlines)
    if others:
        raise EavesError("The detections span over 8° of longitude. Compare them in parts.")
    footprints, roofs = (_valid(reproject(each.outlines, WGS84, crs)) for each in (register, found))
    if not shapely.box(*shapely.total_bounds(roofs)).intersects(footprints).any():
        raise EavesError("The two files are not of the same ground. Check the CRS of each.")

    observed, evidence = _ground(args, crs, footprints, roofs)
    tolerances = Tolerances(args.min_area, args.min_width)
    left_out = _left_out(register.attributes, args.leave_out)
    cases = compare(
        footprints, roofs, _confidences(found), observed, tolerances, evidence, left_out
    )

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
    east, north = np.nanmedian(cases.offset_m, axis=0)
    say(
        f"{counts}. Roofs lie about {east:.1f} m east and {north:.1f} m north of their footprints, "
        f"and overhang them by {cases.fit.overhang_m:.1f} m. Changes count from "
        f"{cases.least_m2:.0f} m², given how closely the rest match."
    )


def _check(args: Namespace) -> CRS | None:
    format_of(args.output)
    inputs = (args.detections, args.register, args.area, *(args.images or ()))
    if args.output.resolve() in [path.resolve() for path in inputs if path]:
        raise EavesError("The output would replace an input. Give it another name.")
    if not (0 < args.min_area < np.inf and 0 < args.min_width < np.inf):
        raise EavesError("Give --min-area and --min-width numbers above 0.")
    if not args.images and (args.crs or args.bands or args.pan):
        raise EavesError("--crs, --bands and --pan go with --imagery.")
    return parse_crs(args.to_crs) if args.to_crs else None


def _valid(outlines: Geometries) -> Geometries:
    """Projecting can make an outline touch itself."""
    broken = ~shapely.is_valid(outlines)
    outlines[broken] = shapely.make_valid(outlines[broken], method="structure")
    return outlines


def _confidences(found: Footprints) -> Floats:
    """Outlines that state none are taken as sure."""
    has_column = "confidence" in map(str.lower, found.attributes.column_names)
    return np.nan_to_num(numbers(texts(found.attributes, "confidence" * has_column)), nan=1)


def _left_out(table: pa.Table, rules: list[str]) -> Mask:
    left_out = np.zeros(len(table), bool)
    for rule in rules:
        column, _, listed = rule.partition("=")
        if not (values := [value.casefold() for value in options.comma_separated(listed)]):
            raise EavesError("Give --leave-out a column and its values, such as STATUS=planned.")
        left_out |= np.isin(
            [v.casefold() for v in texts(table, column.strip(), "leave-out")], values
        )
    return left_out


def _ground(
    args: Namespace, crs: CRS, footprints: Geometries, roofs: Geometries
) -> tuple[shapely.Geometry | None, Evidence | None]:
    area = imagery_options.read_area(args)
    if not args.images:
        drawn = area and reproject(np.array([area]), WGS84, crs)[0]
        return drawn or ground_searched(footprints, roofs), None

    mosaic = imagery_options.read_mosaic(args)
    ground = reproject(np.array([ground_of(mosaic, area)]), mosaic.metric_crs, crs)[0]
    if not shapely.intersects(ground, roofs).any():
        raise EavesError("No detection lies on this imagery. Give the imagery that they came from.")
    return ground, partial(roof_shares, mosaic, load_detector(args.model), crs)


def _table(cases: Cases, ids: np.ndarray, attributes: pa.Table) -> pa.Table:
    """Our columns, and the register's own, which are empty for a new building."""
    rows = pa.array([*range(len(ids)), *[None] * len(cases.new_roofs)], pa.int64())
    measures = {
        "gained_m2": cases.gained_m2,
        "lost_m2": cases.lost_m2,
        "east_m": cases.offset_m[:, 0],
        "north_m": cases.offset_m[:, 1],
    }
    ours = {
        "change": pa.array(cases.change, pa.string()),
        "source_id": pa.array(ids, pa.string()).take(rows),
        **{name: pa.array(values.round(1), from_pandas=True) for name, values in measures.items()},
    }
    theirs = [column.take(rows) for column in attributes.columns]
    return pa.table([*ours.values(), *theirs], [*ours, *set_aside(attributes.column_names, ours)])
