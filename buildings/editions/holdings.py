"""A layer's buildings as they stand, with what was done to them here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from buildings.records import Records
from core.arrays import Geometries, Integers, Mask, Texts


@dataclass(frozen=True)
class Holdings:
    """One entry for each building that the layer has or once had. Outlines are in WGS 84."""

    crs: CRS
    """The layer's own."""
    ids: Integers
    outlines: Geometries
    official: Geometries
    """The outline as the source last gave it, which differs if it was reshaped here since."""
    attributes: pa.Table
    records: Records
    own_prefix: str
    """Starts the id of a building that was made here, until an edition has it."""
    retired_here: Mask
    """A person found it demolished, or a wrong entry."""
    gone: Mask
    """An earlier edition dropped it, or its creation was reverted."""

    def __len__(self) -> int:
        return len(self.ids)

    def are_own(self, ids: Texts) -> Mask:
        return np.array([id.startswith(self.own_prefix) for id in ids], dtype=bool)

    @cached_property
    def made_here(self) -> Mask:
        return self.are_own(self.records.source_id)

    @cached_property
    def standing(self) -> Mask:
        return ~self.retired_here & ~self.gone

    @cached_property
    def reshaped_here(self) -> Mask:
        return ~shapely.equals_exact(self.outlines, self.official)
