"""Describing models: beside all-pairs QDAH, and beside trimesh's loading of a million triangles."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import trimesh

from benchmarks.plain_describe import all_pairs_qdah
from benchmarks.timing import timed
from core.arrays import Floats, Mask
from retrieval.descriptors.description import describe
from retrieval.descriptors.qdah import GRID_PX, qdah
from retrieval.descriptors.silhouettes import projections
from retrieval.meshes.alignment import normalised
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.read import read_models

HEADER = (f"QDAH at {GRID_PX} px, on one core", "ms a model", "Times faster", "Mean error")
LARGE_HEADER = ("A million triangles", "Eaves s", "MB", "trimesh s", "MB", "Allowed s")
SAMPLE_MODELS = 20
ROUNDS = 3
LARGE_FORMATS = ("glb", "ply", "stl", "obj")
ALWAYS_ALLOWED_SECONDS = 2
WRITE_LARGE = "import sys, benchmarks.describe as suite; suite.write_large(sys.argv[1:])"
LOAD = "import sys, trimesh; trimesh.load_mesh(sys.argv[1])"
DESCRIBE = """
import sys
from functools import partial
from pathlib import Path
from retrieval.descriptors.description import describe
from retrieval.meshes.read import read_models
describe(next(read_models(Path(sys.argv[1]))).mesh)
"""


def rows(library: Path) -> Iterator[list[str]]:
    """On evenly picked models. The error is the distance from the all-pairs histogram."""
    files = sorted(library.glob("*.glb"))
    picked = files[:: max(len(files) // SAMPLE_MODELS, 1)][:SAMPLE_MODELS]
    methods: tuple[Callable, ...] = (
        partial(_histograms, all_pairs_qdah),
        partial(_histograms, qdah),
        describe,
    )
    seconds, errors = np.zeros(len(methods)), []
    # In turns, so that a slow spell of the machine falls on all alike.
    for file in picked:
        mesh, results = next(read_models(file)).mesh, []
        for number, method in enumerate(methods):
            began = time.process_time()
            results.append(method(mesh))
            seconds[number] += time.process_time() - began
        errors.append(np.linalg.norm(np.subtract(*results[:2]), axis=1))
    slow_ms, fast_ms, whole_ms = 1000 * seconds / len(picked)
    error = np.mean(errors)
    yield [f"Five views of {len(picked)} models, all pairs", f"{slow_ms:.0f}", "1", ""]
    yield [
        "The same, as Eaves does it",
        f"{fast_ms:.1f}",
        f"{slow_ms / fast_ms:.0f}",
        f"{error:.3f}",
    ]
    yield ["All of Eaves' vectors", f"{whole_ms:.1f}", f"{slow_ms / whole_ms:.0f}", ""]


def _histograms(method: Callable[[Mask], Floats], mesh: Mesh) -> list[Floats]:
    return [method(view) for view in projections(normalised(mesh))]


def large_rows(scratch: Path) -> Iterator[list[str]]:
    """Whole processes, in turns. Eaves' reads the file and makes every vector."""
    files = [scratch / f"large.{suffix}" for suffix in LARGE_FORMATS]
    # In a child, since no child's peak memory is reported as less than this process's.
    timed([sys.executable, "-c", WRITE_LARGE, *files])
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


def write_large(paths: list[str]) -> None:
    """A round court with a domed tower, in 1,048,576 triangles that are as rough as a scan's."""
    court = trimesh.creation.annulus(r_min=25, r_max=40, height=18, sections=64)
    tower = trimesh.creation.capsule(height=50, radius=9, count=(16, 16))
    mesh = court + tower.apply_translation((32, 0, 25))
    while len(mesh.faces) < 1_000_000:
        mesh = mesh.subdivide()
    mesh.vertices += np.random.default_rng(0).normal(0, 0.01, mesh.vertices.shape)
    for path in paths:
        mesh.export(path)
