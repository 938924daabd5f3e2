"""The ASGI application: pages and the API over HTTP, and job progress over a WebSocket."""

import asyncio
import warnings

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

from core.body_limit import limit_body
from core.startup import travel_light
from eaves.installation import set_up_django


def create_application() -> ProtocolTypeRouter:
    travel_light()
    set_up_django()
    # Django warns when it reads one of WhiteNoise's files whole. They are all small.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous")

    from channels.auth import AuthMiddlewareStack
    from channels.security.websocket import WebsocketDenier

    import eaves.urls  # noqa: F401 (loaded now, so that the first request is as quick as the rest)
    from core.jobs.live import JobsConsumer, use_loop

    use_loop(asyncio.get_running_loop())
    sockets = [path("ws/jobs/", JobsConsumer.as_asgi()), re_path("", WebsocketDenier.as_asgi())]
    return ProtocolTypeRouter(
        {
            "http": limit_body(get_asgi_application()),
            "websocket": AuthMiddlewareStack(URLRouter(sockets)),
        }
    )
