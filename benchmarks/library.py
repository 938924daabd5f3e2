"""The 3D library through the API: adding real models, and queries as the library grows."""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any
from urllib.parse import urlencode
from zipfile import ZipFile

import numpy as np

from benchmarks.server import IDLE_SECONDS, REPEATS, Client, tile_at
from benchmarks.timing import timed
from core.arrays import Floats
from core.errors import EavesError
from retrieval.descriptors.description import describe_view
from retrieval.descriptors.pictures import read_silhouette
from retrieval.vectors import MODEL, SIDE, TOP, space_of

SIZES = (1000, 100_000)
MODEL_QUERIES, PICTURE_QUERIES = 60, 10
MATCHES = 24
TIE = 1e-5  # In distance. pgvector sums in single precision.
POLL_SECONDS = 0.02
PAGES = {
    "Gallery": "library/?limit=48",
    "Gallery search": "library/?limit=48&search=tower",
    "Summary": "library/summary/",
    "Tile of the whole city": f"library/tiles/{tile_at(25.1, 60.1, 7)}.mvt",
    "Tile of outlines": f"library/tiles/{tile_at(25.1, 60.1, 14)}.mvt",
}

type Probe = tuple[str, Floats, int]
"""The address of some matches, the vector that they are ranked by, and the entry to leave out."""


def measure_adding(api: Client, folder: Path, scratch: Path) -> dict[str, str]:
    """Add the folder's models and its CSV file as one zip, and then query with some of them."""
    with ZipFile(scratch / "library.zip", "w") as archive:
        for path in sorted(folder.iterdir()):
            archive.write(path, path.name)
    upload = api.upload(scratch / "library.zip")
    time.sleep(IDLE_SECONDS)
    began = time.perf_counter()
    added = api.finished(api.call("library/", uploads=[upload]))["result"]["added"]
    figures = {f"Add a zip of {added} models, s": f"{time.perf_counter() - began:.1f}"}

    def query(path: Path) -> float:
        time.sleep(IDLE_SECONDS)
        began = time.perf_counter()
        api.call(f"{_ask(api, path)}matches/")
        return 1000 * (time.perf_counter() - began)

    models = sorted(folder.glob("*.glb"))[:REPEATS]
    return figures | {"From an upload to its matches, ms": f"{median(map(query, models)):.0f}"}


def header(sizes: Sequence[int] = SIZES) -> list[str]:
    return ["Through the API", *(f"{size:,} models, ms" for size in sizes), "Ratio", "Recall"]


def rows(api: Client, scratch: Path, sizes: Sequence[int] = SIZES) -> Iterator[list[str]]:
    """Grow the library that `measure_adding` made. Recall is that at the last size."""
    pictures = list(_pictures(api, scratch))
    columns = []
    for size in sizes:
        record = scratch / "vectors.npz"
        timed([sys.executable, "-m", "benchmarks.library_filling", str(size), record])
        api.finished(api.call("jobs/")["results"][0])  # The one that builds the graphs, if any.
        time.sleep(IDLE_SECONDS)
        columns.append(measure_queries(api, dict(np.load(record)), pictures))
    for name in columns[0]:
        times, recall = [column[name][0] for column in columns], columns[-1][name][1]
        yield [name, *(f"{ms:.1f}" for ms in times), f"{times[-1] / times[0]:.2f}", recall]


def measure_queries(
    api: Client, record: dict[str, Any], pictures: list[tuple[str, str, Path]]
) -> dict[str, tuple[float, str]]:
    """Each kind of request's median time and, for a ranking, its recall against every distance."""

    def ranking(subject: str, by: str, **classes: str) -> tuple[float, str]:
        space, order = space_of(subject, by), urlencode({"by": by, "limit": MATCHES, **classes})
        probes = [
            (f"{query}matches/?view={view}&{order}", _vector_of(path, view, by), 0)
            for view, query, path in pictures
            if view == subject
        ] or [
            (f"library/{record['ids'][n]}/matches/?{order}", record[space][n, 0], record["ids"][n])
            for n in range(0, 3 * MODEL_QUERIES, 3)
        ]
        wanted = np.array([classes.get("top", ""), classes.get("side", "")])
        among = ((record["pairs"] == wanted) | (wanted == "")).all(axis=1)
        ids, vectors = record["ids"][among], record[space][among]
        recall = mean(_recall(api, probe, ids, vectors) for probe in probes)
        return median(api.milliseconds(address) for address, *_ in probes), f"{recall:.3f}"

    top, side = Counter(map(tuple, record["pairs"])).most_common()[-1][0]
    figures = {
        "By topology": ranking(MODEL, "topology"),
        "By form": ranking(MODEL, "form"),
        "By topology, only with a hole on top": ranking(MODEL, "topology", top="hole"),
        "By form, only the boxes' classes": ranking(MODEL, "form", top="convex", side="convex"),
        "By form, only the rarest classes": ranking(MODEL, "form", top=top, side=side),
        "A picture of a top": ranking(TOP, "topology"),
        "A picture of a side": ranking(SIDE, "topology"),
    }
    for name, address in PAGES.items():
        figures[name] = median(api.milliseconds(address) for _ in range(REPEATS)), ""
    return figures


def _recall(api: Client, probe: Probe, ids: Any, vectors: Floats) -> float:
    address, vector, itself = probe
    distances = np.linalg.norm(vectors - vector, axis=2).min(axis=1)[ids != itself]
    count = min(MATCHES, len(distances))
    near_enough = ids[ids != itself][distances <= np.sort(distances)[count - 1] + TIE]
    found = {match["model"]["id"] for match in api.call(address)}
    return len(found.intersection(near_enough.tolist())) / count


def _pictures(api: Client, scratch: Path) -> Iterator[tuple[str, str, Path]]:
    """Silhouettes of real models, as queries."""
    for entry in api.call(f"library/?limit={PICTURE_QUERIES}")["results"]:
        for subject, view in ((TOP, 0), (SIDE, entry["side_view"])):
            path = scratch / f"{entry['id']}-{subject}.png"
            path.write_bytes(api.send("GET", f"library/{entry['id']}/silhouettes/{view}/"))
            yield subject, _ask(api, path), path


def _vector_of(picture: Path, view: str, by: str) -> Floats:
    return describe_view(read_silhouette(picture), upright=view == SIDE).vectors[by]


def _ask(api: Client, path: Path) -> str:
    address = f"queries/{api.call('queries/', uploads=[api.upload(path)])['id']}/"
    while (query := api.call(address))["state"] == "reading":
        time.sleep(POLL_SECONDS)
    if query["error"]:
        raise EavesError(query["error"])
    return address
