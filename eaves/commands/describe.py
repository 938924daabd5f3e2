"""Say which class each 3D model has from above and from the side. This needs no database.

hole       an opening that is enclosed all round
separated  two or more sizeable parts that do not touch
concave    a notch, an arch, a wing or a tower
convex     none of these
"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from eaves.terminal import print_table, say
from retrieval.descriptors.description import classes
from retrieval.descriptors.files import each_model
from retrieval.meshes.mesh import UP_AXES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "meshes", type=Path, nargs="+", metavar="MESH", help="a model, or a zip or folder of them"
    )
    add_shared_flags(parser)


def add_shared_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    add_up_flag(parser, "--up", "the axis that points up")


def add_up_flag(parser: ArgumentParser, flag: str, meaning: str) -> None:
    parser.add_argument(
        flag,
        type=str.lower,
        choices=UP_AXES,
        default="",
        metavar="AXIS",
        help=f"{meaning}: {', '.join(UP_AXES)} (default: found for each model)",
    )


def run(args: Namespace) -> None:
    models = list(each_model(args.meshes, classes, say, args.up))
    if args.json:
        rows = [
            {"file": str(model.path), "part": model.part, "top": top, "side": side}
            for model in models
            for top, side in [model.result]
        ]
        print(json.dumps(rows, indent=2))
    else:
        print_table(["Model", "Top", "Side"], [[model.name, *model.result] for model in models])
