"""Talking to the person at the terminal. Standard output is kept for results."""

import sys
from collections.abc import Sequence


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def show_progress(done: float, message: str) -> None:
    say(f"{done:4.0%}  {message}")


def print_table(header: Sequence[str], rows: Sequence[Sequence[str | float]]) -> None:
    """Print a result as a Markdown table, which reads well in a terminal and pastes into docs."""
    cells = [
        [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    for row in (header, ["-" * width for width in widths], *cells):
        print("|", " | ".join(map(str.ljust, row, widths, strict=True)), "|")
