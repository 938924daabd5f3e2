"""The `classify` command, beside the two papers done plainly and the cost of just reading."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.timing import Run, timed

HEADER = ("Extract", "Eaves, s", "MB", "Plain papers, s", "MB", "Times faster", "Read and write, s")
ROUNDS = 5


def rows(extracts: list[Path], scratch: Path, sample: int) -> Iterator[list[str]]:
    for extract in extracts:
        # In turns, so that a slow spell of the machine falls on all three alike.
        rounds = [_round(extract, scratch / "out.gpkg", sample) for _ in range(ROUNDS)]
        seconds, mb, plain_seconds, plain_mb, floor = map(median, zip(*rounds, strict=True))
        yield [
            extract.name,
            *(f"{seconds:.1f}", f"{mb:.0f}", f"{plain_seconds:.1f}", f"{plain_mb:.0f}"),
            *(f"{plain_seconds / seconds:.1f}", f"{floor:.1f}"),
        ]


def _round(extract: Path, output: Path, sample: int) -> tuple[float, ...]:
    def run(*arguments: str | Path) -> Run:
        output.unlink(missing_ok=True)
        return timed([sys.executable, "-m", *arguments])

    eaves = run("eaves", "classify", extract, "-o", output)
    plain = run("benchmarks.plain_classify", extract, output, str(sample))
    floor = run("benchmarks.read_and_write", extract, output)
    plain_seconds = plain.seconds + float(plain.output)
    return eaves.seconds, eaves.peak_mb, plain_seconds, plain.peak_mb, floor.seconds
