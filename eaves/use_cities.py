"""Reads the cities that `train use` and `evaluate use` are given, and prints their scores."""

import hashlib
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from buildings.formats.read import read_footprints
from buildings.night_light import sample_night_light
from buildings.records import read_records, texts
from buildings.scenes import scenes
from buildings.use.evaluation import City, Scores
from buildings.use.features import CONTEXT_LAYERS, measure
from core.errors import EavesError
from eaves import options, surroundings
from eaves.terminal import print_table, say

AUXILIARY_USES = (
    *("garage", "garages", "shed", "roof", "hut", "carport", "greenhouse", "service"),
    *("outbuilding", "container", "annexe"),
)


def add_city_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        type=Path,
        nargs="+",
        metavar="INPUT",
        help="a city's buildings, with recorded uses",
    )
    surroundings.add_flags(parser)
    options.add_reading_flags(parser)


def read_cities(args: Namespace) -> list[City]:
    """Sorted by name, so that the order of the arguments changes nothing."""
    return sorted(read_cities_in_order(args), key=lambda city: city.name)


def read_cities_in_order(args: Namespace) -> list[City]:
    sources = surroundings.read_sources(args)
    cities: dict[str, City] = {}
    for path in args.inputs:
        earlier = {city.sha256 for city in cities.values()}
        for city in _read(path, args, sources):
            if city.sha256 in earlier:
                raise EavesError(f"{path.name} repeats another input. Give each city once.")
            if city.name in cities:
                raise EavesError(f"Two inputs are called {city.name}. Rename one of them.")
            if args.context and not city.features.has(CONTEXT_LAYERS).any():
                raise EavesError(
                    f"{args.context.name} does not cover {city.name}. Check both files."
                )
            cities[city.name] = city
    return list(cities.values())


def print_scores(title: str, rows: Mapping[str, Scores]) -> None:
    header = [title, *next(iter(rows.values()))]
    cells = {name: ["-" if np.isnan(v) else v for v in row.values()] for name, row in rows.items()}
    print_table(header, [[name, *row] for name, row in cells.items()])


def _read(path: Path, args: Namespace, sources: list[surroundings.Source]) -> Iterator[City]:
    """A file that spans several metric zones counts as a city for each."""
    say(f"Reading {path.name}")
    footprints = read_footprints(path, options.read_options(args))
    columns = options.columns(args).completed_for(footprints)
    records = read_records(footprints, columns)
    if len(set(records.use) - {""}) < 2:
        raise EavesError(
            f"{path.name} must record both residential and other uses. "
            "Say where with --use-column and --residential."
        )
    auxiliary = np.array(
        [use.casefold() in AUXILIARY_USES for use in texts(footprints.attributes, columns.use)]
    )
    outlines = footprints.outlines
    radiance = sample_night_light(args.night_light, outlines) if args.night_light else None
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    context, credit = surroundings.around(footprints, sources)
    for zone, (rows, scene) in enumerate(scenes(outlines, records, context, radiance)):
        features = measure(scene)
        name = f"{path.name}, zone {zone + 1}" if zone else path.name
        city = City(name, features, np.bincount(features.rows, auxiliary[rows]) > 0, sha256, credit)
        if city.known.any():
            yield city
