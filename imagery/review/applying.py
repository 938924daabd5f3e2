"""What accepted cases do to the register."""

from collections import defaultdict

import numpy as np

from buildings.models import Retirement
from buildings.register import alterations
from buildings.register.altering import alter
from core.arrays import Geometries
from core.models import User
from imagery.review.models import Case, Comparison
from imagery.review.standing import Effect, Standing

type Plan = list[tuple[Standing, str]]
"""Each case with what accepting will do, which is empty under any other verdict."""


def apply(
    comparison: Comparison, plan: Plan, user: User | None, note: str
) -> tuple[int | None, list[int | None]]:
    """Alter the register as one change. Gives its id, if any, and each case's building."""
    layer = comparison.register
    buildings = [each.building if effect else None for each, effect in plan]
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, (each, effect) in enumerate(plan):
        rows[effect].append(row)
        if effect == Effect.SURVEY and each.change == Case.Kind.NEW:
            rows[Effect.CREATE].append(row)  # Only a building can be flagged.
    if not rows.keys() - {"", Effect.NOTHING}:
        return None, buildings

    def outlines(effect: Effect) -> Geometries:
        return np.array([plan[row][0].outline for row in rows[effect]], dtype=object)

    def ids(effect: Effect) -> list[int]:
        return [id for row in rows[effect] if (id := buildings[row])]

    creation = alterations.create(layer, outlines(Effect.CREATE))
    for row, id in zip(rows[Effect.CREATE], creation.buildings, strict=True):
        buildings[row] = id
    steps = [
        creation,
        alterations.reshape(layer, ids(Effect.RESHAPE), outlines(Effect.RESHAPE)),
        alterations.retire(ids(Effect.DEMOLISH), Retirement.DEMOLISHED),
        alterations.retire(ids(Effect.WRONG_ENTRY), Retirement.WRONG_ENTRY),
        alterations.flag(ids(Effect.SURVEY), outlines(Effect.SURVEY)),
    ]
    change = alter(layer, steps, user, note, comparison.date, comparison.model_version)
    return change.pk, buildings
