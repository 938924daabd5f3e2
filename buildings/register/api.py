"""The API for retiring, restoring and flagging buildings."""

from drf_spectacular.utils import extend_schema
from rest_framework import status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from buildings.building_serializers import ChangeSerializer
from buildings.models import Layer
from buildings.register.altering import alter
from buildings.register.serializers import STEPS, AlterationSerializer, RegisterCountSerializer
from buildings.selection import FLAGGED, RETIRED, select
from core.api import user_of
from core.rest import validated


class RegisterViewSet(viewsets.GenericViewSet):
    queryset = Layer.objects.live().defer("flaws")
    lookup_value_converter = "int"

    @extend_schema(request=AlterationSerializer, responses={201: ChangeSerializer})
    @action(detail=True, methods=["post"])
    def alter(self, request: Request, pk: int) -> Response:
        """Retire, restore or flag buildings, or clear their flags, as one change."""
        order = validated(AlterationSerializer, request.data)
        alteration = STEPS[order["step"]](order["buildings"])
        change = alter(self.get_object(), [alteration], user_of(request), order["note"])
        return Response(ChangeSerializer(change).data, status.HTTP_201_CREATED)

    @extend_schema(responses=RegisterCountSerializer)
    @action(detail=True)
    def register(self, request: Request, pk: int) -> Response:
        """How many buildings are flagged for survey, and how many are retired."""
        layer = self.get_object()
        return Response({each: select(layer, status=each).count() for each in (FLAGGED, RETIRED)})
