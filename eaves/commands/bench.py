"""Time Eaves on OpenStreetMap extracts: `classify` against its baselines, and then the server."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import EavesError
from eaves.commands.demo import helsinki_extract
from eaves.paths import IS_CHECKOUT, REFERENCE_DATA
from eaves.terminal import print_table, say

SUITES = ("classify", "server")
LARGE_EXTRACTS = ("gb-newport.osm.pbf", "gb-london-camden.osm.pbf")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "extracts",
        type=Path,
        nargs="*",
        help="default: Helsinki, and Newport and Camden from EAVES_REFERENCE_DATA",
    )
    parser.add_argument("--only", choices=SUITES)
    parser.add_argument(
        "--sample",
        type=int,
        default=2000,
        help="buildings to time the plain papers on (default: 2000)",
    )


def run(args: Namespace) -> None:
    if not IS_CHECKOUT:
        raise EavesError("The benchmarks are in the source repository. Run ./run bench in a clone.")
    from benchmarks import classify, server

    large = (REFERENCE_DATA / "vector" / "osm" / name for name in LARGE_EXTRACTS)
    extracts = args.extracts or [helsinki_extract(), *filter(Path.exists, large)]
    with TemporaryDirectory(prefix="eaves-") as scratch:
        if args.only != "server":
            say("Timing classify and its baselines.")
            print_table(classify.HEADER, list(classify.rows(extracts, Path(scratch), args.sample)))
            print()
        if args.only != "classify":
            say("Timing the server.")
            with server.serving(Path(scratch, "data")) as api:
                columns = [server.measure(api, extract) for extract in extracts]
            rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
            print_table(["Through the API", *(extract.name for extract in extracts)], rows)
