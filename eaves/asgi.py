"""The ASGI application: pages and the API over HTTP, and job progress over a WebSocket."""

import asyncio
import warnings

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

from core.body_limit import limit_body
from core.startup import travel_light
from eaves.installation import set_up_django


def create_application() -> ProtocolTypeRouter:
    travel_light()
    set_up_django()
    # Django warns when it reads one of WhiteNoise's files whole. They are all small.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous")

    from core.jobs.live import use_loop
    from eaves.urls import websockets

    use_loop(asyncio.get_running_loop())
    return ProtocolTypeRouter({"http": limit_body(get_asgi_application()), "websocket": websockets})
