"""Describing models, beside QDAH on all pairs of pixels."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.plain_describe import all_pairs_qdah
from core.arrays import Floats, Mask
from retrieval.descriptors.description import describe
from retrieval.descriptors.qdah import GRID_PX, qdah
from retrieval.descriptors.silhouettes import projections
from retrieval.meshes.alignment import normalised
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.read import read_models

HEADER = (f"QDAH at {GRID_PX} px, on one core", "ms a model", "Times faster", "Mean error")
SAMPLE_MODELS = 20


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
            with threadpool_limits(1):  # Idle threads spin, which would count as processor time.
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
