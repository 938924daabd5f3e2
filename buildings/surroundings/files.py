"""From an ordinary GIS file of POIs, roads or land use to the context that the use model reads."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import shapely

from buildings.context import Context
from buildings.footprints import Footprints
from buildings.formats.read import stem_of
from buildings.records import texts
from buildings.surroundings.kinds import LAND_USE, LEFT_OUT, OTHER, Kind
from buildings.surroundings.meanings import Meanings, categories_of, completed, simplified
from core.arrays import Texts
from core.errors import ChoiceError


def title_of(features: Footprints, file_name: str) -> str:
    """The file's name, and its layer's if that differs: one file may bring all three kinds."""
    stem = stem_of(file_name)
    return " ".join(dict.fromkeys([stem, features.layer or stem]))


@dataclass(frozen=True)
class Categorised:
    """A file's features, each with its plain category."""

    features: Footprints
    kind: Kind
    meanings: Meanings
    """With nothing left open."""
    categories: Texts

    @classmethod
    def of(cls, features: Footprints, kind: Kind, meanings: Meanings, file_name: str) -> Self:
        table = simplified(features.attributes)
        meanings = completed(meanings, table, kind, title_of(features, file_name))
        categories = categories_of(table, kind, meanings)
        return cls(replace(features, attributes=table), kind, meanings, categories)

    def context(self) -> Context:
        """Give each feature its category's tag. Raises a `ChoiceError` if none says anything."""
        table = self.features.attributes
        if set(self.categories) <= ({LEFT_OUT, OTHER} if self.kind is LAND_USE else {LEFT_OUT}):
            raise ChoiceError(
                f"None of the {self.kind.wanted.noun} has a category that Eaves can use. "
                "Say which column holds their categories, or what they are.",
                "category-column",
                table.column_names,
            )
        # The places of a multipoint may be far apart, with nothing at their centre.
        geometry = self.features.outlines
        scattered = shapely.get_type_id(geometry) == shapely.GeometryType.MULTIPOINT
        points, whole = shapely.get_parts(geometry[scattered], return_index=True)
        rows = np.concatenate([np.flatnonzero(~scattered), np.flatnonzero(scattered)[whole]])
        names, which = np.unique(self.categories[rows].astype(str), return_inverse=True)
        tags = [self.kind.categories[name].tag.partition("=")[::2] for name in names]
        key, value = np.array(tags, dtype=object)[which].T
        name = texts(table, self.meanings.name or "", "name-column")[rows]
        geometry = np.concatenate([geometry[~scattered], points])
        return Context(geometry, key, value, name, partial=True)[key != ""]
