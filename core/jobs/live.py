"""Pushing job progress to browsers. A message only names a job: its state is in the database."""

import asyncio
import logging
import threading
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from channels.layers import get_channel_layer
from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest

from core.models import Job
from core.serializers import JobSerializer

GROUP = "jobs"
SEND_TIMEOUT_SECONDS = 5

logger = logging.getLogger(__name__)

# channels-postgres ties its connections to one event loop, so each process keeps to one.
_loop: asyncio.AbstractEventLoop | None = None


def use_loop(loop: asyncio.AbstractEventLoop) -> None:
    """Name the loop of a process that already runs one."""
    global _loop
    _loop = loop


def announce(job: Job) -> None:
    """Tell every open page that this job has changed. A job goes on even if that fails."""
    if job.private:
        return
    send = get_channel_layer().group_send(GROUP, {"type": "job.changed", "id": job.pk})
    try:
        asyncio.run_coroutine_threadsafe(send, _event_loop()).result(SEND_TIMEOUT_SECONDS)
    except Exception:
        logger.exception("Could not announce job %s", job.pk)


def _event_loop() -> asyncio.AbstractEventLoop:
    global _loop
    if _loop is None:
        _loop = asyncio.new_event_loop()
        threading.Thread(target=_loop.run_forever, daemon=True).start()
    return _loop


class JobsConsumer(AsyncJsonWebsocketConsumer):
    async def connect(self) -> None:
        if self.scope["user"].is_authenticated and self._is_same_origin():
            await self.channel_layer.group_add(GROUP, self.channel_name)
            await self.accept()
        else:
            await self.close()

    async def disconnect(self, code: int) -> None:
        await self.channel_layer.group_discard(GROUP, self.channel_name)

    async def job_changed(self, event: dict[str, Any]) -> None:
        if not await self._is_still_signed_in():
            await self.close()
        elif job := await self._describe(event["id"]):
            await self.send_json(job)

    def _is_same_origin(self) -> bool:
        """Browsers send cookies with any site's WebSocket, and say which site in `Origin`."""
        headers = {name.decode(): value.decode("latin-1") for name, value in self.scope["headers"]}
        if "origin" not in headers:
            return True
        origin = headers["origin"]
        return origin in settings.CSRF_TRUSTED_ORIGINS or urlsplit(origin).netloc == headers["host"]

    @database_sync_to_async
    def _is_still_signed_in(self) -> bool:
        request = HttpRequest()
        store = import_module(settings.SESSION_ENGINE).SessionStore
        request.session = store(self.scope["session"].session_key)
        return get_user(request).is_authenticated

    @database_sync_to_async
    def _describe(self, id: int) -> dict[str, Any] | None:
        job = Job.objects.defer("result", "log").filter(pk=id).first()
        return JobSerializer(job).data if job else None
