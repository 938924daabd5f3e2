"""The `classify` command, beside the two papers done plainly and the cost of just reading."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import timed

HEADER = ("Extract", "Eaves, s", "MB", "Plain papers, s", "MB", "Times faster", "Read and write, s")
REPEATS = 5


def rows(extracts: list[Path], scratch: Path, sample: int) -> Iterator[list[str]]:
    python = [sys.executable, "-m"]
    for extract in extracts:
        ours, plain, floor = (scratch / f"{extract.name}-{n}.gpkg" for n in range(3))
        eaves = timed([*python, "eaves", "classify", extract, "-o", ours], REPEATS)
        baseline = timed([*python, "benchmarks.plain_classify", extract, plain, str(sample)])
        reading = timed([*python, "benchmarks.read_and_write", extract, floor], REPEATS)
        baseline_seconds = baseline.seconds + float(baseline.output)
        yield [
            extract.name,
            *(f"{eaves.seconds:.1f}", f"{eaves.peak_mb:.0f}"),
            *(f"{baseline_seconds:.1f}", f"{baseline.peak_mb:.0f}"),
            f"{baseline_seconds / eaves.seconds:.1f}",
            f"{reading.seconds:.1f}",
        ]
