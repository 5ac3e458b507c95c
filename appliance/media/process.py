"""The media process. It never waits for core: if core falls silent, callers get an apology and staff."""

import gc
import logging
import os
import queue
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from appliance.media import messages as m
from appliance.media.line import Line
from appliance.site.settings import Settings
from appliance.wire import LinkToCore
from models.store import ModelStore
from models.vad import Vad
from sip.build import make_importable

if TYPE_CHECKING:
    from sip.call import Call

UNAVAILABLE = 503
CORE_SILENCE = 2.5  # seconds
COLLECT_EVERY = 10.0

log = logging.getLogger(__name__)


def run(settings: Settings, sockets: Path, stopping: Event) -> None:
    make_importable(settings.cache_dir)
    with suppress(PermissionError):  # threads made from here on inherit it
        os.nice(-10)
    sys.setswitchinterval(0.001)
    Media(settings, sockets / "media").serve(stopping)


class Media:
    def __init__(self, settings: Settings, core: Path) -> None:
        from sip.account import Registrar
        from sip.endpoint import Endpoint

        self._settings = settings
        self._vad = Vad(ModelStore(settings.cache_dir, dict(settings.models)).folder("vad"))
        self._lines: dict[str, Line] = {}
        self._orders: queue.SimpleQueue[m.ForCall] = queue.SimpleQueue()
        self._fallback: m.Fallback | None = None
        self._core_heard = 0.0
        self._reported: m.Registration | None = None
        self._logged: str | None = None
        registrar = None
        if pbx := settings.pbx:
            password = pbx.password.get_secret_value()
            registrar = Registrar(pbx.host, pbx.port, pbx.extension, password, pbx.expires, pbx.retry)
        self._endpoint = Endpoint(settings.sip.port, settings.sip.codecs, registrar, self._incoming)
        self._core = LinkToCore(core, self._from_core, self._core_lost)

    def serve(self, stopping: Event) -> None:
        # Collecting a pjsua object on any other thread aborts the process.
        gc.disable()
        gc.freeze()
        collected = time.monotonic()
        while not stopping.is_set():
            self._endpoint.poll(10 if self._lines else 50)
            now = time.monotonic()
            self._tend_calls(now)
            self._report_registration()
            if now - collected > COLLECT_EVERY:
                collected = now
                gc.collect()
        self._endpoint.close()

    def _incoming(self, call: "Call") -> None:
        live = sum(not line.over for line in self._lines.values())
        if not self._core_alive() or live >= self._settings.sip.max_calls:
            return call.end(UNAVAILABLE)
        line = Line(uuid.uuid4().hex, self._vad.stream(), self._core.send, self._orders.put)
        call.listener = self._lines[line.call] = line
        return self._core.send(m.Incoming(line.call, call.dialled, call.caller, call.headers[m.LAB_HEADER]))

    def _from_core(self, message: object) -> None:
        """On the link's thread, which must not touch SIP."""
        self._core_heard = time.monotonic()
        if isinstance(message, m.Fallback):
            self._fallback, self._reported = message, None
        elif isinstance(message, m.ForCall) and (line := self._lines.get(message.call)):
            line.inbox.append(message)
            if isinstance(message, m.Answer | m.HangUp | m.Transfer | m.Abandon):
                self._orders.put(message)

    def _core_lost(self) -> None:
        self._core_heard = 0.0
        for call in list(self._lines):
            self._orders.put(m.Abandon(call))

    def _core_alive(self) -> bool:
        return time.monotonic() - self._core_heard < CORE_SILENCE

    def _tend_calls(self, now: float) -> None:
        self._lines = {call: line for call, line in self._lines.items() if not line.over}
        for line in self._lines.values():
            if now > line.deadline:
                line.transfer_ended(accepted=False)
            if not self._core_alive() and not line.abandoned:
                self._orders.put(m.Abandon(line.call))
        while not self._orders.empty():
            order = self._orders.get()
            if line_ordered := self._lines.get(order.call):
                for call in self._endpoint.account.calls:
                    if call.listener is line_ordered:
                        self._signal(call, line_ordered, order)

    def _signal(self, call: "Call", line: Line, order: m.ForCall) -> None:
        match order:
            case m.Answer():
                line.answered = True
                call.accept()
            case m.HangUp():
                call.end(order.code or UNAVAILABLE)
            case m.Transfer():
                line.leg = order.leg
                line.transfer_began()
                call.transfer(order.number)
            case m.Abandon() if line.answered and self._fallback:
                line.abandoned = True
                line.inbox.append(self._fallback)
            case m.Abandon():
                call.end(UNAVAILABLE)

    def _report_registration(self) -> None:
        account, pbx = self._endpoint.account, self._settings.pbx
        state = m.Registration(None if account.registered else account.fault or "Registering with the PBX.")
        if state != self._reported and self._core.connected:
            self._reported = state
            self._core.send(state)
        news = pbx and (
            f"Registered as {pbx.extension} at {pbx.host}." if account.registered else account.fault
        )
        if news and news != self._logged:
            self._logged = news
            log.log(logging.INFO if account.registered else logging.ERROR, news)
