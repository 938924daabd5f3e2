"""The API for newer editions of a layer."""

from django.contrib.gis.geos import GEOSGeometry
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from buildings.editions import serializers, tasks
from buildings.editions.models import Edition
from core.api import STARTS_JOB, accepted, user_of
from core.rest import validated


class EditionViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    queryset = Edition.objects.filter(layer__deleted=False).select_related("upload")
    serializer_class = serializers.EditionSerializer
    lookup_value_converter = "int"

    @extend_schema(request=serializers.EditionOrderSerializer, responses=STARTS_JOB)
    def create(self, request: Request) -> Response:
        """Compare an upload with a layer, changing nothing. The job's result names the edition."""
        order = validated(serializers.EditionOrderSerializer, request.data)
        return accepted(tasks.start_preview(owner=user_of(request), **order))

    @extend_schema(
        parameters=[serializers.DifferenceFilterSerializer],
        responses=serializers.DifferenceSerializer(many=True),
    )
    @action(detail=True)
    def differences(self, request: Request, pk: int) -> Response:
        """What it would do to each building. Once it is applied, the history has that."""
        asked = validated(serializers.DifferenceFilterSerializer, request.query_params)
        area = asked.get("area") and GEOSGeometry(asked["area"], srid=4326)
        lookups = {
            "fate__in": asked.get("fate"),
            "ours": asked.get("ours"),
            "outline__intersects": area,
        }
        rows = self.get_object().differences.filter(**{k: v for k, v in lookups.items() if v})
        page = serializers.DifferenceSerializer(self.paginate_queryset(rows), many=True)
        return self.get_paginated_response(page.data)

    @extend_schema(request=None, responses=STARTS_JOB)
    @action(detail=True, methods=["post"])
    def apply(self, request: Request, pk: int) -> Response:
        """Update the layer as one change, which can be undone. The job's sequel classifies it."""
        return accepted(tasks.start_update(self.get_object(), user_of(request)))
