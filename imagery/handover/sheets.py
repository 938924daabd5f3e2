"""What the printed sheet of a case says and shows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from django.contrib.gis.db.models.functions import Distance
from django.contrib.gis.geos import GEOSGeometry
from django.utils.translation import gettext as _
from pyproj import CRS

from buildings.attribution import joint_credit
from buildings.measures import measure
from buildings.models import Feature
from buildings.surroundings.sources import sources_of
from core.arrays import Geometries
from core.crs import WGS84, transformer
from imagery.handover.frames import Frame
from imagery.models import Collection
from imagery.review import setting
from imagery.review.models import Case

WIDTH_MM, HEIGHT_MM, GAP_MM = 186, 108, 4
STREET_WITHIN_DEGREES = 0.003
NOTICEABLE_OFFSET_M = 0.5


@dataclass(frozen=True)
class Picture:
    flight: str
    collection: Collection | None
    """None if the imagery has been deleted, or the roofs came from a file."""
    neighbours: str
    """An SVG path, as are the next two."""
    footprint: str
    proposed: str


@dataclass(frozen=True)
class Sheet:
    case: Case

    @property
    def heading(self) -> tuple[str, str]:
        """A title, and the question that the visit should answer."""
        return {
            Case.Kind.NEW: (_("New building"), _("Does a building stand here?")),
            Case.Kind.DEMOLISHED: (_("Demolished building"), _("Is the building gone?")),
            Case.Kind.MODIFIED: (_("Changed building"), _("Has the building's outline changed?")),
            Case.Kind.AMBIGUOUS: (_("Unclear case"), _("What stands here?")),
        }[Case.Kind(self.case.change)]

    @property
    def drawn(self) -> GEOSGeometry | None:
        return self.case.decision.outline if self.case.decision else None

    @property
    def proposed(self) -> GEOSGeometry | None:
        return self.drawn or self.case.proposed

    @cached_property
    def flights(self) -> dict[str, Collection | None]:
        earlier = setting.earlier_imagery(self.case)
        return ({"earlier": earlier} if earlier else {}) | {"now": self.case.comparison.collection}

    @cached_property
    def frame(self) -> Frame:
        width_mm = (WIDTH_MM + GAP_MM) / len(self.flights) - GAP_MM
        subject = _shapes([self.case.footprint, self.proposed, self.case.roof])
        return Frame.around(subject, width_mm, HEIGHT_MM)

    def pictures(self) -> list[Picture]:
        """The outlines are moved onto the roofs of the flight whose offset is known."""
        case = self.case
        around = [each.geometry for each in setting.neighbours(case)]
        drawings = [_shapes(each) for each in (around, [case.footprint], [self.proposed])]
        offsets = {"earlier": (0, 0), "now": (case.east_m, case.north_m)}
        return [
            Picture(name, flight, *(self.frame.path(each, *offsets[name]) for each in drawings))
            for name, flight in self.flights.items()
        ]

    def offset_m(self) -> float | None:
        metres = math.hypot(self.case.east_m, self.case.north_m)
        return metres if metres >= NOTICEABLE_OFFSET_M else None

    def address(self) -> str:
        return setting.address_of(self.case)

    def street(self) -> str:
        point, sources = self.case.point, sources_of(self.case.comparison.register)
        near = Feature.objects.filter(
            layer__in=sources, key="highway", geometry__dwithin=(point, STREET_WITHIN_DEGREES)
        )
        named = near.exclude(name="").exclude(role="").order_by(Distance("geometry", point))
        return named.values_list("name", flat=True).first() or ""

    def areas(self) -> dict[str, float]:
        """In square metres. What was gained and lost is not known for an outline that was drawn."""
        outlines = {
            _("In the register"): self.case.footprint,
            _("As drawn") if self.drawn else _("In the imagery"): self.proposed,
        }
        areas = {name: measure(_shapes([each]))[0][0] for name, each in outlines.items() if each}
        if self.case.change == Case.Kind.MODIFIED and not self.drawn:
            areas |= {_("Gained"): self.case.gained_m2, _("Lost"): self.case.lost_m2}
        return areas

    def grid_reference(self) -> tuple[float, float] | None:
        """East and north in the register's CRS, unless that is in degrees."""
        crs = CRS(self.case.comparison.register.crs)
        return transformer(WGS84, crs).transform(*self.case.point) if crs.is_projected else None

    def credits(self) -> str:
        flights = (each.attribution for each in self.flights.values() if each)
        return joint_credit(self.case.comparison.register.credits, *flights)


def _shapes(outlines: Iterable[GEOSGeometry | None]) -> Geometries:
    return shapely.from_wkb(np.array([bytes(each.wkb) for each in outlines if each], object))
