"""The API for districts, a layer's breakdown, and estimates of residents."""

from django.http import Http404, HttpResponse
from django.utils.decorators import method_decorator
from django.utils.http import content_disposition_header
from django.views.decorators.gzip import gzip_page
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from buildings.districts import editing, estimates, serializers, tasks
from buildings.districts.breakdown import breakdown
from buildings.districts.census import census_of
from buildings.districts.models import Assumptions, District
from buildings.districts.spreadsheet import DELIMITERS, as_csv
from buildings.downloads import file_stem
from buildings.models import Building, Layer
from buildings.serializers import AreaSerializer
from core.api import STARTS_JOB, accepted, user_of
from core.rest import AcceptAnything, validated

CSV = "text/csv"


@method_decorator(gzip_page, name="dispatch")
class LayerSummaryViewSet(viewsets.GenericViewSet):
    queryset = Layer.objects.live().filter(holds=Layer.Holds.BUILDINGS).defer("flaws", "schema")
    lookup_value_converter = "int"

    @extend_schema(responses=serializers.BreakdownSerializer)
    @action(detail=True)
    def breakdown(self, request: Request, pk: int) -> Response:
        """Buildings, areas and residents, by class and by district."""
        summary = breakdown(census_of(self.get_object()))
        return Response(serializers.BreakdownSerializer(summary).data)

    @extend_schema(parameters=[serializers.DelimiterSerializer], responses={(200, CSV): bytes})
    @action(detail=True, url_path="breakdown/csv", content_negotiation_class=AcceptAnything)
    def table(self, request: Request, pk: int) -> HttpResponse:
        """The breakdown as a table for a spreadsheet."""
        layer = self.get_object()
        delimiter = validated(serializers.DelimiterSerializer, request.query_params)["delimiter"]
        name = content_disposition_header(True, f"{file_stem(layer)}-summary.csv")
        content = as_csv(census_of(layer), DELIMITERS[delimiter])
        return HttpResponse(content, f"{CSV}; charset=utf-8", headers={"Content-Disposition": name})

    @extend_schema(request=serializers.BoundariesSerializer, responses=STARTS_JOB)
    @action(detail=True, methods=["post"])
    def districts(self, request: Request, pk: int) -> Response:
        """Load the layer's districts from an upload, in place of any that it has."""
        order = validated(serializers.BoundariesSerializer, request.data)
        return accepted(tasks.start_loading(self.get_object(), user_of(request), **order))

    @extend_schema(responses={204: None})
    @districts.mapping.delete
    def remove_districts(self, request: Request, pk: int) -> Response:
        """Take the districts off. The history keeps their populations."""
        editing.remove_districts(self.get_object(), user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @action(detail=True, methods=["patch"], serializer_class=serializers.AssumptionsSerializer)
    def assumptions(self, request: Request, pk: int) -> Response:
        """Change what the estimates assume. Null lets Eaves choose."""
        layer = self.get_object()
        values = validated(serializers.AssumptionsSerializer, request.data)
        editing.edit_assumptions(layer, user_of(request), **values)
        return Response(self.get_serializer(Assumptions.of(layer)).data)

    @extend_schema(parameters=[AreaSerializer], responses=serializers.AreaResidentsSerializer)
    @action(detail=True)
    def residents(self, request: Request, pk: int) -> Response:
        """How many people live in the layer's buildings, or in those that touch an area."""
        order = validated(AreaSerializer, request.query_params)
        return Response(estimates.of_area(self.get_object(), **order))


class BuildingResidentsViewSet(viewsets.GenericViewSet):
    queryset = (
        Building.objects.filter(layer__deleted=False).select_related("layer").defer("layer__flaws")
    )
    serializer_class = serializers.BuildingResidentsSerializer
    lookup_value_converter = "int"

    @action(detail=True)
    def residents(self, request: Request, pk: int) -> Response:
        """How many people live in the building, and what that rests on."""
        if not (estimate := estimates.of_building(self.get_object().layer, pk)):
            raise Http404("The layer does not count this detection, so it has no residents.")
        return Response(self.get_serializer(estimate).data)


@method_decorator(gzip_page, name="dispatch")
class DistrictViewSet(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, viewsets.GenericViewSet):
    """A district, with its boundary. A layer's breakdown lists them."""

    queryset = District.objects.filter(layer__deleted=False)
    serializer_class = serializers.DistrictSerializer
    lookup_value_converter = "int"
    http_method_names = ["get", "patch", "head", "options"]

    def perform_update(self, serializer: BaseSerializer) -> None:
        serializer.instance = district = self.get_object()
        editing.edit_district(district, user_of(self.request), **serializer.validated_data)
