"""Find the models in a folder that are most like a model or a picture. This needs no database.

By topology, models of the same top and side class come first. By form, proportions and massing
alone count. A picture is a silhouette or a drawn outline, of a plan or of a side.
"""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.errors import EavesError
from eaves.commands.describe import add_shared_flags, add_up_flag
from eaves.terminal import print_table, say
from retrieval.descriptors import pictures
from retrieval.descriptors.description import RANKINGS, describe, describe_view
from retrieval.descriptors.files import Found, each_model
from retrieval.descriptors.topology import CLASSES
from retrieval.meshes.mesh import Mesh

DISTANCE_DIGITS = 6


@dataclass(frozen=True)
class Summary:
    """What ranking needs of a description. Silhouettes would fill the memory."""

    top: str
    side: str
    vectors: dict[str, Floats]
    """A row for the `model`, one for its `top` view, and four for its `side` views."""


type Query = Found[dict[str, Floats]]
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
    kinds = {kind for query in queries for kind in query.result}
    vectors = {kind: np.array([model.result.vectors[kind] for model in library]) for kind in kinds}
    results = [(query, _nearest(query.result, library, vectors, args.top)) for query in queries]
    (_print_json if args.json else _print_table)(results)


def _read_queries(args: Namespace) -> list[Query]:
    drawn = [path for path in args.queries if path.suffix.lower() in pictures.SUFFIXES]
    meshes = [path for path in args.queries if path not in drawn]
    views = [args.view] if args.view else ["top", "side"]
    queries = [Found(path, "", _picture_vectors(path, views, args.by)) for path in drawn]
    queries += [
        Found(model.path, model.part, {"model": model.result.vectors["model"]})
        for model in each_model(meshes, partial(_summarise, by=args.by), say, args.up)
    ]
    places = {path: place for place, path in enumerate(args.queries)}
    return sorted(queries, key=lambda query: places.get(query.path, len(places)))


def _picture_vectors(path: Path, views: list[str], by: str) -> dict[str, Floats]:
    silhouette = pictures.read_silhouette(path)
    return {view: describe_view(silhouette, upright=view == "side").vectors[by] for view in views}


def _read_library(args: Namespace) -> list[Found[Summary]]:
    if not args.library.exists():
        raise EavesError(f"There is no folder {args.library}.")
    models = list(each_model([args.library], partial(_summarise, by=args.by), say, args.library_up))
    if not models:
        raise EavesError(f"No model in {args.library} could be read.")
    return [
        model
        for model in models
        if args.top_class in (None, model.result.top)
        and args.side_class in (None, model.result.side)
    ]


def _summarise(mesh: Mesh, by: str) -> Summary:
    description = describe(mesh)
    views = np.array([view.vectors[by] for view in description.views])
    vectors = {"model": description.vectors[by][None], "top": views[:1], "side": views[1:]}
    return Summary(description.top, description.side, vectors)


def _nearest(
    query: dict[str, Floats], library: list[Found[Summary]], vectors: dict[str, Floats], count: int
) -> Matches:
    """A model is as near as the nearest of its vectors that the query can be compared with."""
    if not library:
        return []
    each = [np.linalg.norm(vectors[kind] - vector, axis=2) for kind, vector in query.items()]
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
