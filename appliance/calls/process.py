"""The core process: admits calls, routes media's messages to them, and keeps their records."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from threading import Event
from typing import Any

from pydantic import ValidationError

from appliance.calls.call import Call, Setup
from appliance.calls.conversation import Reception
from appliance.calls.reply import Reply
from appliance.calls.services import Services, asking
from appliance.calls.speaking import Phrasebooks, speaking
from appliance.calls.variant import Variant
from appliance.dialogue.moves import Line, ToolResult
from appliance.inference.client import InferenceClient, InferenceFailed
from appliance.inference.jobs import Priority, Synthesise
from appliance.inference.talking import require_qualified
from appliance.media import messages as m
from appliance.records.calls import FinishedCall, save_call
from appliance.records.database import DatabaseError, open_database
from appliance.records.health import REFRESH, STOPPED, LiveCall, Status, report_health
from appliance.records.store import Store
from appliance.records.switches import is_switched_off
from appliance.records.tunings import current_tuning
from appliance.records.writes import Write
from appliance.site.settings import Settings
from appliance.site.watching import Watched
from appliance.tools.attempt import Attempt
from appliance.tools.systems import Systems
from appliance.wire import messages, pack

BAD_REQUEST, NOT_FOUND = 400, 404
HEARTBEAT, WATCH, SWEEP = 0.25, 1.0, 60.0  # seconds
BACKLOG = 64 << 20  # bytes held for a media process that has stalled
SIP_STARTING = "SIP is starting."

log = logging.getLogger(__name__)


@dataclass
class _Live:
    incoming: m.Incoming
    started: datetime
    call: Call | None = None
    waking: asyncio.Task[None] | None = None


def run(settings: Settings, sockets: Path, stopping: Event) -> None:
    asyncio.run(Core(settings).serve(sockets, stopping))


class Core:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._records = Store(open_database(settings))  # its own thread, so that saving delays no tool
        self._systems = Systems(settings, Store(open_database(settings)), owner="serve")
        self._site = Watched(settings, self._open_reception)
        self._inference, self._phrasebook = (
            InferenceClient(),
            Phrasebooks(settings, self._site.current.site.language),
        )
        self._services = Services(self._site.current, self._inference, self._phrasebook, self._to_media)
        self._media: asyncio.StreamWriter | None = None
        self._registration = m.Registration(SIP_STARTING)
        self._fallback: m.Fallback | None = None
        self._switched_off = self._refusing = False
        self._calls: dict[str, _Live] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def _open_reception(self) -> Reception:
        reception = Reception(self._systems, lambda question: asking.get()(question))
        for speaker in reception.dialogue.speakers.values():
            require_qualified(self._settings, speaker.site)
        return reception

    async def serve(self, sockets: Path, stopping: Event) -> None:
        await self._systems.ledger.resume(self._send_write, starting=True)
        await self._site.current.prepare()
        await asyncio.start_unix_server(self._serve_media, sockets / "media")
        await asyncio.start_unix_server(self._inference.serve, sockets / "inference")
        chores = [asyncio.create_task(chore()) for chore in (self._follow_site, self._report, self._sweep)]
        while not stopping.is_set():
            self._to_media(m.Heartbeat(self._accepting))
            for chore in chores:
                if chore.done():
                    chore.result()  # it can only have failed, and a restart is the cure
            await asyncio.sleep(HEARTBEAT if self._problem() is None else HEARTBEAT / 5)
        for chore in chores:
            chore.cancel()
        await self._record(report_health, STOPPED)
        for call in list(self._calls):
            self._end(call)
        await asyncio.gather(*self._tasks)
        await self._systems.close()

    @property
    def _accepting(self) -> bool:
        return self._inference.connected.is_set() and bool(self._fallback) and not self._switched_off

    def _problem(self) -> str | None:
        if self._switched_off:
            return "Every call is being sent to staff."
        return self._registration.fault if self._accepting else "The models are loading."

    async def _report(self) -> None:
        reported: tuple[str | None, Status] | None = None
        reported_at = 0.0
        while True:
            with suppress(DatabaseError):
                self._switched_off = await self._records.run(is_switched_off)
            calls = [
                LiveCall(id=id, started=live.started, dialled=live.incoming.dialled, step=live.call.step)
                for id, live in self._calls.items()
                if live.call
            ]
            problem = self._problem()
            state = (
                problem,
                Status(sip_fault=self._registration.fault, site_fault=self._site.fault, calls=calls),
            )
            if state != reported or time.monotonic() - reported_at > REFRESH:
                if problem is None and (reported is None or reported[0]):
                    self._to_media(m.Heartbeat(self._accepting))  # media must know before anyone else
                    log.info("Ready for calls on SIP port %d.", self._settings.sip.port)
                reported, reported_at = state, time.monotonic()
                await self._record(report_health, *state)
            await asyncio.sleep(HEARTBEAT if problem is None else HEARTBEAT / 5)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(SWEEP)
            await self._systems.ledger.resume(self._send_write)

    async def _send_write(self, write: Write, attempt: Attempt) -> ToolResult:
        return await self._site.current.toolbox.send(write, attempt)

    async def _follow_site(self) -> None:
        while True:
            self._services = replace(self._services, reception=self._site.current)
            rendering = asyncio.create_task(self._render_ahead(self._site.current))
            try:
                while self._site.current is self._services.reception:
                    await asyncio.sleep(WATCH)
                    if await self._site.refresh() and self._site.fault:
                        log.error("The site's changed files are not in use: %s", self._site.fault)
            finally:
                rendering.cancel()

    async def _render_apology(self, reception: Reception) -> bytes:
        await self._render(reception.apology, Priority.COMMITTED)
        reply = Reply()
        reply.lines = reception.apology
        speech = [
            await speaking(self._services, line.language).speech("", line, 1.0, Priority.COMMITTED)
            for line in reply.lines
        ]
        return b"".join(reply.add(part, ending="leave").pcm for part in speech)

    async def _render_ahead(self, reception: Reception) -> None:
        while True:  # no call is taken without the apology
            with suppress(InferenceFailed):
                pcm = await self._render_apology(reception)
                break
            await asyncio.sleep(WATCH)
        self._fallback = m.Fallback(pcm, reception.site.operator_number)
        self._to_media(self._fallback)
        for sound in reception.sounds.names():
            await asyncio.to_thread(reception.sounds.pcm, sound)
        lines = [line for code in reception.site.languages for line in reception.speaking(code).fixed_lines()]
        await self._render(lines, Priority.BACKGROUND)

    async def _render(self, lines: Sequence[Line], priority: Priority) -> None:
        missing: list[Synthesise] = []
        for code in dict.fromkeys(line.language for line in lines):
            phrases = [line.spoken for line in lines if line.language == code]
            unread = await asyncio.to_thread(self._phrasebook.of(code).load, phrases)
            missing += [Synthesise(spoken, language=code) for spoken in unread]
        for work in missing:
            await self._inference.connected.wait()
            try:
                self._phrasebook.of(work.language).add(
                    work.text, await self._inference.run("", work, priority)
                )
            except InferenceFailed as error:
                log.warning("A phrase was not rendered ahead: %s.", error)

    async def _serve_media(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._media = writer
        self._to_media(self._fallback or m.Heartbeat(False))
        async for message in messages(reader):
            match message:
                case m.ForCall() if leg := self._services.legs.get(message.call):
                    leg(message)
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
        self._media, self._registration = None, m.Registration(SIP_STARTING)
        writer.close()
        for call in list(self._calls):
            self._end(call)

    async def _admit(self, live: _Live) -> None:
        incoming, settings, services = live.incoming, self._settings, self._services
        dialled, site = incoming.dialled, services.reception.site
        if incoming.diverted_from in site.profile.numbers:
            dialled = incoming.diverted_from
        if settings.pbx and dialled == settings.pbx.extension and not site.flow_for(dialled):
            dialled = "main"
        code = None if site.flow_for(dialled) else NOT_FOUND
        try:
            if site.flow_for(dialled) and self._accepting:
                variant = (
                    Variant.model_validate_json(incoming.lab) if incoming.lab and settings.demo else Variant()
                )
                record = settings.records.record_audio
                _, tuning = await self._systems.store.run(current_tuning)
                greeting = await services.reception.start(dialled, incoming.caller, record, incoming.returned)
                if incoming.call in self._calls:
                    setup = Setup(variant.turns or settings.turns, tuning, record, variant.llm_delay)
                    live.call = Call(incoming.call, greeting, services, setup)
                    live.waking = asyncio.create_task(live.call.services.wake_talker(incoming.call, dialled))
        except ValidationError:
            code = BAD_REQUEST
        finally:
            if not live.call:
                self._to_media(m.HangUp(incoming.call, code))

    def _end(self, call: str) -> None:
        if (live := self._calls.pop(call, None)) and live.call:
            self._spawn(self._save(live, live.call))

    async def _save(self, live: _Live, call: Call) -> None:
        if live.waking:
            live.waking.cancel()
        await call.close()
        incoming, trace = live.incoming, call.trace
        finished = FinishedCall(
            call.id, live.started, incoming.dialled, incoming.caller, call.events, trace.frames, trace.audio
        )
        await self._record(save_call, finished)

    async def _record(self, write: Callable[..., None], *arguments: Any) -> None:
        try:
            await self._records.run(write, *arguments)
            self._refusing = False
        except DatabaseError as error:
            if not self._refusing:
                log.error("The database refuses writes (%s), so calls go unrecorded; check the disk.", error)
            self._refusing = True

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    def _to_media(self, message: object) -> None:
        if self._media:
            self._media.write(pack(message))
            if self._media.transport.get_write_buffer_size() > BACKLOG:
                self._media.transport.abort()
