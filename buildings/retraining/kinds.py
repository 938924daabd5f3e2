"""What `core.versions` is told of the shape and use models, and which of them are in use."""

from pathlib import Path

from django.utils.translation import gettext_noop

from buildings.classification import Models, classify
from buildings.footprints import ReadOptions
from buildings.formats.read import read_footprints
from buildings.records import Columns, read_records
from buildings.retraining import scoring
from buildings.retraining.layers import load_lessons
from buildings.shape import model as shape
from buildings.use import model as use
from core.progress import Progress, between
from core.versions.comparison import Comparison
from core.versions.kinds import Kind
from core.versions.models import Version

# An L and a U, since a plain block would not reach the shape model's network.
SAMPLE = Path(__file__).parent / "sample.csv"


def models_in_use() -> Models:
    with Version.in_use("shape").folder() as one, Version.in_use(use.TASK).folder() as other:
        return Models.load([one, other])


def _try_out(folder: Path) -> None:
    footprints = read_footprints(SAMPLE, ReadOptions())
    records = read_records(footprints, Columns())
    classify(footprints.outlines, records, footprints.context, Models.load([folder]), explain=True)


def _compare(candidate: Path, current: Path, progress: Progress) -> Comparison:
    lessons = load_lessons(None, between(progress, 0, 0.4))
    models = use.UseModel.load(candidate), use.UseModel.load(current)
    return scoring.compare(*models, lessons, between(progress, 0.4, 1))


USE = Kind(
    title=gettext_noop("Use"),
    purpose=gettext_noop("Says whether each building is residential, and of which type it is."),
    shipped=use.SHIPPED / "trees",
    headlines={
        gettext_noop("Score in cities it never saw"): ("unseen city", "mean", "macro-F1"),
        gettext_noop("Score where it learnt, on hidden blocks"): ("same city", "mean", "macro-F1"),
        gettext_noop("Score of always giving one answer"): ("unseen city", "mean", "trivial"),
    },
    try_out=_try_out,
    compare=_compare,
)
SHAPE = Kind(
    title=gettext_noop("Shape"),
    purpose=gettext_noop("Gives each outline its letter, such as L, T or U."),
    shipped=shape.SHIPPED,
    headlines={
        gettext_noop("Test outlines right"): ("letters", "test", "accuracy"),
        gettext_noop("Right when roughly drawn"): (
            "letters",
            "extra vertices, 2.0% noise, turned",
            "accuracy",
        ),
        gettext_noop("Odd outlines called “other”"): ("no letter", "all", "called other"),
    },
    try_out=_try_out,
)
