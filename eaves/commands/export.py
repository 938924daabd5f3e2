"""Write a layer, or a part of it, to a file."""

from argparse import SUPPRESS, ArgumentParser, Namespace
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


def run(args: Namespace) -> None:
    format_of(args.output)
    with installation.opened():
        from buildings.downloads import write_buildings
        from buildings.models import Layer
        from buildings.serializers import SelectionSerializer

        form = SelectionSerializer(data=vars(args))
        if not form.is_valid():
            flag = next(iter(form.errors))
            raise EavesError(f"--{flag.replace('_', '-')} takes {TAKES[flag]}.")

        layers = list(Layer.objects.live())
        named = [layer for layer in layers if str(layer.pk) == args.layer]
        named = named or [layer for layer in layers if layer.name == args.layer]
        if len(named) != 1:
            listed = ", ".join(f"{layer.pk} ({layer.name})" for layer in named or layers)
            raise EavesError(
                f"{len(named) or 'No'} layers are called {args.layer!r}. "
                + (f"Give one of these ids: {listed}." if listed else "Import one first.")
            )
        write_buildings(named[0], args.output, args.to_crs, show_progress, **form.validated_data)
