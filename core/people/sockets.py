"""The gate before every WebSocket: for our own pages, and only while their sign-in lasts."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from urllib.parse import urlsplit

from channels.db import database_sync_to_async
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest

from core.body_limit import Application, Message

RECHECK_SECONDS = 5
POLICY_VIOLATION = 1008
CLOSE = {"type": "websocket.close", "code": POLICY_VIOLATION}


def signed_in_only(application: Application) -> Application:
    async def guarded(
        scope: Message, receive: Callable[[], Awaitable[Message]], send: Application
    ) -> None:
        async def hear() -> Message:
            while True:
                message = None
                with suppress(TimeoutError):
                    message = await asyncio.wait_for(receive(), RECHECK_SECONDS)
                if message and message["type"] == "websocket.disconnect":
                    return message
                if not await _is_signed_in(scope):
                    await send(CLOSE)
                    return CLOSE | {"type": "websocket.disconnect"}
                if message:
                    return message

        async def say(message: Message) -> None:
            if message["type"] != "websocket.send" or await _is_signed_in(scope):
                await send(message)

        if _is_same_origin(scope) and await _is_signed_in(scope):
            await application(scope, hear, say)
        else:
            await send(CLOSE)

    return CookieMiddleware(guarded)


def _is_same_origin(scope: Message) -> bool:
    """Browsers send cookies with any site's WebSocket, and say which site in `Origin`."""
    headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
    if "origin" not in headers:
        return True
    origin = headers["origin"]
    return origin in settings.CSRF_TRUSTED_ORIGINS or urlsplit(origin).netloc == headers["host"]


@database_sync_to_async
def _is_signed_in(scope: Message) -> bool:
    request = HttpRequest()
    key = scope["cookies"].get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    return get_user(request).is_authenticated
