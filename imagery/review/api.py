"""The API for comparisons, their cases, and decisions."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from buildings.api import MVT, VectorTileView
from buildings.models import Layer
from buildings.serializers import SourceColumnSerializer
from buildings.tiles import MAX_ZOOM
from core.api import STARTS_JOB, accepted, user_of
from core.errors import EavesError
from core.jobs import queue
from core.rest import validated
from imagery.review import attributes, deciding, drawing, serializers, starting, tasks, undoing
from imagery.review import case_serializers as cases
from imagery.review.models import Case, Comparison, Decision
from imagery.review.selection import offer, select
from imagery.review.tiles import case_tile

MAX_CASES_WITHOUT_JOB = 500
DECIDED = {201: cases.BatchSerializer}
COMPARISONS = Comparison.objects.select_related("job").defer("offsets", "job__log")


def _ready(pk: int) -> Comparison:
    comparison = get_object_or_404(COMPARISONS, pk=pk, deleted=False)
    if comparison.state != Comparison.State.READY:
        raise EavesError("This comparison has not finished. See how its job stands.")
    return comparison


def _in_full(rows: QuerySet[Case]) -> QuerySet[Case]:
    return rows.select_related("building", "holder", "decision__user")


def _decided(batch: deciding.Batch) -> Response:
    return Response(cases.BatchSerializer(batch).data, status.HTTP_201_CREATED)


class ComparisonViewSet(
    mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet
):
    """Comparisons, newest first. A deleted one keeps its decisions, and can be restored."""

    queryset = COMPARISONS
    serializer_class = serializers.ComparisonSerializer
    lookup_value_converter = "int"
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    @extend_schema(parameters=[serializers.ComparisonChoiceSerializer])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        choice = validated(serializers.ComparisonChoiceSerializer, request.query_params)
        self.queryset = COMPARISONS.filter(**choice)
        return super().list(request)

    @extend_schema(request=serializers.NewComparisonSerializer, responses={202: serializer_class})
    def create(self, request: Request) -> Response:
        """Compare, after detecting if need be. Its `job` says how far that has come."""
        order = validated(serializers.NewComparisonSerializer, request.data)
        comparison = starting.start(user_of(request), **order)
        return Response(self.get_serializer(comparison).data, status.HTTP_202_ACCEPTED)

    def perform_update(self, serializer: BaseSerializer) -> None:
        starting.edit(self.get_object(), **serializer.validated_data)
        serializer.instance = self.get_object()

    def perform_destroy(self, instance: Comparison) -> None:
        starting.edit(instance, deleted=True)

    @extend_schema(responses=serializers.OffsetArrowSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def offsets(self, request: Request, pk: int) -> Response:
        """How far the roofs lie from their footprints, at up to 300 places."""
        return Response(_ready(pk).offsets)


class QueueViewSet(viewsets.GenericViewSet):
    queryset = Comparison.objects.none()
    lookup_value_converter = "int"

    @extend_schema(
        parameters=[cases.CaseQueueSerializer], responses=cases.CaseSerializer(many=True)
    )
    @action(detail=True, url_path="cases")
    def listed(self, request: Request, pk: int) -> Response:
        """The cases that match a filter, the most pressing first."""
        rows = select(_ready(pk), **validated(cases.CaseQueueSerializer, request.query_params))
        page = self.paginate_queryset(_in_full(rows))
        return self.get_paginated_response(cases.CaseSerializer(page, many=True).data)

    @extend_schema(request=cases.DrawnCaseSerializer, responses={201: cases.CaseDetailSerializer})
    @listed.mapping.post
    def draw(self, request: Request, pk: int) -> Response:
        """Add an open case for a building that the detector missed."""
        case = drawing.add_case(_ready(pk), **validated(cases.DrawnCaseSerializer, request.data))
        return Response(cases.CaseDetailSerializer(case).data, status.HTTP_201_CREATED)

    @extend_schema(request=cases.OfferSerializer, responses=cases.CaseDetailSerializer(many=True))
    @action(detail=True, methods=["post"], pagination_class=None)
    def next(self, request: Request, pk: int) -> Response:
        """The next open cases. For five minutes, or until you ask again, nobody else gets them."""
        comparison, order = _ready(pk), validated(cases.OfferSerializer, request.data)
        ids = offer(comparison, user_of(request), **order)
        found = _in_full(comparison.cases.all()).in_bulk(ids)
        return Response(cases.CaseDetailSerializer([found[id] for id in ids], many=True).data)

    @extend_schema(request=cases.SelectionVerdictSerializer, responses=DECIDED | STARTS_JOB)
    @action(detail=True, methods=["post"])
    def decide(self, request: Request, pk: int) -> Response:
        """Decide a selection as one batch. For many cases, a job does it."""
        comparison, user = _ready(pk), user_of(request)
        order = validated(cases.SelectionVerdictSerializer, request.data)
        chosen = deciding.undecided(comparison, order["verdict"], order["selection"])
        if not chosen.order_by()[MAX_CASES_WITHOUT_JOB:].exists():
            return _decided(deciding.decide_selection(comparison, user, **order))
        title = f"Decide cases of {comparison.name}"
        return accepted(queue.start(tasks.decide_many, title, user, comparison=pk, **order))

    @extend_schema(request=cases.SelectionVerdictSerializer, responses=cases.CaseCountSerializer)
    @action(detail=True, methods=["post"], url_path="decide/count")
    def count(self, request: Request, pk: int) -> Response:
        """How many cases the same request to `decide` would decide. Nothing changes."""
        order = validated(cases.SelectionVerdictSerializer, request.data)
        verdict, selection, effect = order["verdict"], order["selection"], order.get("effect", "")
        plan, skipped = deciding.plan_for(_ready(pk), verdict, selection, effect)
        return Response({"count": len(plan), "skipped": skipped})


class LayerAttributesViewSet(viewsets.GenericViewSet):
    queryset = Layer.objects.live().defer("flaws")
    lookup_value_converter = "int"

    @extend_schema(responses=SourceColumnSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def attributes(self, request: Request, pk: int) -> Response:
        """The source's columns and their commonest values, from up to 20,000 buildings."""
        return Response(attributes.describe(self.get_object()))


class CaseViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    queryset = _in_full(Case.objects.filter(comparison__deleted=False))
    serializer_class = cases.CaseDetailSerializer
    lookup_value_converter = "int"

    @extend_schema(request=cases.SingleVerdictSerializer, responses=DECIDED)
    @action(detail=True, methods=["post"])
    def decide(self, request: Request, pk: int) -> Response:
        """Accept it, reject it or mark it for a site visit. 409 if someone else was first."""
        order = validated(cases.SingleVerdictSerializer, request.data)
        return _decided(deciding.decide(self.get_object(), user_of(request), **order))


class BatchViewSet(viewsets.ViewSet):
    lookup_value_converter = "uuid"

    @extend_schema(
        request=cases.UndoBatchSerializer, responses={200: cases.BatchSerializer} | STARTS_JOB
    )
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: UUID) -> Response:
        """Take decisions back, and revert what they did. For many cases, a job does it."""
        order, user = validated(cases.UndoBatchSerializer, request.data), user_of(request)
        if not Decision.objects.filter(batch=pk).exists():
            raise Http404("There are no such decisions.")
        if not undoing.undoable(pk, **order)[MAX_CASES_WITHOUT_JOB:].exists():
            return Response(cases.BatchSerializer(undoing.undo(pk, user, **order)).data)
        return accepted(queue.start(tasks.undo_many, "Undo decisions", user, batch=str(pk)))


class CaseTileView(VectorTileView):
    @extend_schema(
        operation_id="comparisons_tile",
        parameters=[cases.CaseFilterSerializer],
        responses={(200, MVT): bytes},
    )
    def get(self, request: Request, id: int, z: int, x: int, y: int) -> HttpResponseBase:
        """Points in the tile layer `cases` and, from zoom 14, `outlines` too."""
        self.require_tile(z, x, y, MAX_ZOOM)
        comparison = _ready(id)
        rows = select(comparison, **validated(cases.CaseFilterSerializer, request.query_params))
        version = f"{comparison.created} {comparison.revision}"
        return self.cached(version, lambda: (case_tile(rows, z, x, y), MVT))
