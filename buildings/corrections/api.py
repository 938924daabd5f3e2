"""The API for corrections, their history and the review queues."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from buildings.building_serializers import ChangeSerializer
from buildings.corrections import queues, serializers, tasks
from buildings.corrections.correcting import Correction
from buildings.models import Building, Change, Layer
from buildings.register.altering import revert
from buildings.selection import select
from core.api import STARTS_JOB, accepted, user_of
from core.jobs.queue import start
from core.rest import validated

MAX_BUILDINGS_WITHOUT_JOB = 5000
CHANGED = {201: ChangeSerializer}


def _changed(change: Change) -> Response:
    return Response(ChangeSerializer(change).data, status.HTTP_201_CREATED)


class BuildingCorrectionViewSet(viewsets.GenericViewSet):
    queryset = Building.with_retired.filter(layer__deleted=False)
    lookup_value_converter = "int"

    @extend_schema(request=serializers.BuildingCorrectionSerializer, responses=CHANGED)
    @action(detail=True, methods=["post"])
    def correct(self, request: Request, pk: int) -> Response:
        """Correct or confirm the building's use, type or shape, or withdraw a correction."""
        order = validated(serializers.BuildingCorrectionSerializer, request.data)
        return _changed(tasks.correct_building(self.get_object(), user_of(request), **order))

    @extend_schema(responses=serializers.EditSerializer(many=True))
    @action(detail=True)
    def history(self, request: Request, pk: int) -> Response:
        """What was done to the building, alone or in a selection, newest first."""
        related = (
            f"{change}__{part}"
            for change in ("change", "undone_by")
            for part in ("user", "building")
        )
        edits = self.get_object().edits.select_related(*related)
        page = serializers.EditSerializer(self.paginate_queryset(edits), many=True)
        return self.get_paginated_response(page.data)


class LayerCorrectionViewSet(viewsets.GenericViewSet):
    queryset = Layer.objects.live().defer("flaws")
    lookup_value_converter = "int"

    @extend_schema(
        request=serializers.SelectionCorrectionSerializer, responses=CHANGED | STARTS_JOB
    )
    @action(detail=True, methods=["post"])
    def correct(self, request: Request, pk: int) -> Response:
        """Correct a selection as one change. For many buildings, a job does it."""
        layer, user = self.get_object(), user_of(request)
        order = validated(serializers.SelectionCorrectionSerializer, request.data)
        correction = Correction(order["field"], order["value"])
        targets = correction.targets(select(layer, **order["selection"]), order["overwrite"])
        if not targets.order_by()[MAX_BUILDINGS_WITHOUT_JOB:].exists():
            return _changed(tasks.correct_selection(layer, user, **order))
        return accepted(start(tasks.correct_many, f"Correct {layer.name}", user, layer=pk, **order))

    @extend_schema(
        request=serializers.SelectionCorrectionSerializer,
        responses=serializers.CorrectionCountSerializer,
    )
    @action(detail=True, methods=["post"], url_path="correct/count")
    def count(self, request: Request, pk: int) -> Response:
        """How many buildings the same request to `correct` would meet. Nothing changes."""
        order = validated(serializers.SelectionCorrectionSerializer, request.data)
        buildings = select(self.get_object(), **order["selection"])
        return Response(Correction(order["field"], order["value"]).count(buildings))

    @extend_schema(
        parameters=[serializers.QueueChoiceSerializer], responses=serializers.QueueSerializer
    )
    @action(detail=True)
    def review(self, request: Request, pk: int) -> Response:
        """The buildings whose use would `teach` the most, or whose record the model `doubts`."""
        layer = self.get_object()
        choice = validated(serializers.QueueChoiceSerializer, request.query_params)
        ids, count = queues.QUEUES[choice["queue"]](layer, choice["limit"])
        return Response({"buildings": ids, "count": count, "unlearnt": queues.unlearnt(layer)})


class ChangeViewSet(viewsets.ViewSet):
    lookup_value_converter = "int"

    @extend_schema(request=serializers.UndoSerializer, responses=CHANGED | STARTS_JOB)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: int) -> Response:
        """Undo a change, except where a later one stands. For many buildings, a job does it."""
        change = get_object_or_404(Change, pk=pk, layer__deleted=False)
        user = user_of(request)
        buildings = validated(serializers.UndoSerializer, request.data).get("buildings")
        if buildings or change.building_count - change.undone_count <= MAX_BUILDINGS_WITHOUT_JOB:
            return _changed(revert(change, user, buildings))
        title = f"Undo a change of {change.layer.name}"
        return accepted(start(tasks.undo_many, title, user, change=pk))
