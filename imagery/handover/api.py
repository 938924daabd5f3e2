"""The API for handing a layer's changes over."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from buildings.formats.write import FORMATS
from buildings.models import Layer
from buildings.serializers import text_field, validate_crs
from core.api import STARTS_JOB, accepted, user_of
from core.rest import Strict, validated
from imagery.handover import files
from imagery.handover.scope import Scope


class HandoverScopeSerializer(serializers.Serializer):
    since = serializers.DateTimeField(
        required=False,
        allow_null=True,
        help_text="Only what was changed or reverted from this day or moment on. "
        "Without an offset, as in 2026-03-01T00:00+02:00, it is in UTC.",
    )
    corrections = serializers.BooleanField(default=True, help_text="Of use, type and shape.")
    unreviewed = serializers.BooleanField(
        default=False, help_text="Also the cases that await a decision or a site visit, marked so."
    )


class HandoverSerializer(Strict, HandoverScopeSerializer):
    format = serializers.ChoiceField(list(FORMATS), default="gpkg")
    crs = text_field(validators=[validate_crs], help_text="By default, the layer's.")


class HandoverCountsSerializer(serializers.Serializer):
    changes = serializers.IntegerField(help_text="Of outlines, existence and survey flags.")
    corrections = serializers.IntegerField()
    reverts = serializers.IntegerField()
    unreviewed = serializers.IntegerField()


class HandoverView(views.APIView):
    @extend_schema(parameters=[HandoverScopeSerializer], responses=HandoverCountsSerializer)
    def get(self, request: Request, id: int) -> Response:
        """How many rows of each kind the file of changes would have."""
        scope = validated(HandoverScopeSerializer, request.query_params.dict())
        return Response(Scope(_layer(id), **scope).counts())

    @extend_schema(request=HandoverSerializer, responses=STARTS_JOB)
    def post(self, request: Request, id: int) -> Response:
        """Write the layer's changes to a file. The job's `download` then gives it."""
        order = validated(HandoverSerializer, request.data)
        format, crs = order.pop("format"), order.pop("crs", "")
        return accepted(files.start(Scope(_layer(id), **order), user_of(request), format, crs))


def _layer(id: int) -> Layer:
    return get_object_or_404(Layer.objects.live().defer("flaws"), pk=id)
