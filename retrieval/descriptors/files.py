"""Works through model files and folders of them, on all cores."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cv2

from core.errors import EavesError
from core.threads import CORES
from retrieval.meshes.files import files_in
from retrieval.meshes.formats.raw import ForeignError
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.read import SUFFIXES, read_models

BATCHES_A_CORE = 16

# The processes use the cores. OpenCV's own threads would not survive a fork.
cv2.setNumThreads(0)


@dataclass(frozen=True)
class Found[T]:
    path: Path
    part: str
    """Which model of a zip or a city file, else empty."""
    result: T

    @property
    def name(self) -> str:
        return f"{self.path}: {self.part}" if self.part else str(self.path)


@dataclass
class _Outcome[T]:
    found: list[Found[T]]
    problems: list[str]


def each_model[T](
    paths: Sequence[Path], work: Callable[[Mesh], T], warn: Callable[[str], None], up: str = ""
) -> Iterator[Found[T]]:
    """Apply `work` to each model, in order. A bad file is refused, unless a folder brought it."""
    files = [file for path in paths for file in (_models_in(path) if path.is_dir() else [path])]
    task = partial(_work_through, named=set(paths), work=work, up=up)
    for outcome in _on_all_cores(task, files):
        for problem in outcome.problems:
            warn(problem)
        yield from outcome.found


def _models_in(folder: Path) -> list[Path]:
    files = [file for file in files_in(folder) if file.suffix.lower() in SUFFIXES]
    if not files:
        raise EavesError(f"{folder} holds no 3D models. Eaves reads {', '.join(SUFFIXES)}.")
    return files


def _work_through[T](
    file: Path, named: set[Path], work: Callable[[Mesh], T], up: str
) -> _Outcome[T]:
    found, reasons = [], []

    def skip(name: str, reason: str) -> None:
        reasons.append(f"{name}: {reason}")

    try:
        for model in read_models(file, up=up, skip=skip):
            names = (name for name in (model.file, model.part) if name not in ("", file.name))
            found.append(Found(file, "/".join(names), work(model.mesh)))
    except EavesError as error:
        if file in named:
            raise EavesError(str(error)) from error  # A ChoiceError cannot leave its process.
        if not isinstance(error, ForeignError) and str(error) not in reasons:
            reasons.append(str(error))
    problems = [f"Skipped {file}: {reason.removeprefix(f'{file.name}: ')}" for reason in reasons]
    return _Outcome(found, problems)


def _on_all_cores[T](work: Callable[[Path], T], files: Sequence[Path]) -> Iterator[T]:
    workers = min(CORES, len(files))
    if workers < 2:
        yield from map(work, files)
        return
    pool = ProcessPoolExecutor(workers, get_context("fork"), initializer=_stop_quietly)
    try:
        yield from pool.map(work, files, chunksize=len(files) // (workers * BATCHES_A_CORE) + 1)
    except BrokenProcessPool as error:
        raise EavesError(
            "A process that was reading models died, perhaps for lack of memory. "
            "Give fewer or smaller files at a time."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _stop_quietly() -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_DFL)
