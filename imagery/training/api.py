"""The API for training sets, training runs and masks."""

from django.db.models import Count, Prefetch, Q, QuerySet
from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from core.api import STARTS_JOB, accepted, user_of
from core.jobs import queue
from core.models import Job
from core.rest import AcceptAnything, validated
from imagery.coaching.methods import METHODS
from imagery.training import masks, runs, serializers, sets
from imagery.training.models import Picture, Run, StoredSet, Suspect
from imagery.training.weights import STARTS_FROM

IMAGE = {(200, "image/*"): bytes}


class TrainingMethodViewSet(viewsets.ViewSet):
    @extend_schema(responses=serializers.TrainingMethodSerializer(many=True))
    def list(self, request: Request) -> Response:
        """The ways to train a detector, the default first."""
        listed = [
            {"id": id, "method": method, "starts_from": STARTS_FROM.get(id, ())}
            for id, method in METHODS.items()
        ]
        return Response(serializers.TrainingMethodSerializer(listed, many=True).data)


class TrainingSetViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """Training sets, newest first. Deleting one deletes its runs, but not their versions."""

    queryset = (
        StoredSet.objects.select_related("job")
        .defer("job__log")
        .prefetch_related(Prefetch("runs", Run.objects.only("training_set")))
        .annotate(
            suspect_count=Count("suspects"),
            undecided=Count("suspects", Q(suspects__is_building=None)),
        )
        .order_by("-id")
    )
    serializer_class = serializers.TrainingSetSerializer
    lookup_value_converter = "int"

    @extend_schema(request=serializers.NewTrainingSetSerializer, responses={202: serializer_class})
    def create(self, request: Request) -> Response:
        """Make a training set and then, unless `train` is null, train a detector on it."""
        order = validated(serializers.NewTrainingSetSerializer, request.data)
        stored = self.get_queryset().get(pk=sets.create(user_of(request), **order).pk)
        return Response(self.get_serializer(stored).data, status.HTTP_202_ACCEPTED)

    def perform_destroy(self, instance: StoredSet) -> None:
        sets.delete(instance)

    @extend_schema(responses=serializers.SuspectSerializer(many=True))
    @action(detail=True)
    def suspects(self, request: Request, pk: int) -> Response:
        """The footprints that look wrong and the roofs that have none, the largest first."""
        page = self.paginate_queryset(self.get_object().suspects.defer("picture"))
        return self.get_paginated_response(serializers.SuspectSerializer(page, many=True).data)

    @extend_schema(request=serializers.SuspectDecisionSerializer)
    @action(detail=True, methods=["post"])
    def decide(self, request: Request, pk: int) -> Response:
        """Say whether suspects are buildings, for the runs that follow. No layer is changed."""
        decision = validated(serializers.SuspectDecisionSerializer, request.data)
        sets.decide(self.get_object(), **decision)
        return self.retrieve(request)

    @extend_schema(request=None, responses=STARTS_JOB)
    @action(detail=True, methods=["post"])
    def export(self, request: Request, pk: int) -> Response:
        """Write the set as a COCO zip, with the decisions applied."""
        return accepted(sets.start_export(self.get_object(), user_of(request)))

    @extend_schema(
        request=serializers.TrainingOrderSerializer,
        responses={202: serializers.TrainingRunSerializer},
    )
    @action(detail=True, methods=["post"])
    def train(self, request: Request, pk: int) -> Response:
        """Train a detector on the set, as it is decided now. It is not put in use."""
        order = validated(serializers.TrainingOrderSerializer, request.data)
        run = runs.create(self.get_object(), user_of(request), **order)
        return Response(serializers.TrainingRunSerializer(run).data, status.HTTP_202_ACCEPTED)


class TrainingRunViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """Runs, newest first. Cancel or resume one through its `job`. Its version outlives it."""

    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Run]:
        found = Run.objects.select_related("job", "training_set").defer("job__log", "decisions")
        pictures = Prefetch("pictures", Picture.objects.defer("picture"))
        return found.prefetch_related(pictures) if self.action == "retrieve" else found

    def get_serializer_class(self) -> type[BaseSerializer]:
        if self.action == "retrieve":
            return serializers.TrainingRunDetailSerializer
        return serializers.TrainingRunSerializer

    def perform_destroy(self, instance: Run) -> None:
        runs.delete(instance)


class _PictureViewSet(viewsets.GenericViewSet):
    lookup_value_converter = "int"

    @extend_schema(responses=IMAGE)
    @action(detail=True, content_negotiation_class=AcceptAnything)
    def picture(self, request: Request, pk: int) -> HttpResponse:
        """A close-up, with the register in blue and what was detected in orange."""
        return HttpResponse(self.get_object().picture, "image/webp")


class SuspectViewSet(_PictureViewSet):
    queryset = Suspect.objects.all()


class ExamPictureViewSet(_PictureViewSet):
    queryset = Picture.objects.all()


class MaskViewSet(viewsets.ViewSet):
    @extend_schema(request=serializers.NewMaskSerializer, responses=STARTS_JOB)
    def create(self, request: Request) -> Response:
        """Write a detector's buildings as a GeoTIFF: 1 for a building, and 0 for ground."""
        order = validated(serializers.NewMaskSerializer, request.data)
        return accepted(masks.start_download(user_of(request), **order))


class MaskPreviewViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    """A detector's buildings in a small area, as a picture to lay over the map."""

    serializer_class = serializers.MaskPreviewSerializer
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Job]:
        return queue.jobs_of(masks.preview_mask)

    @extend_schema(request=serializers.NewMaskSerializer, responses={202: serializer_class})
    def create(self, request: Request) -> Response:
        order = validated(serializers.NewMaskSerializer, request.data)
        return accepted(masks.start_preview(user_of(request), **order), self.serializer_class)

    @extend_schema(responses=IMAGE)
    @action(detail=True, content_negotiation_class=AcceptAnything)
    def picture(self, request: Request, pk: int) -> HttpResponse:
        if not (output := self.get_object().output):
            raise Http404("This preview has no picture. One is kept for a week.")
        with output.open("rb") as file:
            return HttpResponse(file.read(), "image/png")
