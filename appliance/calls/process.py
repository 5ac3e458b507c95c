"""The core process: admits calls, routes media's messages to them, and keeps their records."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from threading import Event
from typing import Any

from pydantic import ValidationError

from appliance.calls.call import Call
from appliance.calls.conversation import Reception
from appliance.calls.phrasebook import Phrasebook
from appliance.calls.reply import Reply
from appliance.calls.services import Services, asking
from appliance.calls.variant import Variant
from appliance.inference.client import InferenceClient, InferenceFailed
from appliance.inference.jobs import Priority, Synthesise
from appliance.media import messages as m
from appliance.records.calls import save_call
from appliance.records.database import DatabaseError, open_database
from appliance.records.health import REFRESH, report_health
from appliance.site.settings import Settings
from appliance.wire import messages, pack

BAD_REQUEST, NOT_FOUND, UNAVAILABLE = 400, 404, 503
HEARTBEAT = 0.25  # seconds

log = logging.getLogger(__name__)


@dataclass
class _Live:
    incoming: m.Incoming
    started: datetime
    call: Call | None = None


def run(settings: Settings, sockets: Path, stopping: Event) -> None:
    asyncio.run(Core(settings).serve(sockets, stopping))


class Core:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._records, self._recorder = open_database(settings), ThreadPoolExecutor(1)
        self._reception = Reception(
            settings, open_database(settings), lambda question: asking.get()(question)
        )
        self._inference, self._phrasebook = InferenceClient(), Phrasebook(settings)
        self._services = Services(self._reception, self._inference, self._phrasebook, self._to_media)
        self._media: asyncio.StreamWriter | None = None
        self._registration: m.Registration | None = None
        self._fallback: m.Fallback | None = None
        self._calls: dict[str, _Live] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def serve(self, sockets: Path, stopping: Event) -> None:
        await asyncio.start_unix_server(self._serve_media, sockets / "media")
        await asyncio.start_unix_server(self._inference.serve, sockets / "inference")
        rendering = asyncio.create_task(self._render_ahead())
        reported: str | None = ""
        reported_at = 0.0
        while not stopping.is_set():
            self._to_media(m.Heartbeat())
            problem = self._problem()
            if problem != reported or time.monotonic() - reported_at > REFRESH:
                if problem is None and reported is not None:
                    log.info("Ready for calls on SIP port %d.", self._settings.sip.port)
                reported, reported_at = problem, time.monotonic()
                self._record(report_health, problem)
            await asyncio.sleep(HEARTBEAT if problem is None else HEARTBEAT / 5)
        rendering.cancel()
        self._record(report_health, "Stopped.")
        for call in list(self._calls):
            self._end(call)
        await asyncio.gather(*self._tasks)
        self._recorder.shutdown()

    def _problem(self) -> str | None:
        if not self._inference.connected.is_set() or not self._fallback:
            return "The models are loading."
        return self._registration.fault if self._registration else "SIP is starting."

    async def _render_ahead(self) -> None:
        apology = self._reception.apology
        await self._render([line.spoken for line in apology], Priority.COMMITTED)
        reply = Reply(apology, leaving=True)
        speech = [await self._services.speech("", line, 1.0, Priority.COMMITTED) for line in apology]
        pcm = b"".join(reply.add(part).pcm for part in speech)
        self._fallback = m.Fallback(pcm, self._reception.site.operator_number)
        self._to_media(self._fallback)
        await self._render([line.spoken for line in self._reception.fixed_lines()], Priority.BACKGROUND)

    async def _render(self, phrases: list[str], priority: Priority) -> None:
        for spoken in await asyncio.to_thread(self._phrasebook.load, phrases):
            await self._inference.connected.wait()
            try:
                self._phrasebook.add(spoken, await self._inference.run("", Synthesise(spoken), priority))
            except InferenceFailed as error:
                log.warning("A phrase was not rendered ahead: %s.", error)

    async def _serve_media(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._media = writer
        self._to_media(self._fallback or m.Heartbeat())
        async for message in messages(reader):
            match message:
                case m.Frame() if (live := self._calls.get(message.call)) and live.call:
                    try:
                        live.call.frame(message)
                    except Exception as error:  # noqa: BLE001 (one call's fault must not end the others)
                        live.call.abandon(error)
                case m.Incoming():
                    self._calls[message.call] = _Live(message, datetime.now(UTC))
                    self._spawn(self._admit(self._calls[message.call]))
                case m.Ended():
                    self._end(message.call)
                case m.Registration():
                    self._registration = message
        self._media = self._registration = None
        writer.close()
        for call in list(self._calls):
            self._end(call)

    async def _admit(self, live: _Live) -> None:
        incoming, settings = live.incoming, self._settings
        dialled, site = incoming.dialled, self._reception.site
        if settings.pbx and dialled == settings.pbx.extension and not site.flow_for(dialled):
            dialled = "main"
        code = UNAVAILABLE if site.flow_for(dialled) else NOT_FOUND
        try:
            if site.flow_for(dialled) and self._inference.connected.is_set():
                variant = (
                    Variant.model_validate_json(incoming.lab) if incoming.lab and settings.demo else Variant()
                )
                greeting = await self._reception.start(dialled, incoming.caller)
                if incoming.call in self._calls:
                    policy = variant.turns or settings.turns
                    live.call = Call(incoming.call, greeting, self._services, policy, variant.llm_delay)
        except ValidationError:
            code = BAD_REQUEST
        finally:
            if not live.call:
                self._to_media(m.HangUp(incoming.call, code))

    def _end(self, call: str) -> None:
        if (live := self._calls.pop(call, None)) and live.call:
            self._spawn(self._save(live, live.call))

    async def _save(self, live: _Live, call: Call) -> None:
        await call.close()
        self._record(
            save_call, call.id, live.started, live.incoming.dialled, live.incoming.caller, call.events
        )

    def _record(self, write: Callable[..., None], *arguments: Any) -> None:
        def attempt() -> None:
            try:
                write(self._records, *arguments)
            except DatabaseError as error:
                log.error("The database refused a write (%s); check the disk.", error)

        self._recorder.submit(attempt)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    def _to_media(self, message: object) -> None:
        if self._media:
            self._media.write(pack(message))
