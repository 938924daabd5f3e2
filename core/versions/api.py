"""The API for model versions."""

from typing import Any

from django.conf import settings
from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import BYTES, STARTS_JOB, accepted, user_of
from core.people.access import Administrators, ByRole
from core.rest import AcceptAnything, attachment, validated
from core.versions import serializers, tasks
from core.versions.kinds import kind_of
from core.versions.models import Switch, Version
from core.versions.switching import switch

TASK = [OpenApiParameter("task", str, "path")]


class ModelTaskViewSet(viewsets.ViewSet):
    lookup_field = "task"

    @extend_schema(responses=serializers.ModelTaskSerializer(many=True))
    def list(self, request: Request) -> Response:
        """Each task's versions with their scores, the one in use, and the switches so far."""
        overviews = [*map(_overview, settings.MODEL_KINDS)]
        return Response(serializers.ModelTaskSerializer(overviews, many=True).data)

    @extend_schema(
        parameters=TASK,
        request=serializers.SwitchOrderSerializer,
        responses={201: serializers.SwitchSerializer},
    )
    @action(detail=True, methods=["post"], permission_classes=[Administrators])
    def switch(self, request: Request, task: str) -> Response:
        """Put a version in use. What was predicted before stays, until it is predicted again."""
        order = validated(serializers.SwitchOrderSerializer, request.data)
        made = switch(Version.find(task, order["version"]), user_of(request), order["confirm"])
        return Response(serializers.SwitchSerializer(made).data, status.HTTP_201_CREATED)

    @extend_schema(
        parameters=TASK, request=serializers.VersionChoiceSerializer, responses=STARTS_JOB
    )
    @action(detail=True, methods=["post"])
    def compare(self, request: Request, task: str) -> Response:
        """Score a version beside the one in use, on what the installation knows today."""
        id = validated(serializers.VersionChoiceSerializer, request.data)["version"]
        return accepted(tasks.start_comparison(Version.find(task, id), user_of(request)))


class VersionViewSet(viewsets.GenericViewSet):
    queryset = Version.objects.all()
    permission_classes = [Administrators]
    lookup_value_converter = "int"

    @extend_schema(request=serializers.VersionUploadSerializer, responses=STARTS_JOB)
    def create(self, request: Request) -> Response:
        """Check an uploaded model, and add it to its task's versions. It is not put in use."""
        upload = validated(serializers.VersionUploadSerializer, request.data)["upload"]
        return accepted(tasks.start_loading(upload, user_of(request)))

    @extend_schema(responses={(200, BYTES): bytes})
    @action(detail=True, content_negotiation_class=AcceptAnything, permission_classes=[ByRole])
    def download(self, request: Request, pk: int) -> StreamingHttpResponse:
        """A zip of the model's folder."""
        return attachment(self.get_object().archive)


def _overview(task: str) -> dict[str, Any]:
    kept = Version.objects.filter(task=task).select_related("owner")
    return {
        "task": task,
        "kind": kind_of(task),
        "comparable": kind_of(task).compare is not None,
        "in_use": Version.in_use(task).pk,
        "versions": [*kept, Version.find(task, None)],
        "switches": Switch.objects.filter(task=task).select_related("user"),
    }
