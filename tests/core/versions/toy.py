"""A task that has nothing to do with buildings. Its model is a number, which is also its score."""

from pathlib import Path

from core.cards import Card
from core.versions.comparison import Comparison, Outcome, Trial
from core.versions.kinds import Kind


def write(folder, score, **fields):
    folder.mkdir(exist_ok=True)
    (folder / "weights.txt").write_text(str(score))
    card = {"task": "toy", "method": "guess", "version": f"toy-{score}".replace(".", "_")}
    Card(**card | {"scores": {"test": score}} | fields).write(folder)
    return folder


def run(folder):
    return float((folder / "weights.txt").read_text())


def compare(candidate, current, progress):
    outcomes = [Outcome(score, [], [[1]]) for score in (run(candidate), run(current), 0.0)]
    return Comparison("", "", "", ["toy"], [Trial("At play", "", *outcomes, margin=0.01)], [])


def kind(shipped: Path):
    return Kind("Toy", "Plays.", write(shipped, 0.5), {"Test": ["test"]}, run, compare)
