"""Core's side of the inference process. Cancelling a request aborts its job."""

import asyncio
import itertools
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any

from appliance.inference.jobs import Abort, Job, Priority, Promote, Result, Work
from appliance.wire import messages, pack

STALLED, STREAM_STALLED = 15, 60  # seconds; a talker may first have to load, and read a long prompt


class InferenceFailed(Exception):
    pass


class InferenceClient:
    def __init__(self) -> None:
        self.connected = asyncio.Event()
        self._writer: asyncio.StreamWriter | None = None
        self._waiting: dict[int, asyncio.Queue[Result]] = {}
        self._ids = itertools.count()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Runs for as long as one inference process is connected."""
        self._writer = writer
        self.connected.set()
        async for result in messages(reader):
            self._deliver(result)
        self._writer = None
        self.connected.clear()
        writer.close()
        for job in list(self._waiting):
            self._deliver(Result(job, None, "the inference process ended"))

    async def run(self, call: str, work: Work, priority: Priority) -> Any:
        with self._job(call, work, priority) as results:
            return (await _next(results, None if priority is Priority.BACKGROUND else STALLED)).value

    async def stream(self, call: str, work: Work, priority: Priority) -> AsyncGenerator[Any, None]:
        with self._job(call, work, priority) as results:
            while not (result := await _next(results, STREAM_STALLED)).last:
                yield result.value

    @contextmanager
    def _job(self, call: str, work: Work, priority: Priority) -> Iterator[asyncio.Queue[Result]]:
        if not self._writer:
            raise InferenceFailed("the inference process is not running")
        job = Job(next(self._ids), call, priority, work)
        results = self._waiting[job.id] = asyncio.Queue[Result]()
        self._send(job)
        try:
            yield results
        finally:
            if self._waiting.pop(job.id, None):
                self._send(Abort(job.id))

    def promote(self, call: str) -> None:
        self._send(Promote(call))

    def _deliver(self, result: Result) -> None:
        if results := self._waiting.get(result.id):
            results.put_nowait(result)
            if result.last:
                del self._waiting[result.id]

    def _send(self, message: object) -> None:
        if self._writer:
            self._writer.write(pack(message))


async def _next(results: asyncio.Queue[Result], seconds: float | None) -> Result:
    try:
        async with asyncio.timeout(seconds):
            result = await results.get()
    except TimeoutError:
        raise InferenceFailed(f"no answer from the models in {seconds} s") from None
    if result.failure:
        raise InferenceFailed(result.failure)
    return result
