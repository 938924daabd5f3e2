"""Write a layer, a part of it, or the changes to it, to a file."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from datetime import datetime
from pathlib import Path

from buildings.formats.write import format_of
from buildings.palette import LEGENDS
from core.errors import EavesError
from eaves import installation
from eaves.options import comma_separated
from eaves.terminal import show_progress

TAKES = {
    **{field: ", ".join(classes) for field, classes in LEGENDS.items()},
    "area": "a WKT polygon in degrees",
    "min_confidence": "a number from 0 to 1",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("layer", help="its id or its name")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="its extension sets the format"
    )
    parser.add_argument("--to-crs", default="", help="the output's CRS (default: the source's)")
    parser.add_argument(
        "--area", default="", metavar="WKT", help="only what touches this WGS 84 polygon"
    )
    parser.add_argument(
        "--min-confidence",
        type=float,
        default=SUPPRESS,
        metavar="P",
        help="only detected buildings at least this sure, from 0 to 1 (default: the layer's)",
    )
    for field, classes in LEGENDS.items():
        parser.add_argument(
            f"--{field}",
            type=comma_separated,
            default=[],
            metavar="V,...",
            help=f"only these: {', '.join(classes)}",
        )
    changes = parser.add_argument_group("for the keeper of the official register")
    changes.add_argument(
        "--changes", action="store_true", help="the accepted changes, in place of the buildings"
    )
    changes.add_argument(
        "--since",
        metavar="DATE",
        help="what was changed or reverted from this day or moment on, in this machine's time "
        "unless it has an offset: 2026-03-01, 2026-03-01T14:30+02:00",
    )
    changes.add_argument(
        "--unreviewed", action="store_true", help="also the cases not decided yet, marked as such"
    )
    changes.add_argument(
        "--no-corrections", action="store_true", help="leave out corrections of use and shape"
    )


def run(args: Namespace) -> None:
    format_of(args.output)
    since = _moment(args.since) if args.since is not None else None
    of_changes = args.changes or since or args.unreviewed or args.no_corrections
    if of_changes and any(vars(args).get(flag) for flag in TAKES):
        flags = ", ".join(f"--{flag.replace('_', '-')}" for flag in TAKES)
        raise EavesError(f"Changes are exported for the whole layer. Leave out {flags}.")
    with installation.opened():
        from buildings.downloads import write_buildings
        from buildings.serializers import SelectionSerializer
        from eaves.layers import layer_called
        from imagery.handover.files import write_changes
        from imagery.handover.scope import Scope

        form = SelectionSerializer(data=vars(args))
        if not form.is_valid():
            flag = next(iter(form.errors))
            raise EavesError(f"--{flag.replace('_', '-')} takes {TAKES[flag]}.")

        layer = layer_called(args.layer)
        target = args.output, args.to_crs, show_progress
        if of_changes:
            write_changes(Scope(layer, since, not args.no_corrections, args.unreviewed), *target)
        else:
            write_buildings(layer, *target, **form.validated_data)


def _moment(text: str) -> datetime:
    """Call it before Django is set up, which moves the process to UTC."""
    try:
        return datetime.fromisoformat(text).astimezone()
    except ValueError, OverflowError:
        raise EavesError("--since takes a date such as 2026-03-01, or 2026-03-01T14:30.") from None
