"""Core's side of the inference process. Cancelling a request aborts its job."""

import asyncio
import itertools
from typing import Any

from appliance.inference.jobs import Abort, Job, Priority, Promote, Work
from appliance.wire import messages, pack

STALLED = 15  # seconds


class InferenceFailed(Exception):
    pass


class InferenceClient:
    def __init__(self) -> None:
        self.connected = asyncio.Event()
        self._writer: asyncio.StreamWriter | None = None
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._ids = itertools.count()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Runs for as long as one inference process is connected."""
        self._writer = writer
        self.connected.set()
        async for result in messages(reader):
            self._finish(result.id, result.value, result.failure)
        self._writer = None
        self.connected.clear()
        writer.close()
        for job in list(self._waiting):
            self._finish(job, None, "the inference process ended")

    async def run(self, call: str, work: Work, priority: Priority) -> Any:
        if not self._writer:
            raise InferenceFailed("the inference process is not running")
        job = Job(next(self._ids), call, priority, work)
        answer = self._waiting[job.id] = asyncio.get_running_loop().create_future()
        self._send(job)
        try:
            return await asyncio.wait_for(answer, None if priority is Priority.BACKGROUND else STALLED)
        except TimeoutError:
            raise InferenceFailed(f"no answer from the models in {STALLED} s") from None
        finally:
            if self._waiting.pop(job.id, None):
                self._send(Abort(job.id))

    def promote(self, call: str) -> None:
        self._send(Promote(call))

    def _finish(self, job: int, value: object, failure: str | None) -> None:
        if (answer := self._waiting.pop(job, None)) and not answer.done():
            if failure:
                answer.set_exception(InferenceFailed(failure))
            else:
                answer.set_result(value)

    def _send(self, message: object) -> None:
        if self._writer:
            self._writer.write(pack(message))
