"""Pushing job progress to browsers. A message only names a job: its state is in the database."""

import asyncio
import logging
import threading
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from channels.layers import get_channel_layer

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
    groups = [GROUP]

    async def job_changed(self, event: dict[str, Any]) -> None:
        if job := await self._describe(event["id"]):
            await self.send_json(job)

    @database_sync_to_async
    def _describe(self, id: int) -> dict[str, Any] | None:
        job = Job.objects.defer("result", "log").filter(pk=id).first()
        return JobSerializer(job).data if job else None
