"""Time Eaves against its baselines. The suites are:

classify  the command, beside the two papers done plainly
detect    the command, beside detectron2's stock Mask R-CNN
compare   planted changes found, and the time beside a GeoPandas overlay
alarms    false alarms and recall of `compare`, with detectors that it trains
memory    the peak memory of `detect` on an area, and on ten times that area
server    layers through the API
similar   similar footprints: the wait for them, and how like the query they are
imagery   imagery through the API: tiles, and detection as a job beside the command
mesh      describing a million triangles, beside trimesh's loading of them
library   the 3D library through the API, with 1,000 models and with 100,000
qdah      descriptors, beside QDAH on all pairs of pixels
outlines  regularisation, beside buildingregulariser
pixels    the pixel classifiers, beside scikit-learn's StackingClassifier
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import EavesError
from eaves.commands.demo import helsinki_extract
from eaves.paths import IS_CHECKOUT, REFERENCE_DATA
from eaves.terminal import print_table, say

LARGE_EXTRACTS = ("gb-newport.osm.pbf", "gb-london-camden.osm.pbf")
IMAGERY = REFERENCE_DATA / "imagery"
MESHES = REFERENCE_DATA / "meshes" / "library"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "extracts",
        type=Path,
        nargs="*",
        help="default: Helsinki, and Newport and Camden from EAVES_REFERENCE_DATA",
    )
    parser.add_argument(
        "--only", choices=SUITES, action="append", help="a suite to run; may be repeated"
    )
    parser.add_argument(
        "--sample",
        type=int,
        default=2000,
        help="buildings to time the plain papers on (default: 2000)",
    )
    parser.add_argument(
        "--image",
        type=Path,
        default=IMAGERY / "flair_herault" / "scene" / "scene.tif",
        help="a small 8-bit GeoTIFF (default: Hérault, from EAVES_REFERENCE_DATA)",
    )
    parser.add_argument(
        "--square-km",
        type=float,
        default=10,
        help="the area over which the image is repeated (default: 10)",
    )


def run(args: Namespace) -> None:
    if not IS_CHECKOUT:
        raise EavesError("The benchmarks are in the source repository. Run ./run bench in a clone.")
    if not args.square_km >= 1:
        raise EavesError("Give a --square-km of 1 or more, so that the scene has several windows.")
    large = (REFERENCE_DATA / "vector" / "osm" / name for name in LARGE_EXTRACTS)
    args.extracts = args.extracts or [helsinki_extract(), *filter(Path.exists, large)]
    needs = {"library": MESHES, "qdah": MESHES}
    needs |= {"alarms": IMAGERY, "outlines": IMAGERY, "pixels": IMAGERY}
    needs |= dict.fromkeys(("detect", "memory", "imagery"), args.image)
    with TemporaryDirectory(prefix="eaves-") as scratch:
        for name in (name for name in SUITES if name in (args.only or SUITES)):
            if name in needs and not needs[name].exists():
                problem = f"The {name} suite needs {needs[name]}. Set EAVES_REFERENCE_DATA."
                if args.only:
                    raise EavesError(problem)
                say(problem)
                continue
            say(f"Running the {name} suite.")
            SUITES[name](args, Path(scratch))
            print(flush=True)


def _classify(args: Namespace, scratch: Path) -> None:
    from benchmarks import classify

    print_table(classify.HEADER, list(classify.rows(args.extracts, scratch, args.sample)))


def _detect(args: Namespace, scratch: Path) -> None:
    from benchmarks import detect

    print_table(detect.SPEED_HEADER, list(detect.speed_rows(args.image, args.square_km, scratch)))


def _memory(args: Namespace, scratch: Path) -> None:
    from benchmarks import detect

    print_table(detect.MEMORY_HEADER, list(detect.memory_rows(args.image, args.square_km, scratch)))


def _server(args: Namespace, scratch: Path) -> None:
    from benchmarks import server

    with server.serving(scratch / "data") as api:
        columns = [server.measure(api, extract) for extract in args.extracts]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(["Through the API", *(extract.name for extract in args.extracts)], rows)


def _similar(args: Namespace, scratch: Path) -> None:
    from benchmarks import lookalikes, server

    with server.serving(scratch / "lookalikes") as api:
        print_table(lookalikes.SPEED_HEADER, [lookalikes.speed(api, e) for e in args.extracts])
    print_table(lookalikes.HEADER, [row for e in args.extracts for row in lookalikes.rows(e)])


def _imagery(args: Namespace, scratch: Path) -> None:
    from benchmarks import imagery_server, scenes, server

    scene = scenes.repeated(args.image, args.square_km, scratch)
    with server.serving(scratch / "data") as api:
        figures = imagery_server.measure(api, scene)
    print_table(["Through the API", f"{args.square_km:g} km²"], list(figures.items()))


def _mesh(args: Namespace, scratch: Path) -> None:
    from benchmarks import large_mesh

    print_table(large_mesh.HEADER, list(large_mesh.rows(scratch)))


def _library(args: Namespace, scratch: Path) -> None:
    from benchmarks import library, server

    with server.serving(scratch / "empty") as api:
        figures = library.measure_adding(api, MESHES, scratch)
        print_table(["Through the API", ""], list(figures.items()))
        print_table(library.header(), list(library.rows(api, scratch)))


def _qdah(args: Namespace, scratch: Path) -> None:
    from benchmarks import describe

    print_table(describe.HEADER, list(describe.rows(MESHES)))


def _outlines(args: Namespace, scratch: Path) -> None:
    from benchmarks import outlines

    print_table(outlines.HEADER, list(outlines.rows(IMAGERY, scratch)))


def _pixels(args: Namespace, scratch: Path) -> None:
    from benchmarks import pixels

    print_table(pixels.HEADER, list(pixels.rows(IMAGERY)))


def _compare(args: Namespace, scratch: Path) -> None:
    from benchmarks import changes

    print_table(changes.HEADER, list(changes.rows(args.extracts, scratch)))


def _alarms(args: Namespace, scratch: Path) -> None:
    from benchmarks import changes

    print_table(changes.DETECTED_HEADER, list(changes.detected_rows(IMAGERY, scratch)))


# A child's peak memory is never reported as less than this process's, so the suites import what
# they need as they start, and those that work in this process come last.
SUITES = {
    "classify": _classify,
    "detect": _detect,
    "memory": _memory,
    "server": _server,
    "imagery": _imagery,
    "mesh": _mesh,
    "library": _library,
    "similar": _similar,
    "compare": _compare,
    "alarms": _alarms,
    "qdah": _qdah,
    "outlines": _outlines,
    "pixels": _pixels,
}
