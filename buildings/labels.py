"""What is known of a building's use and shape, and the words for it."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Floats, Integers, Mask, Texts

RESIDENTIAL, NON_RESIDENTIAL = "residential", "non_residential"
RECORDED, CORRECTED, PREDICTED = "recorded", "corrected", "predicted"

RESIDENTIAL_FROM = 0.5
"""A building is predicted to be residential from this probability up."""

TYPES_OF_USE = {
    RESIDENTIAL: ("house", "apartments"),
    NON_RESIDENTIAL: ("commercial", "industrial", "civic", "ancillary"),
}
USE_TYPES = tuple(name for names in TYPES_OF_USE.values() for name in names)
USE_OF_TYPE = {name: use for use, names in TYPES_OF_USE.items() for name in names}


@dataclass(frozen=True)
class Labels:
    """What the source records and people have corrected, for each building. Never a prediction.

    A correction outranks a record, and a type counts only if it is one of the use's own.
    """

    recorded_use: Texts
    corrected_use: Texts
    recorded_type: Texts
    corrected_type: Texts
    corrected_shape: Texts

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def use(self) -> Texts:
        return either(self.corrected_use, self.recorded_use)

    @cached_property
    def use_source(self) -> Texts:
        return _source(self.corrected_use, self.use)

    @cached_property
    def use_type(self) -> Texts:
        recorded = np.where(are_types_of(self.use, self.recorded_type), self.recorded_type, "")
        return either(self.corrected_type, recorded)

    @cached_property
    def use_type_source(self) -> Texts:
        return _source(self.corrected_type, self.use_type)


def either(first: Texts, otherwise: Texts | str) -> Texts:
    return np.where(first == "", otherwise, first)


def predicted_use(p_residential: Floats) -> Texts:
    return np.where(p_residential >= RESIDENTIAL_FROM, RESIDENTIAL, NON_RESIDENTIAL)


def are_types_of(uses: Texts, types: Texts) -> Mask:
    fits = [(uses == use) & np.isin(types, names) for use, names in TYPES_OF_USE.items()]
    return np.logical_or.reduce(fits)


def _source(corrected: Texts, known: Texts) -> Texts:
    sources = np.array(["", RECORDED, CORRECTED], dtype=object)
    return sources[(known != "").astype(int) + (corrected != "")]
