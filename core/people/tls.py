"""Serving behind a proxy that adds TLS."""

from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase

type Handler = Callable[[HttpRequest], HttpResponseBase]


def assume_tls(respond: Handler) -> Handler:
    """Or a proxy that does not name the scheme would be redirected to https for ever."""
    if not settings.SECURE_PROXY_SSL_HEADER:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponseBase:
        request.META.setdefault(*settings.SECURE_PROXY_SSL_HEADER)
        return respond(request)

    return middleware
