"""The places where a request to the API may carry a token."""

from typing import Any

from rest_framework.authentication import (
    BaseAuthentication,
    BasicAuthentication,
    SessionAuthentication,
)
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from core.models import User
from core.people.models import Token

PARAMETER = "token"
UNKNOWN = "That token is not valid. It may have been revoked."

type Admission = tuple[User, Token]


def _admit(token: Token) -> Admission:
    token.note_use()
    return token.user, token


class TokenInHeader(BasicAuthentication):
    """`Token KEY`, `Bearer KEY`, or the key as the password of `Basic`, for desktop GIS.

    A proxy may use the last two for its own sign-in, so there an unknown key is passed over.
    """

    def authenticate(self, request: Request) -> Any:
        scheme, _, key = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("token", "bearer"):
            return super().authenticate(request)
        if token := Token.find(key.strip()):
            return _admit(token)
        if scheme.lower() == "token":
            raise AuthenticationFailed(UNKNOWN)
        return None

    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> Any:
        token = Token.find(password)
        return token and _admit(token)

    def authenticate_header(self, request: Request) -> str:
        return "Token"  # Asked for `Basic`, a browser would open a dialog of its own.


class TokenInAddress(BaseAuthentication):
    """Addresses end up in logs and project files, so only a read-only token is taken there."""

    def authenticate(self, request: Request) -> Admission | None:
        if not (key := request.query_params.get(PARAMETER)):
            return None
        if not (token := Token.find(key)):
            raise AuthenticationFailed(UNKNOWN)
        if not token.read_only:
            raise AuthenticationFailed("Only a read-only token may be part of an address.")
        return _admit(token)


BY_HEADER_OR_ADDRESS = [TokenInHeader, TokenInAddress, SessionAuthentication]
