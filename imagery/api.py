"""The API for collections of imagery, their tiles, and detection."""

from typing import Any

import cv2
import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from core.api import accepted, user_of
from core.errors import EavesError
from core.people.access import Administrators
from core.rest import TileView, validated
from imagery import deleting, detecting, detectors, reading, serializers
from imagery.models import Collection
from imagery.mosaics import mosaic_of
from imagery.rasters.tiles import TILE_PIXELS, Tile, render_tile

CLEAR_TILE = Tile(
    cv2.imencode(".png", np.zeros((TILE_PIXELS, TILE_PIXELS, 4), np.uint8))[1].tobytes(),
    "image/png",
)
STARTS_READING = {202: serializers.ReadingJobSerializer}
# The mosaic lists every sheet, so only the code that reads pixels loads it.
WITH_DELETED = Collection.with_deleted.select_related("job").defer("mosaic", "job__log")
COLLECTIONS = WITH_DELETED.filter(deleted_at=None)


class CollectionViewSet(
    mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet
):
    """Imagery, newest first. A new `crs` or `bands` reads it again.

    Deleted imagery is kept for 30 days: set `deleted` to false to restore it.
    """

    queryset = COLLECTIONS
    serializer_class = serializers.CollectionSerializer
    lookup_value_converter = "int"
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    def get_queryset(self) -> QuerySet[Collection]:
        if self.action in ("partial_update", "purge"):
            return WITH_DELETED.all()
        return super().get_queryset()

    @extend_schema(parameters=[serializers.CollectionChoiceSerializer])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if validated(serializers.CollectionChoiceSerializer, request.query_params)["deleted"]:
            self.queryset = WITH_DELETED.exclude(deleted_at=None)
        return super().list(request)

    @extend_schema(request=serializers.NewCollectionSerializer, responses=STARTS_READING)
    def create(self, request: Request) -> Response:
        """Make a collection. The job reads it and prepares its far zooms."""
        order = validated(serializers.NewCollectionSerializer, request.data)
        if order.get("folder") and not user_of(request).is_staff:
            raise PermissionDenied("Only an administrator can add a folder on the server.")
        collection = reading.create(user_of(request), **order)
        return accepted(collection.job, serializers.ReadingJobSerializer)

    @transaction.atomic
    def perform_update(self, serializer: BaseSerializer) -> None:
        collection, values = self.get_object(), dict(serializer.validated_data)
        deleted = values.pop("deleted", collection.deleted)
        if collection.deleted and not deleted:
            deleting.restore(collection)
        if values:
            reading.edit(reading.locked(collection), user_of(self.request), **values)
        if deleted and not collection.deleted:
            deleting.delete(collection)
        serializer.instance = self.get_object()

    def perform_destroy(self, instance: Collection) -> None:
        deleting.delete(instance)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"], permission_classes=[Administrators])
    def purge(self, request: Request, pk: int) -> Response:
        """For administrators: free the files of deleted imagery now. That cannot be undone."""
        if not (collection := self.get_object()).deleted:
            raise EavesError("Delete this imagery first.")
        deleting.purge(collection)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=None, responses=STARTS_READING)
    @action(detail=True, methods=["post"])
    def read(self, request: Request, pk: int) -> Response:
        """Read the collection again, as after a change to the sheets in its folder."""
        job = reading.read_again(self.get_object(), user_of(request))
        return accepted(job, serializers.ReadingJobSerializer)

    @extend_schema(request=serializers.SurveySerializer, responses=serializers.EstimateSerializer)
    @action(detail=True, methods=["post"])
    def estimate(self, request: Request, pk: int) -> Response:
        """How long detection would take, in the whole collection or in an area."""
        order = validated(serializers.SurveySerializer, request.data)
        return Response(detecting.estimate(self.get_object(), **order))

    @extend_schema(
        request=serializers.NewDetectionSerializer,
        responses={202: serializers.DetectionJobSerializer},
    )
    @action(detail=True, methods=["post"])
    def detect(self, request: Request, pk: int) -> Response:
        """Make a layer, which the job fills with the buildings that it finds."""
        order = validated(serializers.NewDetectionSerializer, request.data)
        detection = detecting.start(self.get_object(), user_of(request), **order)
        return accepted(detection.job, serializers.DetectionJobSerializer)


class DetectorViewSet(viewsets.ViewSet):
    @extend_schema(responses=serializers.DetectorSerializer(many=True))
    def list(self, request: Request) -> Response:
        """The one in use, the other versions, and those in the server's `models` folder."""
        return Response(serializers.DetectorSerializer(detectors.installed(), many=True).data)


class ImageTileView(TileView):
    @extend_schema(operation_id="collections_tile", responses={(200, "image/*"): bytes})
    def get(self, request: Request, id: int, z: int, x: int, y: int) -> HttpResponseBase:
        """A 512 px Web Mercator tile, clear where there is no imagery."""
        collection, max_zoom = collection_with_tiles(id)
        self.require_tile(z, x, y, max_zoom)
        return self.cached(tile_version(collection), lambda: map_tile(collection, z, x, y))


def collection_with_tiles(id: int) -> tuple[Collection, int]:
    """With its last zoom."""
    collection = get_object_or_404(COLLECTIONS, pk=id)
    if collection.max_zoom is None:
        raise Http404("This imagery has not been read yet.")
    return collection, collection.max_zoom


def tile_version(collection: Collection) -> str:
    """The far zooms fill in for as long as the job moves."""
    return f"{collection.key}/{collection.job_id}/{collection.job.progress}"


def map_tile(collection: Collection, z: int, x: int, y: int) -> Tile:
    return render_tile(mosaic_of(collection), collection.pyramid_folder, z, x, y) or CLEAR_TILE
