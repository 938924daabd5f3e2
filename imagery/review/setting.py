"""What surrounds a case: its neighbours, its address, and the same place in earlier years."""

import math

from django.contrib.gis.db.models.functions import Distance
from django.contrib.gis.geos import Polygon
from django.db.models import QuerySet

from buildings.models import Building
from buildings.selection import select
from core.models import Job
from imagery.models import Collection
from imagery.review.models import Case, detection_of

NEIGHBOURS_WITHIN_M, ADDRESS_WITHIN_M = 30.0, 300.0
MAX_NEIGHBOURS = 200
METRES_PER_DEGREE = 111_320.0


def degrees_per_metre(latitude: float) -> tuple[float, float]:
    """East and north, to within 1%."""
    return 1 / METRES_PER_DEGREE / math.cos(math.radians(latitude)), 1 / METRES_PER_DEGREE


def neighbours(case: Case) -> list[Building]:
    """The register's other buildings around it, nearest first."""
    others = _around(case, NEIGHBOURS_WITHIN_M).exclude(pk=case.building_id or 0)
    return list(others.only("geometry")[:MAX_NEIGHBOURS])


def address_of(case: Case) -> str:
    """Its building's or, failing that, the nearest."""
    if case.building and case.building.address:
        return case.building.address
    addresses = (
        _around(case, ADDRESS_WITHIN_M).exclude(address="").values_list("address", flat=True)
    )
    return f"near {nearest}" if (nearest := addresses.first()) else ""


def earlier_imagery(case: Case) -> Collection | None:
    """The imagery that an earlier detection came from, or else the last flight before this one."""
    comparison = case.comparison
    here = Collection.objects.defer("mosaic").exclude(pk=comparison.collection_id or 0)
    here = here.filter(job__state=Job.State.SUCCEEDED, extent__intersects=case.point)
    detection = detection_of(comparison.register)
    if detection and (own := here.filter(detections=detection).first()):
        return own
    date = comparison.date
    return here.filter(date__lt=date).order_by("-date", "-id").first() if date else None


def _around(case: Case, reach_m: float) -> QuerySet[Building]:
    outlines = [outline.extent for outline in (case.footprint, case.proposed) if outline]
    wests, souths, easts, norths = zip(*outlines, strict=True)
    along, up = (reach_m * degrees for degrees in degrees_per_metre(case.point.y))
    box = min(wests) - along, min(souths) - up, max(easts) + along, max(norths) + up
    near = select(case.comparison.register).filter(geometry__bboverlaps=Polygon.from_bbox(box))
    return near.order_by(Distance("geometry", case.point))
