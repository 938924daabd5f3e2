"""Load files as layers, and classify them. Prints each new layer's id and name.

A footprint file takes its context from an OpenStreetMap extract on the same ground.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from buildings.footprints import Flaw
from buildings.formats.archives import as_one_file
from eaves import installation, options
from eaves.terminal import show_progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--name", default="", help="the layer's name (default: the file's)")
    parser.add_argument("--attribution", default="", help="whom to credit in downloads")
    options.add_night_light_flag(parser)
    options.add_reading_flags(parser)


def run(args: Namespace) -> None:
    with installation.opened():
        from buildings.models import Layer
        from buildings.tasks import start_import
        from core.jobs.supervisor import run_here
        from core.models import Upload

        night_light = args.night_light and str(Upload.of(args.night_light, owner=None).pk)
        for path in args.files:
            with as_one_file(path) as whole:
                upload = Upload.of(whole, owner=None)
            job = start_import(
                upload,
                owner=None,
                name=args.name[:200],
                options=asdict(options.read_options(args)),
                columns=asdict(options.columns(args)),
                attribution=args.attribution,
                night_light=night_light,
            )
            layer = Layer.objects.get(pk=run_here(job, show_progress)["layer"])
            options.report_flaws([Flaw(**flaw) for flaw in layer.flaws])
            print(f"{layer.pk}\t{layer.name}")
