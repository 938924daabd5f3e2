"""The API for the POIs around a building."""

from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from buildings.models import Building
from buildings.surroundings.nearby import places_near
from buildings.surroundings.serializers import PlaceSerializer


class PlacesViewSet(viewsets.GenericViewSet):
    queryset = (
        Building.with_retired.filter(layer__deleted=False)
        .select_related("layer")
        .only("geometry", "layer__context", "layer__extent")
    )
    lookup_value_converter = "int"
    pagination_class = None

    @extend_schema(responses=PlaceSerializer(many=True))
    @action(detail=True)
    def places(self, request: Request, pk: int) -> Response:
        """The POIs inside the building, and then the nearest within 200 m of its outline."""
        return Response(PlaceSerializer(places_near(self.get_object()), many=True).data)
