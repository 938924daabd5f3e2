"""The API for previews, layers, buildings and tiles."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Func, IntegerField, OuterRef, Prefetch
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.decorators import method_decorator
from django.views.decorators.gzip import gzip_page
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from buildings import serializers, tasks, tiles
from buildings.building_serializers import (
    BuildingDetailSerializer,
    BuildingSerializer,
    ChangeSerializer,
)
from buildings.editions.models import Edition
from buildings.models import Building, Change, Layer
from buildings.selection import select, summarise
from buildings.surroundings.sources import own_layers_around
from core.api import STARTS_JOB, accepted, user_of
from core.models import Job
from core.rest import TileView, validated

MVT = "application/vnd.mapbox-vector-tile"


def _selection(request: Request) -> dict[str, Any]:
    return validated(serializers.SelectionSerializer, request.query_params)


def _live_layer(pk: int) -> Layer:
    layers = Layer.objects.live().only("name", "revision", "created", "min_confidence", "extent")
    return get_object_or_404(layers, pk=pk)


class PreviewViewSet(viewsets.ViewSet):
    lookup_value_converter = "int"

    @extend_schema(request=serializers.ReadingSerializer, responses=STARTS_JOB)
    def create(self, request: Request) -> Response:
        """Read an upload without importing it. If the job fails, its `question` may say why."""
        order = validated(serializers.ReadingSerializer, request.data)
        return accepted(tasks.start_preview(owner=user_of(request), **order))

    @extend_schema(responses=serializers.PreviewSerializer)
    def retrieve(self, request: Request, pk: int) -> Response:
        """What the preview job with this id found."""
        previews = Job.objects.filter(task__endswith=tasks.preview_file.__name__)
        return Response(get_object_or_404(previews, pk=pk, state=Job.State.SUCCEEDED).result)


class LayerViewSet(
    mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet
):
    """Layers, newest first. A deleted one stays listed: set `deleted` to false to restore it."""

    queryset = (
        Layer.objects.select_related("upload", "night_light", "classification", "context")
        .select_related("detection__job")
        .prefetch_related(Prefetch("surroundings", Layer.objects.only("attribution")))
        .annotate(
            flaw_count=Func("flaws", function="jsonb_array_length", output_field=IntegerField()),
            edition=Edition.objects.standing()
            .filter(layer=OuterRef("pk"))
            .values("upload__name")[:1],
        )
        .defer("flaws", "schema", "context__flaws", "detection__job__log")
        .defer("detection__area", "detection__ground")
    )
    serializer_class = serializers.LayerSerializer
    lookup_value_converter = "int"
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    @extend_schema(request=serializers.ImportSerializer, responses=STARTS_JOB)
    def create(self, request: Request) -> Response:
        """Import an upload. The job's result names the layer, and its sequel classifies it."""
        order = validated(serializers.ImportSerializer, request.data)
        return accepted(tasks.start_import(owner=user_of(request), **order))

    def perform_update(self, serializer: BaseSerializer) -> None:
        self._edit(**serializer.validated_data)
        serializer.instance = self.get_object()

    def perform_destroy(self, instance: Layer) -> None:
        self._edit(deleted=True)

    @transaction.atomic
    def _edit(self, **values: Any) -> None:
        layer, user = self.get_object(), user_of(self.request)
        was_deleted = layer.deleted
        layer.amend(Change.Action.EDITED, user, **values)
        if layer.deleted != was_deleted and layer.holds != Layer.Holds.BUILDINGS:
            tasks.classify_around(layer, user)

    @extend_schema(request=serializers.SurroundingsSerializer, responses=STARTS_JOB)
    @action(detail=True, methods=["post"])
    def classify(self, request: Request, pk: int) -> Response:
        """Classify the layer again. Whatever is not given stays as it was."""
        order = validated(serializers.SurroundingsSerializer, request.data)
        return accepted(tasks.start_classification(_live_layer(pk), user_of(request), **order))

    @extend_schema(request=serializers.ExportSerializer, responses=STARTS_JOB)
    @action(detail=True, methods=["post"])
    def export(self, request: Request, pk: int) -> Response:
        """Write the layer, or a part of it, to a file. The job's `download` then gives it."""
        order = validated(serializers.ExportSerializer, request.data)
        return accepted(tasks.start_export(_live_layer(pk), user_of(request), **order))

    @extend_schema(
        parameters=[serializers.SelectionSerializer], responses=serializers.SummarySerializer
    )
    @action(detail=True)
    def summary(self, request: Request, pk: int) -> Response:
        """How many buildings each class has."""
        return Response(summarise(_live_layer(pk), **_selection(request)))

    @extend_schema(
        parameters=[serializers.SelectionSerializer],
        responses=BuildingSerializer(many=True),
    )
    @action(detail=True)
    def buildings(self, request: Request, pk: int) -> Response:
        """List or search the layer's buildings."""
        serializer = BuildingSerializer
        rows = select(_live_layer(pk), **_selection(request))
        return self._page(rows.only(*serializer.Meta.fields), serializer)

    @extend_schema(responses=serializers.FlawSerializer(many=True))
    @action(detail=True)
    def flaws(self, request: Request, pk: int) -> Response:
        """The features that the import repaired or skipped."""
        return self._page(self.get_object().flaws, serializers.FlawSerializer)

    @extend_schema(responses=ChangeSerializer(many=True))
    @action(detail=True)
    def history(self, request: Request, pk: int) -> Response:
        """Who changed what and when, newest first."""
        changes = self.get_object().changes.select_related("user", "building")
        return self._page(changes, ChangeSerializer)

    def _page(self, rows: Any, serializer: type[BaseSerializer]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)


class BuildingViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    queryset = (
        Building.with_retired.filter(layer__deleted=False)
        .select_related("layer", "classification")
        .defer("layer__flaws")
    )
    serializer_class = BuildingDetailSerializer
    lookup_value_converter = "int"


@method_decorator(gzip_page, name="dispatch")
class VectorTileView(TileView):
    """A vector tile, cached until one of its layers changes."""

    def tile(
        self, layers: list[Layer], z: int, x: int, y: int, render: Callable[[], bytes]
    ) -> HttpResponseBase:
        self.require_tile(z, x, y, tiles.MAX_ZOOM)
        version = " ".join(f"{layer.created} {layer.revision}" for layer in layers)
        return self.cached(version, lambda: (render(), MVT))


class BuildingTileView(VectorTileView):
    @extend_schema(
        operation_id="layers_tile",
        parameters=[serializers.SelectionSerializer],
        responses={(200, MVT): bytes},
    )
    def get(self, request: Request, id: int, z: int, x: int, y: int) -> HttpResponseBase:
        """Outlines in the tile layer `buildings` or, where they would be specks, `dots`.

        Here `min_confidence` is 0 unless it is given, so that a map can filter by itself.
        """
        layer = _live_layer(id)
        selection: dict[str, Any] = {"min_confidence": 0} | _selection(request)
        buildings = select(layer, **selection)
        return self.tile([layer], z, x, y, lambda: tiles.building_tile(buildings, z, x, y))


class BackgroundTileView(VectorTileView):
    @extend_schema(operation_id="layers_background_tile", responses={(200, MVT): bytes})
    def get(self, request: Request, id: int, z: int, x: int, y: int) -> HttpResponseBase:
        """Roads, water, land use and POIs, in the tile layer `background`.

        They are the layer's own, and those of the layers of POIs, roads and land use around it.
        """
        layer = _live_layer(id)
        drawn = [layer, *own_layers_around(layer)]
        return self.tile(drawn, z, x, y, lambda: tiles.background_tile(drawn, z, x, y))
