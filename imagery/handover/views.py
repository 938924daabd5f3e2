"""The pages to print for site visits, and the pictures on them."""

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from core.errors import EavesError
from imagery.handover.sheets import Sheet
from imagery.mosaics import mosaic_of
from imagery.review.models import Case, Comparison

SHEETS_AT_ONCE = 50
LIVE = Comparison.objects.filter(deleted=False, register__deleted=False)
CASES = (
    Case.objects.filter(comparison__in=LIVE)
    .select_related("building", "decision__user", "comparison__register", "comparison__collection")
    .defer("comparison__offsets", "comparison__register__flaws", "comparison__collection__mosaic")
)


@never_cache
@require_safe
def case_sheet(request: HttpRequest, id: int) -> HttpResponse:
    case = get_object_or_404(CASES, pk=id)
    return _sheets(request, CASES.filter(pk=id), case.comparison, _("Case %(id)s") % {"id": id})


@never_cache
@require_safe
def site_visits(request: HttpRequest, id: int) -> HttpResponse:
    comparison = get_object_or_404(LIVE, pk=id)
    visits = CASES.filter(comparison=comparison, state=Case.State.VISIT)
    return _sheets(request, visits, comparison, _("Site visits of %(name)s") % {"name": comparison})


def _sheets(
    request: HttpRequest, cases: QuerySet[Case], comparison: Comparison, title: str
) -> HttpResponse:
    # PostGIS sorts points along a Hilbert curve, so neighbours follow each other in the pile.
    page = Paginator(cases.order_by("point", "id"), SHEETS_AT_ONCE).get_page(
        request.GET.get("page")
    )
    context = {"title": title, "comparison": comparison, "page": page}
    return render(request, "cases.html", context | {"sheets": [Sheet(case) for case in page]})


@never_cache
@require_safe
def picture(request: HttpRequest, id: int, flight: str) -> HttpResponse:
    sheet = Sheet(get_object_or_404(CASES, pk=id))
    if not (collection := sheet.flights.get(flight)):
        raise Http404("This case has no such imagery.")
    try:
        return HttpResponse(sheet.frame.photograph(mosaic_of(collection)), "image/jpeg")
    except EavesError as error:
        raise Http404(str(error)) from error
