"""The API for retraining."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from buildings.models import Layer
from buildings.retraining.layers import count_known
from buildings.retraining.tasks import start_retraining
from buildings.use.examples import MIN_KNOWN_PER_USE
from core.api import STARTS_JOB, accepted, user_of
from core.rest import Strict, validated


class KnownLayerSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    residential = serializers.IntegerField()
    others = serializers.IntegerField()
    corrected = serializers.IntegerField(help_text="Of both. The rest are recorded.")


class KnownUsesSerializer(serializers.Serializer):
    needed = serializers.IntegerField(help_text="The least number of each use.")
    layers = KnownLayerSerializer(many=True)


class RetrainingSerializer(Strict):
    layers = serializers.PrimaryKeyRelatedField(
        queryset=Layer.objects.live().only("id"),
        many=True,
        allow_empty=False,
        required=False,
        help_text="By default, all that have known uses.",
    )


class RetrainingViewSet(viewsets.ViewSet):
    @extend_schema(request=RetrainingSerializer, responses=STARTS_JOB)
    def create(self, request: Request) -> Response:
        """Make a version of the use model, and score it. It is not put in use."""
        layers = validated(RetrainingSerializer, request.data).get("layers")
        ids = [layer.pk for layer in layers] if layers else None
        return accepted(start_retraining(user_of(request), ids))

    @extend_schema(responses=KnownUsesSerializer)
    @action(detail=False)
    def known(self, request: Request) -> Response:
        """How many recorded and corrected uses each layer has to learn from."""
        known = {"needed": MIN_KNOWN_PER_USE, "layers": count_known()}
        return Response(KnownUsesSerializer(known).data)
