"""Shape and use for a set of buildings. The `classify` command and the job both call this."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from buildings.context import Context
from buildings.labels import CORRECTED, PREDICTED, RESIDENTIAL, either, predicted_use
from buildings.records import Records
from buildings.results import Results
from buildings.scenes import scenes
from buildings.shape.model import SHAPES, ShapeModel, likeliest
from buildings.use.model import UseModel
from core.arrays import Floats, Geometries, Integers, Mask, Texts
from core.cards import Card
from core.crs import WGS84
from core.errors import EavesError
from core.progress import Progress, between, silent

DECIMALS = 4


@dataclass(frozen=True)
class Models:
    shape: ShapeModel
    use: UseModel

    @classmethod
    def load(cls, folders: Sequence[Path] = ()) -> Self:
        """Load the models in these folders, and the shipped one for a task that has none."""
        by_task = {Card.read(folder).task: folder for folder in folders}
        if len(by_task) < len(folders) or by_task.keys() - {"shape", "use"}:
            raise EavesError("Give at most one shape model and one use model.")
        return cls(ShapeModel.load(by_task.get("shape")), UseModel.load(by_task.get("use")))


@dataclass(frozen=True)
class Predictions:
    shape_probabilities: Floats
    """A row for each building, and a column for each of `SHAPES`."""
    p_residential: Floats
    type_if_residential: Texts
    type_if_not: Texts
    reasons: Texts
    """For each building, a list of the reasons for its probability, if they were asked for."""
    shape_version: str
    use_version: str
    use_basis: str
    """A sentence on what the predicted uses rest on."""

    def __getitem__(self, rows: Mask) -> Self:
        values: list[Any] = [
            each if isinstance(each, str) else each[rows] for each in vars(self).values()
        ]
        return type(self)(*values)

    @property
    def shape(self) -> Texts:
        return likeliest(self.shape_probabilities)

    @property
    def shape_confidence(self) -> Floats:
        return self.shape_probabilities.max(axis=1)


def require_cover(context: Context, name: str, outlines: Geometries) -> None:
    """Refuse another file's context if it is nowhere near: the extract or a CRS must be wrong."""
    if not context.around(outlines, WGS84):
        raise EavesError(f"{name} does not cover these buildings. Check the extract and their CRS.")


def classify(
    outlines: Geometries,
    records: Records,
    context: Context,
    models: Models,
    night_light: Path | None = None,
    progress: Progress = silent,
    explain: bool = False,
) -> Predictions:
    """Predict the shape and the use of these WGS 84 outlines."""
    radiance = None
    if night_light:
        from buildings.night_light import sample_night_light  # rasterio is slow to load

        radiance = sample_night_light(night_light, outlines)

    shapes = np.empty((len(outlines), len(SHAPES)))
    p_residential = np.empty(len(outlines))
    types = np.empty((2, len(outlines)), dtype=object)
    reasons = np.empty(len(outlines), dtype=object)
    uses, done = [], 0.0
    with ThreadPoolExecutor(1) as beside:
        for rows, scene in scenes(outlines, records, context, radiance):
            share = len(rows) / len(outlines)
            shaping = beside.submit(models.shape.probabilities, scene.outlines)
            use = models.use.predict(scene, between(progress, done, done + share), explain)
            shapes[rows], p_residential[rows] = shaping.result(), use.p_residential
            types[:, rows], reasons[rows] = use.types, use.reasons
            uses.append(use)
            done += share
    return Predictions(
        shape_probabilities=shapes.round(DECIMALS),
        p_residential=p_residential.round(DECIMALS),
        type_if_residential=types[0],
        type_if_not=types[1],
        reasons=reasons,
        shape_version=models.shape.card.version,
        use_version=", ".join(dict.fromkeys(use.version for use in uses)),
        use_basis=" ".join(dict.fromkeys(use.basis for use in uses)),
    )


def combine(
    records: Records, predictions: Predictions, area_m2: Floats, courtyards: Integers
) -> Results:
    """What a file says of each building. A prediction never replaces what is known."""
    use = either(records.use, predicted_use(predictions.p_residential))
    likeliest_type = np.where(
        use == RESIDENTIAL, predictions.type_if_residential, predictions.type_if_not
    )
    return Results(
        source_id=records.source_id,
        shape=either(records.corrected_shape, predictions.shape),
        shape_confidence=predictions.shape_confidence,
        use=use,
        use_source=either(records.use_source, PREDICTED),
        p_residential=predictions.p_residential,
        area_m2=area_m2,
        courtyards=courtyards,
        use_type=either(records.use_type, likeliest_type),
        use_type_source=either(records.use_type_source, PREDICTED),
        shape_source=np.where(records.corrected_shape == "", PREDICTED, CORRECTED),
    )
