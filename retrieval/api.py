"""The API for the 3D library, and for queries against it."""

from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Now
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.decorators import method_decorator
from django.views.decorators.gzip import gzip_page
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from buildings.api import MVT
from buildings.tiles import MAX_ZOOM
from core.api import BYTES, STARTS_JOB, accepted, user_of
from core.jobs.queue import jobs_of
from core.models import Job
from core.rest import AcceptAnything, TileView, attachment, validated
from retrieval import (
    adding,
    details,
    entries,
    footprints,
    locations,
    matches,
    mending,
    queries,
    selection,
    serializers,
)
from retrieval.meshes.mesh import Placement
from retrieval.models import QUERY_LIFE, Entry, Likeness, Location, Query
from retrieval.originals import original
from retrieval.selection import ENTRIES
from retrieval.serializers import EntryDetailSerializer, MatchSerializer

GLB, PNG, WEBP = "model/gltf-binary", "image/png", "image/webp"
CACHE_FOR_A_YEAR = "private, max-age=31536000, immutable"


def _entry(entry: Entry, code: int = status.HTTP_200_OK) -> Response:
    return Response(EntryDetailSerializer(ENTRIES.get(pk=entry.pk)).data, code)


@extend_schema_view(list=extend_schema(parameters=[serializers.GallerySerializer]))
class LibraryViewSet(
    mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet
):
    """3D models. Deleting one is final. The models of one's own queries can be read here too."""

    queryset = Entry.objects.none()
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Entry]:
        if self.action == "list":
            order = validated(serializers.GallerySerializer, self.request.query_params)
            return selection.select(**order)
        if self.request.method in SAFE_METHODS:
            return ENTRIES.seen_by(user_of(self.request))
        return ENTRIES.library()

    def get_serializer_class(self) -> type[BaseSerializer]:
        return serializers.EntrySerializer if self.action == "list" else EntryDetailSerializer

    @extend_schema(request=serializers.NewModelsSerializer, responses=STARTS_JOB)
    def create(self, request: Request) -> Response:
        """Add the models in some uploads. Those that are in the library already stay as one."""
        order = validated(serializers.NewModelsSerializer, request.data)
        return accepted(adding.start(owner=user_of(request), **order))

    def perform_update(self, serializer: BaseSerializer) -> None:
        entries.edit(self.kwargs["pk"], **serializer.validated_data)
        serializer.instance = self.get_object()

    def perform_destroy(self, instance: Entry) -> None:
        entries.delete(instance)

    @extend_schema(responses=serializers.LibrarySummarySerializer)
    @action(detail=False)
    def summary(self, request: Request) -> Response:
        """How many models there are, their tags, and where they stand."""
        return Response(serializers.LibrarySummarySerializer(selection.summarise()).data)

    @extend_schema(request=serializers.SheetSerializer, responses=STARTS_JOB)
    @action(detail=False, methods=["post"])
    def details(self, request: Request) -> Response:
        """Fill in names, tags, periods, licences and locations from a CSV file."""
        upload = validated(serializers.SheetSerializer, request.data)["upload"]
        return accepted(details.start(upload, user_of(request)))

    @extend_schema(responses=serializers.ReportSerializer)
    @action(detail=False, url_path="reports/<int:job>")
    def report(self, request: Request, job: int) -> Response:
        """What came of a job that added models, or filled in details."""
        jobs = jobs_of(adding.add_models) | jobs_of(details.fill_details)
        return Response(get_object_or_404(jobs, pk=job, state=Job.State.SUCCEEDED).result)

    @extend_schema(
        request=serializers.NewFootprintSerializer,
        responses={200: EntryDetailSerializer, 201: EntryDetailSerializer},
    )
    @action(detail=False, methods=["post"])
    def footprints(self, request: Request) -> Response:
        """Extrude a building of the map, and add it unless it is there already."""
        order = validated(serializers.NewFootprintSerializer, request.data)
        entry, is_new = footprints.add(**order)
        return _entry(entry, status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)

    @extend_schema(request=serializers.UprightSerializer, responses=STARTS_JOB)
    @action(detail=True, methods=["post"])
    def upright(self, request: Request, pk: int) -> Response:
        """Read the original again, with another axis pointing up."""
        order = validated(serializers.UprightSerializer, request.data)
        return accepted(mending.start_turning(self.get_object(), user_of(request), **order))

    @extend_schema(responses=serializers.LocationDetailSerializer)
    @action(detail=True)
    def location(self, request: Request, pk: int) -> Response:
        """Where the model stands, with its geometry in WGS 84."""
        location = get_object_or_404(Location, entry=self.get_object())
        return Response(serializers.LocationDetailSerializer(location).data)

    @extend_schema(request=serializers.NewLocationSerializer)
    @location.mapping.put
    def place(self, request: Request, pk: int) -> Response:
        """Stand the middle of the model's base on a point."""
        order = validated(serializers.NewLocationSerializer, request.data)
        height_m = order.pop("height_m", None)
        locations.place(entry := self.get_object(), Placement(**order), height_m)
        return _entry(entry)

    @extend_schema(responses={204: None})
    @location.mapping.delete
    def unplace(self, request: Request, pk: int) -> Response:
        """Take the model off the map."""
        Location.objects.filter(entry=self.get_object()).delete()
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(parameters=[serializers.RankingSerializer], responses=MatchSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def matches(self, request: Request, pk: int) -> Response:
        """The other models that are most like this one, nearest first."""
        order = validated(serializers.RankingSerializer, request.query_params)
        found = matches.of_model(self.get_object(), **order)
        return Response(MatchSerializer(found, many=True).data)

    @extend_schema(responses={(200, WEBP): bytes})
    @action(detail=True, content_negotiation_class=AcceptAnything)
    def thumbnail(self, request: Request, pk: int) -> HttpResponse:
        return self._likeness("thumbnail", WEBP)

    @extend_schema(responses={(200, GLB): bytes})
    @action(detail=True, content_negotiation_class=AcceptAnything)
    def glb(self, request: Request, pk: int) -> HttpResponse:
        return self._likeness("glb", GLB)

    @extend_schema(responses={(200, PNG): bytes})
    @action(
        detail=True, url_path="silhouettes/<int:view>", content_negotiation_class=AcceptAnything
    )
    def silhouette(self, request: Request, pk: int, view: int) -> HttpResponse:
        """View 0 is the top, and 1 to 4 are the sides."""
        if view >= len(self.get_object().labels):
            raise Http404("There is no such view.")
        return self._likeness(f"silhouettes__{view}", PNG)

    @extend_schema(responses={(200, BYTES): bytes})
    @action(detail=True, content_negotiation_class=AcceptAnything)
    def original(self, request: Request, pk: int) -> HttpResponseBase:
        """The file that the model came in, or a zip of it with its side files."""
        if not (entry := self.get_object()).upload_id:
            raise Http404("This model was extruded from a footprint, and has no file.")
        return attachment(original(entry))

    def _likeness(self, column: str, kind: str) -> HttpResponse:
        entry = self.get_object()
        content = get_object_or_404(Likeness.objects.values_list(column, flat=True), entry=entry)
        lasts = entry.in_library and self.request.GET.get("revision") == entry.stamp
        caching = CACHE_FOR_A_YEAR if lasts else "private, no-cache"
        return HttpResponse(content, kind, headers={"Cache-Control": caching})


class QueryViewSet(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """Something to search with, or to preview. Only its owner sees it, for an hour at most."""

    queryset = Query.objects.none()
    serializer_class = serializers.QuerySerializer
    lookup_value_converter = "uuid"

    def get_queryset(self) -> QuerySet[Query]:
        own = Query.objects.filter(owner=user_of(self.request), created__gt=Now() - QUERY_LIFE)
        return own.select_related("job")

    @extend_schema(request=serializers.NewQuerySerializer, responses={201: serializer_class})
    def create(self, request: Request) -> Response:
        """A building's query is ready at once. Poll one of uploads while it is `reading`."""
        order = validated(serializers.NewQuerySerializer, request.data)
        start: Any = queries.of_uploads if "uploads" in order else queries.of_building
        query = start(user_of(request), **order)
        return Response(self.get_serializer(query).data, status.HTTP_201_CREATED)

    def perform_destroy(self, instance: Query) -> None:
        queries.delete(instance)

    @extend_schema(
        parameters=[serializers.QueryRankingSerializer], responses=MatchSerializer(many=True)
    )
    @action(detail=True, pagination_class=None)
    def matches(self, request: Request, pk: str) -> Response:
        """The models that are most like its picture, or its first model, nearest first."""
        order = validated(serializers.QueryRankingSerializer, request.query_params)
        found = matches.of_query(self.get_object(), **order)
        return Response(MatchSerializer(found, many=True).data)

    @extend_schema(request=serializers.KeepSerializer, responses=EntryDetailSerializer)
    @action(detail=True, methods=["post"])
    def keep(self, request: Request, pk: str) -> Response:
        """Add one of its models to the library."""
        order = validated(serializers.KeepSerializer, request.data)
        return _entry(queries.keep(self.get_object(), **order))


@method_decorator(gzip_page, name="dispatch")
class PlaceTileView(TileView):
    @extend_schema(operation_id="library_tile", responses={(200, MVT): bytes})
    def get(self, request: Request, z: int, x: int, y: int) -> HttpResponse:
        """The located models: points in the tile layer `places` and, close up, `outlines`."""
        self.require_tile(z, x, y, MAX_ZOOM)
        return HttpResponse(locations.tile(z, x, y), MVT, headers={"Cache-Control": "no-cache"})
