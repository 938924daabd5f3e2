"""A cap on request bodies, since Django spools a whole body before it checks who sent it."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

MAX_BODY_BYTES = 64 * 1024**2

type Message = dict[str, Any]
type Application = Callable[..., Awaitable[None]]


def limit_body(application: Application) -> Application:
    async def limited(
        scope: Message, receive: Callable[[], Awaitable[Message]], send: Application
    ) -> None:
        headers = dict(scope["headers"])
        # The server never delivers more than the stated length, so the header is all to check.
        if b"transfer-encoding" in headers:
            await _refuse(send, 411, "State the body's size in Content-Length.")
        elif int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            limit = f"{MAX_BODY_BYTES // 1024**2} MB"
            await _refuse(send, 413, f"A request may carry {limit}. Send a larger file in pieces.")
        else:
            await application(scope, receive, send)

    return limited


async def _refuse(send: Application, status: int, detail: str) -> None:
    headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})
