"""The API for people and their tokens."""

from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Lower
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts import invitation_path
from core.api import user_of
from core.errors import EavesError
from core.models import User
from core.people import authentication, serializers
from core.people.access import Administrators, is_read_only
from core.people.models import Token
from core.rest import public_address, validated


class PersonViewSet(
    mixins.CreateModelMixin, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet
):
    """For administrators. History names people, so they are deactivated and never deleted."""

    queryset = User.objects.order_by("-is_active", Lower("username"))
    serializer_class = serializers.PersonSerializer
    permission_classes = [Administrators]
    pagination_class = None
    lookup_value_converter = "int"

    @extend_schema(request=None, responses=serializers.InvitationSerializer)
    @action(detail=True, methods=["post"])
    def invite(self, request: Request, pk: int) -> Response:
        """Make a link at which this person chooses a password."""
        if not (person := self.get_object()).is_active:
            raise EavesError(f"{person} is deactivated. Activate the account first.")
        return Response({"url": public_address(request) + invitation_path(person)})


class TokenViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """Your own tokens or, for an administrator, everyone's. Deleting one revokes it."""

    queryset = Token.objects.select_related("user")
    serializer_class = serializers.TokenSerializer
    pagination_class = None
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Token]:
        tokens, user = super().get_queryset(), user_of(self.request)
        sees_all = user.is_staff and not is_read_only(self.request)
        return tokens if sees_all else tokens.filter(user=user)

    @extend_schema(responses={201: serializers.IssuedTokenSerializer})
    def create(self, request: Request) -> Response:
        """Make a token for yourself. One with no `name` replaces your others with none."""
        token = Token.issue(user_of(request), **validated(self.serializer_class, request.data))
        if not token.name:
            token.user.tokens.filter(name="", pk__lt=token.pk).delete()
        return Response(serializers.IssuedTokenSerializer(token).data, status.HTTP_201_CREATED)


class HeaderScheme(OpenApiAuthenticationExtension):
    target_class = authentication.TokenInHeader
    name = "tokenAuth"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        about = "`Token KEY`, or `Bearer KEY`."
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": about}


class AddressScheme(OpenApiAuthenticationExtension):
    target_class = authentication.TokenInAddress
    name = "readOnlyToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "query", "name": authentication.PARAMETER}
