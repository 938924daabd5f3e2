"""What every part of the REST API shares."""

import hashlib
from collections.abc import AsyncIterator, Callable
from pathlib import PurePath
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.cache import cache
from django.core.files import File
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header
from rest_framework import exceptions, pagination, serializers, status, views
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response

from core.errors import ConflictError, EavesError
from core.outages import DISK_FULL, NO_DATABASE, is_database_gone, is_disk_full
from core.people.authentication import BY_HEADER_OR_ADDRESS

DOWNLOAD_PIECE_BYTES = 1024**2
TILE_CACHE_SECONDS = 24 * 60 * 60


class Pages(pagination.LimitOffsetPagination):
    default_limit = 100
    max_limit = 1000


class AcceptAnything(DefaultContentNegotiation):
    """For a view that sends a file, whatever type the client asks for. Errors are still JSON."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class TileView(views.APIView):
    authentication_classes = BY_HEADER_OR_ADDRESS
    content_negotiation_class = AcceptAnything

    def require_tile(self, z: int, x: int, y: int, max_zoom: int) -> None:
        if z > max_zoom or max(x, y) >= 2**z:
            raise Http404(f"There is no such tile. The last zoom is {max_zoom}.")

    def cached(self, version: str, render: Callable[[], tuple[bytes, str]]) -> HttpResponseBase:
        """Answer with content and its type, which are made once for each address and version."""
        key = hashlib.sha256(f"{version} {self.request.get_full_path()}".encode()).hexdigest()
        headers = {"ETag": f'"{key}"', "Cache-Control": "private, no-cache"}
        if unchanged := get_conditional_response(self.request, headers["ETag"]):
            return unchanged
        content, kind = cache.get_or_set(key, render, TILE_CACHE_SECONDS)  # type: ignore[misc]
        return HttpResponse(content, kind, headers=headers)


class Strict(serializers.Serializer):
    # Refuses a key that it does not know, since a misspelt option would otherwise do nothing.
    # Not a docstring, which the schema would give to every subclass.

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := data.keys() - self.fields.keys()):
            hint = f"There is no such option. There are: {', '.join(self.fields)}."
            raise serializers.ValidationError({min(unknown): [hint]})
        return super().to_internal_value(data)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, EavesError):
        is_conflict = isinstance(error, ConflictError)
        error = exceptions.ParseError(str(error))
        error.status_code = status.HTTP_409_CONFLICT if is_conflict else error.status_code
    return views.exception_handler(error, context) or _outage(error)


def _outage(error: Exception) -> Response | None:
    if is_disk_full(error):
        return Response({"detail": DISK_FULL}, status.HTTP_507_INSUFFICIENT_STORAGE)
    if is_database_gone(error):
        return Response({"detail": NO_DATABASE}, status.HTTP_503_SERVICE_UNAVAILABLE)
    return None


def public_address(request: Request) -> str:
    """The server's, with no last slash. A proxy may have replaced the host that was asked for."""
    return (settings.PUBLIC_URL.geturl() or request.build_absolute_uri("/")).rstrip("/")


def validated(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    form = serializer(data=data)
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)


def attachment(file: File) -> StreamingHttpResponse:
    """Stream a file. Under ASGI, Django would read a `FileResponse` whole."""

    async def pieces() -> AsyncIterator[bytes]:
        with await sync_to_async(file.open)("rb"):
            while piece := await sync_to_async(file.read)(DOWNLOAD_PIECE_BYTES):
                yield piece

    disposition = content_disposition_header(True, PurePath(str(file.name)).name)
    headers = {"Content-Length": str(file.size), "Content-Disposition": str(disposition)}
    return StreamingHttpResponse(pieces(), "application/octet-stream", headers=headers)
