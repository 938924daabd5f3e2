"""Find the models in a folder that are most like a model or a picture. This needs no database.

By topology, models of the same top and side class come first. By form, proportions and massing
alone count. A picture is a silhouette or a drawn outline, of a plan or of a side.
"""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.errors import EavesError
from eaves.commands.describe import add_shared_flags, add_up_flag
from eaves.terminal import print_table, say
from retrieval.descriptors import pictures
from retrieval.descriptors.description import RANKINGS, describe
from retrieval.descriptors.files import Found, each_model
from retrieval.descriptors.topology import CLASSES
from retrieval.meshes.mesh import Mesh
from retrieval.vectors import MODEL, VIEWS, Vectors, of_model, of_picture, space_of

DISTANCE_DIGITS = 6


@dataclass(frozen=True)
class Summary:
    """What ranking needs of a description. Silhouettes would fill the memory."""

    top: str
    side: str
    vectors: Vectors


type Query = Found[Vectors]
type Matches = list[tuple[Found[Summary], float]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "queries", type=Path, nargs="+", metavar="QUERY", help="a model or a picture"
    )
    parser.add_argument(
        "--library", type=Path, required=True, metavar="DIR", help="a folder, zip or city file"
    )
    parser.add_argument(
        "--top", type=int, default=10, metavar="N", help="matches for each query (default: 10)"
    )
    parser.add_argument("--by", choices=RANKINGS, default="topology", help="default: topology")
    parser.add_argument(
        "--view", choices=("top", "side"), help="what the pictures show (default: either)"
    )
    for view in ("top", "side"):
        parser.add_argument(f"--{view}-class", choices=CLASSES, help="only matches of this class")
    add_shared_flags(parser)
    add_up_flag(parser, "--library-up", "the same, for the library")


def run(args: Namespace) -> None:
    if args.top < 1:
        raise EavesError("Give a --top of 1 or more.")
    queries = _read_queries(args)
    library = _read_library(args)
    spaces = {space for query in queries for space in query.result}
    vectors = {
        space: np.array([each.result.vectors[space] for each in library]) for space in spaces
    }
    results = [(query, _nearest(query.result, library, vectors, args.top)) for query in queries]
    (_print_json if args.json else _print_table)(results)


def _read_queries(args: Namespace) -> list[Query]:
    drawn = [path for path in args.queries if path.suffix.lower() in pictures.SUFFIXES]
    meshes = [path for path in args.queries if path not in drawn]
    views, space = [args.view] if args.view else list(VIEWS), space_of(MODEL, args.by)
    queries = [Found(path, "", _picture_vectors(path, views, args.by)) for path in drawn]
    queries += [
        Found(model.path, model.part, {space: model.result.vectors[space]})
        for model in each_model(meshes, _summarise, say, args.up)
    ]
    places = {path: place for place, path in enumerate(args.queries)}
    return sorted(queries, key=lambda query: places.get(query.path, len(places)))


def _picture_vectors(path: Path, views: list[str], by: str) -> Vectors:
    _, vectors = of_picture(pictures.read_silhouette(path))
    return {space: vectors[space] for space in (space_of(view, by) for view in views)}


def _read_library(args: Namespace) -> list[Found[Summary]]:
    if not args.library.exists():
        raise EavesError(f"There is no folder {args.library}.")
    models = list(each_model([args.library], _summarise, say, args.library_up))
    if not models:
        raise EavesError(f"No model in {args.library} could be read.")
    return [
        model
        for model in models
        if args.top_class in (None, model.result.top)
        and args.side_class in (None, model.result.side)
    ]


def _summarise(mesh: Mesh) -> Summary:
    description = describe(mesh)
    return Summary(description.top, description.side, of_model(description))


def _nearest(
    query: Vectors, library: list[Found[Summary]], vectors: Vectors, count: int
) -> Matches:
    """A model is as near as the nearest of its vectors that the query can be compared with."""
    if not library:
        return []
    each = [np.linalg.norm(vectors[space] - vector, axis=2) for space, vector in query.items()]
    distances = np.hstack(each).min(axis=1)
    return [(library[n], float(distances[n])) for n in distances.argsort(kind="stable")[:count]]


def _print_json(results: list[tuple[Query, Matches]]) -> None:
    rows = [
        {
            "query": str(query.path),
            "part": query.part,
            "matches": [
                {
                    "file": str(model.path),
                    "part": model.part,
                    "distance": round(distance, DISTANCE_DIGITS),
                    "top": model.result.top,
                    "side": model.result.side,
                }
                for model, distance in matches
            ],
        }
        for query, matches in results
    ]
    print(json.dumps(rows, indent=2))


def _print_table(results: list[tuple[Query, Matches]]) -> None:
    rows: list[list[str | float]] = [
        [query.name, model.name, distance, model.result.top, model.result.side]
        for query, matches in results
        for model, distance in matches
    ]
    print_table(["Query", "Match", "Distance", "Top", "Side"], rows)
