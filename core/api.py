"""The API for uploads and jobs."""

from io import BytesIO
from typing import cast

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from core import serializers, uploads
from core.jobs import queue
from core.models import Job, Upload, User
from core.rest import AcceptAnything, attachment, validated

BYTES = "application/octet-stream"
STARTS_JOB = {202: serializers.JobSerializer}


def user_of(request: HttpRequest) -> User:
    """Who is asking. No view of the API admits an anonymous user."""
    return cast(User, request.user)


def accepted(job: Job, serializer: type[BaseSerializer] = serializers.JobSerializer) -> Response:
    """The answer to a request that started a job."""
    return Response(serializer(job).data, status.HTTP_202_ACCEPTED)


class UploadViewSet(mixins.CreateModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    queryset = Upload.objects.all()
    serializer_class = serializers.UploadSerializer
    parser_classes = [JSONParser, MultiPartParser]
    lookup_value_converter = "uuid"

    def get_queryset(self) -> QuerySet[Upload]:
        uploads, user = super().get_queryset(), user_of(self.request)
        return uploads if user.can_edit else uploads.filter(owner=user)

    def perform_create(self, serializer: BaseSerializer) -> None:
        serializer.save(owner=self.request.user)

    @extend_schema(request={BYTES: bytes}, parameters=[serializers.OffsetSerializer])
    @action(detail=True, methods=["put"])
    def content(self, request: Request, pk: str) -> Response:
        """Send the next piece. After an interruption, go on from the upload's `received`."""
        offset = validated(serializers.OffsetSerializer, request.query_params)["offset"]
        upload = uploads.receive(self.get_object(), offset, request.stream or BytesIO())
        return Response(self.get_serializer(upload).data)


class JobViewSet(viewsets.ReadOnlyModelViewSet):
    """Jobs, newest first. The WebSocket at /ws/jobs/ pushes each change to a signed-in page."""

    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Job]:
        jobs = Job.objects.public()
        return jobs.defer("result", "log") if self.action == "list" else jobs

    def get_serializer_class(self) -> type[BaseSerializer]:
        detailed = self.action == "retrieve"
        return serializers.JobDetailSerializer if detailed else serializers.JobSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: int) -> Response:
        """Stop a job. It leaves nothing behind, but for the chunks that it has finished."""
        job, user = self.get_object(), user_of(request)
        if not user.can_edit and job.owner != user:
            raise PermissionDenied("A viewer can cancel only their own jobs.")
        queue.cancel(job)
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: int) -> Response:
        """Run a job that failed, or was cancelled, again. Chunks that are done are not redone."""
        queue.retry(self.get_object())
        return self.retrieve(request)

    @extend_schema(responses={(200, BYTES): bytes})
    @action(detail=True, content_negotiation_class=AcceptAnything)
    def download(self, request: Request, pk: int) -> StreamingHttpResponse:
        """The file that a job made."""
        if not (output := self.get_object().output):
            raise Http404("This job has no file. A download is kept for a week.")
        return attachment(output)
