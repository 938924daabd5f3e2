"""Reading and describing a million triangles, beside trimesh's loading of them."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.timing import timed

HEADER = ("A million triangles", "Eaves s", "MB", "trimesh s", "MB", "Allowed s")
ROUNDS = 3
FORMATS = ("glb", "ply", "stl", "obj")
ALWAYS_ALLOWED_SECONDS = 2
LOAD = "import sys, trimesh; trimesh.load_mesh(sys.argv[1])"
DESCRIBE = """
import sys
from pathlib import Path
from retrieval.descriptors.description import describe
from retrieval.meshes.read import read_models
describe(next(read_models(Path(sys.argv[1]))).mesh)
"""


def rows(scratch: Path) -> Iterator[list[str]]:
    """Whole processes, in turns. Eaves' reads the file and makes every vector."""
    files = [scratch / f"large.{suffix}" for suffix in FORMATS]
    # In a child, since no child's peak memory is reported as less than this process's.
    timed([sys.executable, "-m", __name__, *files])
    for file in files:
        runs = [
            [timed([sys.executable, "-c", code, file]) for code in (DESCRIBE, LOAD)]
            for _ in range(ROUNDS)
        ]
        (ours, our_mb), (theirs, their_mb) = (
            (median(run.seconds for run in each), median(run.peak_mb for run in each))
            for each in zip(*runs, strict=True)
        )
        allowed = max(2 * theirs, ALWAYS_ALLOWED_SECONDS)
        cells = f"{ours:.2f} {our_mb:.0f} {theirs:.2f} {their_mb:.0f} {allowed:.2f}"
        yield [file.suffix[1:].upper(), *cells.split()]


def write(paths: list[str]) -> None:
    """A round court with a domed tower, in 1,048,576 triangles that are as rough as a scan's."""
    import trimesh

    court = trimesh.creation.annulus(r_min=25, r_max=40, height=18, sections=64)
    tower = trimesh.creation.capsule(height=50, radius=9, count=(16, 16))
    mesh = court + tower.apply_translation((32, 0, 25))
    while len(mesh.faces) < 1_000_000:
        mesh = mesh.subdivide()
    mesh.vertices += np.random.default_rng(0).normal(0, 0.01, mesh.vertices.shape)
    for path in paths:
        mesh.export(path)


if __name__ == "__main__":
    write(sys.argv[1:])
