"""How long work tells its caller, a job or a terminal, how far it has come."""

from collections.abc import Callable

type Progress = Callable[[float, str], None]
"""Takes the share that is done, from 0 to 1, and what is happening now."""


def silent(done: float, message: str) -> None:
    """Report to nobody."""


def between(progress: Progress, start: float, end: float) -> Progress:
    """Let one step count from 0 to 1 while the whole moves from `start` to `end`."""
    return lambda done, message: progress(start + done * (end - start), message)
