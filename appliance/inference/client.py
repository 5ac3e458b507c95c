"""Core's side of the inference process. Cancelling a request aborts its job."""

import asyncio
import itertools
import logging
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from appliance.inference.jobs import PULSE, Abort, Job, Priority, Promote, Pulse, Result, Work
from appliance.inference.vitals import Vitals
from appliance.wire import messages, pack

# In seconds.
SILENT_FOR = 2.0
ANSWER_WITHIN, PIECE_WITHIN = 15, 60  # a talker may first have to load, and read a long prompt

CROWDED = 16  # jobs at one model, from which work that may never be needed is held back here
MOST_JOBS = 512  # sent or held: four for each call that SIP can take
BACKLOG = 32 << 20  # bytes that the process has not read
_CAN_WAIT = (Priority.SPECULATIVE, Priority.BACKGROUND)

log = logging.getLogger(__name__)


class InferenceFailed(Exception):
    pass


@dataclass
class _Request:
    job: Job
    results: asyncio.Queue[Result] = field(default_factory=asyncio.Queue)
    sent: bool = False


class InferenceClient:
    def __init__(self) -> None:
        self.connected = asyncio.Event()
        self._writer: asyncio.StreamWriter | None = None
        self._requests: dict[int, _Request] = {}
        self._ids = itertools.count()
        self._silence = 0.0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Runs for as long as one inference process is connected and alive."""
        watch = None
        async for message in messages(reader):
            self._silence = 0.0
            if isinstance(message, Result):
                self._deliver(message)
            elif isinstance(message, Pulse) and not (watch or self._writer):
                self._writer, watch = writer, asyncio.create_task(self._watch(Vitals(message.pid)))
                self.connected.set()
        if watch:
            watch.cancel()
        if self._writer is writer:
            self._give_up("the inference process ended")
        writer.close()

    async def run(self, call: str, work: Work, priority: Priority) -> Any:
        async with self._job(call, work, priority) as results:
            return (await _next(results, None if priority is Priority.BACKGROUND else ANSWER_WITHIN)).value

    async def stream(self, call: str, work: Work, priority: Priority) -> AsyncGenerator[Any, None]:
        async with self._job(call, work, priority) as results:
            while not (result := await _next(results, PIECE_WITHIN)).last:
                yield result.value

    def promote(self, call: str) -> None:
        for request in self._requests.values():
            request.job.promote(call)
        self._send(Promote(call))
        self._dispatch()

    @asynccontextmanager
    async def _job(self, call: str, work: Work, priority: Priority) -> AsyncIterator[asyncio.Queue[Result]]:
        if not self._writer:
            raise InferenceFailed("the inference process is not running")
        job = Job(next(self._ids), call, priority, work)
        request = self._requests[job.id] = _Request(job)
        if len(self._requests) > MOST_JOBS:
            self._shed()
        self._dispatch()
        try:
            yield request.results
        finally:
            if self._requests.pop(job.id, None) and request.sent:
                self._send(Abort(job.id))
                self._dispatch()

    def _dispatch(self) -> None:
        """Speculation that is held back costs nothing if the caller goes on, and is sent if they do not."""
        requests = sorted(self._requests.values(), key=lambda request: request.job.priority)
        load = Counter(type(request.job.work) for request in requests if request.sent)
        for request in requests:
            kind = type(request.job.work)
            if not request.sent and (load[kind] < CROWDED or request.job.priority not in _CAN_WAIT):
                request.sent = True
                load[kind] += 1
                self._send(request.job)

    def _shed(self) -> None:
        jobs = (request.job for request in self._requests.values())
        job = max(jobs, key=lambda job: (job.priority in _CAN_WAIT, job.priority, job.id))
        self._send(Abort(job.id))
        self._deliver(Result(job.id, None, "too many jobs are waiting for the models"))

    async def _watch(self, vitals: Vitals) -> None:
        """Silence is counted in ticks, so that a pause of core's own is not blamed on the other."""
        self._silence = 0.0
        while self._silence < SILENT_FOR - PULSE / 2:
            await asyncio.sleep(PULSE)
            if self._silence < 2 * PULSE or vitals.look() != "starved":
                self._silence += PULSE
        log.error("The inference process has stalled, so callers who need it go to staff.")
        self._give_up("the inference process stalled")

    def _give_up(self, cause: str) -> None:
        """A process that recovers finds the link gone, drops its jobs and connects again."""
        if self._writer:
            self._writer.transport.abort()
        requests, self._requests, self._writer = self._requests, {}, None
        self.connected.clear()
        for request in requests.values():
            request.results.put_nowait(Result(request.job.id, None, cause))

    def _deliver(self, result: Result) -> None:
        if request := self._requests.get(result.id):
            request.results.put_nowait(result)
            if result.last:
                del self._requests[result.id]
                self._dispatch()

    def _send(self, message: object) -> None:
        if self._writer:
            self._writer.write(pack(message))
            if self._writer.transport.get_write_buffer_size() > BACKLOG:
                self._give_up("the inference process is not reading its jobs")


async def _next(results: asyncio.Queue[Result], seconds: float | None) -> Result:
    try:
        async with asyncio.timeout(seconds):
            result = await results.get()
    except TimeoutError:
        raise InferenceFailed(f"no answer from the models in {seconds} s") from None
    if result.failure:
        raise InferenceFailed(result.failure)
    return result
