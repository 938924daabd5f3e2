"""The API for finding similar footprints."""

from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from buildings.lookalikes.index import catch_up
from buildings.lookalikes.search import find, outline_of
from buildings.lookalikes.serializers import LookalikeSearchSerializer, LookalikesSerializer
from buildings.selection import select
from core.api import STARTS_JOB, accepted, user_of
from core.rest import validated


class LookalikeViewSet(viewsets.ViewSet):
    @extend_schema(
        request=LookalikeSearchSerializer, responses={200: LookalikesSerializer, **STARTS_JOB}
    )
    def create(self, request: Request) -> Response:
        """Find the footprints that look most like a building or an outline.

        The first search of a large layer gives a job instead. Ask again when it has succeeded.
        """
        order = validated(LookalikeSearchSerializer, request.data)
        layer, same_size, count = order.pop("layer"), order.pop("same_size"), order.pop("count")
        building, outline = order.pop("building", None), order.pop("outline", None)
        if job := catch_up(layer, user_of(request)):
            return accepted(job)
        among = select(layer, **order)
        if building:
            outline, among = outline_of(building), among.exclude(pk=building.pk)
        found = find(layer, among, outline, same_size, count)
        return Response(LookalikesSerializer({"building": building, **vars(found)}).data)
