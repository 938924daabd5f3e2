"""The flags that name what surrounds the buildings, and the reading of those files."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from buildings.attribution import joint_credit
from buildings.classification import require_cover
from buildings.context import Context
from buildings.footprints import Footprints, ReadOptions
from buildings.formats import osm
from buildings.formats.layer import Wanted
from buildings.formats.read import read_context, read_features
from buildings.surroundings.files import Categorised
from buildings.surroundings.kinds import KINDS
from buildings.surroundings.meanings import Meanings
from core.errors import ChoiceError, EavesError
from eaves.options import comma_separated, report_flaws
from eaves.terminal import say

ANYTHING = Wanted((0, 1, 2), "surroundings", "^$")
READING_FLAGS = ("layer", "crs", "encoding")
OWN_FILES = """\
Each may be repeated, and adds to any extract. If a file needs it, say how to
read it: --pois-layer L, --pois-crs C, --pois-encoding E, --pois-category-column
C, and --pois-categories VALUE=CATEGORY,... in which a CATEGORY alone is for all
that is not understood. The same go with --roads and --land-use."""


@dataclass(frozen=True)
class OwnFile:
    path: Path
    holds: str
    options: ReadOptions
    meanings: Meanings


@dataclass(frozen=True)
class Source:
    name: str
    context: Context
    attribution: str


def add_flags(parser: ArgumentParser, context: bool = True) -> None:
    if context:
        meaning = "take roads, POIs and land use from this extract"
        parser.add_argument("--context", type=Path, metavar="OSM", help=meaning)
    parser.add_argument("--night-light", type=Path, metavar="TIF", help="a GeoTIFF of radiance")
    group = parser.add_argument_group("the city's own POIs, roads and land use", OWN_FILES)
    for holds, kind in KINDS.items():
        flag = f"--{_flag(holds)}"
        meaning = f"{kind.wanted.geometry_name()}, in the categories {', '.join(kind.categories)}"
        group.add_argument(
            flag, type=Path, metavar="FILE", action="append", default=[], help=meaning
        )
        for option in READING_FLAGS:
            group.add_argument(f"{flag}-{option}", default="", help=SUPPRESS)
        group.add_argument(f"{flag}-category-column", help=SUPPRESS)
        group.add_argument(f"{flag}-categories", type=comma_separated, default=(), help=SUPPRESS)


def meanings(column: str | None, categories: list[str], name: str | None = None) -> Meanings:
    values = dict(each.rpartition("=")[::2] for each in categories)
    otherwise = values.pop("", None)
    return Meanings(name, column, values, otherwise)


def own_files(args: Namespace) -> list[OwnFile]:
    given = vars(args)
    return [
        OwnFile(
            path,
            holds,
            ReadOptions(**{option: given[f"{holds}_{option}"] for option in READING_FLAGS}),
            meanings(given[f"{holds}_category_column"], given[f"{holds}_categories"]),
        )
        for holds in KINDS
        for path in given[holds]
    ]


@contextmanager
def asking_about(file: OwnFile) -> Iterator[None]:
    """Make a question name the file, and the flag that answers it for this kind of file."""
    try:
        yield
    except ChoiceError as error:
        option = f"{_flag(file.holds)}-{error.option}"
        raise ChoiceError(f"{file.path.name}: {error}", option, error.choices) from error


def read_sources(args: Namespace) -> list[Source]:
    extra = [_read_context(args.context)] if args.context else []
    return extra + [_read_own(file) for file in own_files(args)]


def around(footprints: Footprints, sources: list[Source]) -> tuple[Context, str]:
    """The buildings' context, and whom a result credits. Another extract replaces their own."""
    for source in sources:
        require_cover(source.context, source.name, footprints.outlines)
    contexts = [source.context for source in sources]
    if all(context.partial for context in contexts):
        contexts.insert(0, footprints.context)
    credits = (each.attribution for each in sources)
    return Context.joined(contexts), joint_credit(footprints.attribution, *credits)


def _read_context(path: Path) -> Source:
    if osm.is_extract(path):
        extract = read_context(path)
        return Source(path.name, extract.context, extract.attribution)
    try:
        geometry = read_features(path, ReadOptions(), ANYTHING).geometry
        holds = list(KINDS)[np.bincount(shapely.get_dimensions(geometry)).argmax()]
        return _read_own(OwnFile(path, holds, ReadOptions(), Meanings()))
    except ChoiceError as error:
        raise EavesError(
            f"{error} --context is for an OpenStreetMap extract, or a file that needs no "
            "explaining: give this one with --pois, --roads or --land-use."
        ) from error


def _read_own(file: OwnFile) -> Source:
    kind, name = KINDS[file.holds], file.path.name
    with asking_about(file):
        features = read_features(file.path, file.options, kind.wanted)
        report_flaws(features.flaws)
        categorised = Categorised.of(features, kind, file.meanings, name)
        context = categorised.context()
    counts = (f"{n:,} {each}" for each, n in Counter(categorised.categories).most_common())
    column = categorised.meanings.category
    say(
        f"The {kind.wanted.noun} of {name}{f', by {column}' if column else ''}: {', '.join(counts)}"
    )
    return Source(name, context, features.attribution)


def _flag(holds: str) -> str:
    return holds.replace("_", "-")
