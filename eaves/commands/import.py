"""Load footprints as layers and classify them, imagery as one collection, or 3D models.

A footprint file takes its context from an OpenStreetMap extract on the same ground, and from any
layers of POIs, roads and land use there. Images, with their sidecars, and zips of images are copied
in. A folder of them is read in place. 3D files, and zips or folders of them, go to the library,
with any CSV file of their details.

Prints each new layer's id and name, and for imagery the word `imagery` before them. For 3D files
it prints the word `library`, and how many models are new.

With --update, the file is a newer edition of a layer. It prints how many buildings that changes.
"""

import datetime
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from buildings.footprints import Flaw
from buildings.formats.archives import as_one_file
from buildings.surroundings.kinds import KINDS
from core.errors import EavesError
from eaves import editions, installation, options, surroundings
from eaves.terminal import say, show_progress
from imagery.local_files import sort_out
from retrieval.local_files import pick_models, with_trees_zipped
from retrieval.meshes.mesh import UP_AXES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE")
    parser.add_argument("--name", default="", help="the layer's name (default: the file's)")
    parser.add_argument("--attribution", default="", help="whom to credit in downloads")
    parser.add_argument(
        "--holds", choices=["buildings", *KINDS], default="", help="if it is not evident"
    )
    parser.add_argument("--category-column", metavar="C", help="in a file of POIs or the like")
    parser.add_argument(
        "--categories",
        type=options.comma_separated,
        default=(),
        metavar="VALUE=CATEGORY,...",
        help="what the values of that column stand for",
    )
    surroundings.add_flags(parser, context=False)
    options.add_reading_flags(parser)
    editions.add_flags(parser)

    imagery = parser.add_argument_group("imagery, to which --name and --crs apply too")
    imagery.add_argument("--date", type=date, help="when it was taken, such as 2026-05-31")
    imagery.add_argument("--bands", default="", help="each band's role, such as nir,red,green")
    imagery.add_argument("--detect", action="store_true", help="also make a layer of its buildings")

    models = parser.add_argument_group("3D models, to which --crs applies too")
    models.add_argument(
        "--up", type=str.lower, choices=UP_AXES, default="", help="the axis that points up"
    )
    models.add_argument("--tags", type=options.comma_separated, default=(), metavar="T,...")
    models.add_argument("--period", default="")
    models.add_argument("--licence", default="")


def date(text: str) -> datetime.date:
    return datetime.date.fromisoformat(text)


def run(args: Namespace) -> None:
    if editions.is_asked_for(args):
        editions.update(args)
    else:
        _import_new(args)


def _import_new(args: Namespace) -> None:
    own_files = surroundings.own_files(args)
    if not (args.files or own_files):
        raise EavesError("Give a file to import.")
    models, others = pick_models(args.files)
    imagery, footprints = sort_out(others)
    if not models and (args.up or args.tags or args.period or args.licence):
        raise EavesError(
            "--up, --tags, --period and --licence are for 3D files, and there is none."
        )
    if not (others or own_files) and (args.name or args.attribution):
        raise EavesError("3D models take their names from a CSV file, and a credit from --licence.")
    if not imagery and (args.date or args.bands or args.detect):
        raise EavesError("--date, --bands and --detect are for imagery, and no file is an image.")
    if args.night_light and not footprints:
        raise EavesError("--night-light goes with a file of buildings, and there is none.")
    if args.crs and sum(map(bool, (footprints, imagery, models))) > 1:
        raise EavesError("--crs would apply to files of different kinds. Import them apart.")
    with installation.opened():
        # Each kind before those that take context from it.
        for file in own_files:
            with surroundings.asking_about(file):
                _import_layer(
                    file.path,
                    name="" if footprints else args.name[:200],
                    attribution=args.attribution,
                    holds=file.holds,
                    options=asdict(file.options),
                    meanings=asdict(file.meanings),
                )
        _import_footprints(footprints, args)
        if imagery:
            _import_imagery(imagery, args)
        if models:
            _import_models(models, args)


def _import_footprints(paths: list[Path], args: Namespace) -> None:
    from core.models import Upload

    night_light = args.night_light and str(Upload.of(args.night_light, owner=None).pk)
    meanings = surroundings.meanings(
        args.category_column, args.categories, args.name_column or None
    )
    for path in paths:
        _import_layer(
            path,
            name=args.name[:200],
            attribution=args.attribution,
            holds=args.holds,
            options=asdict(options.read_options(args)),
            columns=asdict(options.columns(args)),
            meanings=asdict(meanings),
            night_light=night_light,
        )


def _import_layer(path: Path, **order: Any) -> None:
    from buildings.models import Layer
    from buildings.tasks import start_import
    from core.jobs.supervisor import run_here
    from core.models import Upload

    with as_one_file(path) as whole:
        job = start_import(Upload.of(whole, owner=None), owner=None, **order)
    layer = Layer.objects.get(pk=run_here(job, show_progress)["layer"])
    options.report_flaws([Flaw(**flaw) for flaw in layer.flaws])
    print(f"{layer.pk}\t{layer.name}")


def _import_imagery(paths: list[Path], args: Namespace) -> None:
    from imagery.loading import detect_in, load_imagery

    details = {key: vars(args)[key] for key in ("name", "date", "attribution", "crs", "bands")}
    collection = load_imagery(paths, progress=show_progress, **details)
    for omission in collection.left_out:
        say("{name} was left out. {reason}".format(**omission))
    print(f"imagery {collection.pk}\t{collection.name}")
    if args.detect:
        layer = detect_in(collection, progress=show_progress)
        print(f"{layer.pk}\t{layer.name}")


def _import_models(paths: list[Path], args: Namespace) -> None:
    from core.jobs.supervisor import run_here
    from core.models import Upload
    from retrieval import adding

    order = {key: vars(args)[key] for key in ("up", "crs", "tags", "period", "licence")}
    with with_trees_zipped(paths, args.files) as files:
        job = adding.start([Upload.of(path, owner=None) for path in files], owner=None, **order)
    report = run_here(job, show_progress)
    for omission in (*report["skipped"], *report["unmatched"]):
        say("{name}: {reason}".format(**omission))
    print(f"library\t{report['added']}")
