"""The media process. It never waits for core: if core falls silent, callers get an apology and staff."""

import gc
import logging
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Event

from appliance.media import messages as m
from appliance.media.availability import Availability
from appliance.media.sip_config import sip_config
from appliance.media.switchboard import Switchboard
from appliance.site.settings import Settings
from appliance.supervisor import DRAIN
from appliance.wire import LinkToCore
from models.store import ModelStore
from models.vad import Vad
from sip.build import make_importable

CORE_SILENCE = 2.0  # seconds; with the silence that follows a yes, still under 3 s of dead air
COLLECT_EVERY = 10.0
DRAINING = "Stopping once the live calls have ended; new calls are refused."
REGISTERING = "Registering with the PBX."
UNREGISTERED = "Not registered, so that the PBX sends calls to staff."

log = logging.getLogger(__name__)


def run(settings: Settings, sockets: Path, stopping: Event) -> None:
    make_importable(settings.cache_dir)
    with suppress(PermissionError):  # threads made from here on inherit it
        os.nice(-10)
    sys.setswitchinterval(0.001)
    media = Media(settings, sockets / "media")
    signal.signal(DRAIN, lambda *_: media.drain())
    media.serve(stopping)


class Media:
    def __init__(self, settings: Settings, core: Path) -> None:
        from sip.endpoint import Endpoint

        self._settings, self._config = settings, sip_config(settings)
        vad = Vad(ModelStore(settings.cache_dir, dict(settings.models)).folder("vad"))
        self._endpoint = Endpoint(self._config, settings.sip.dead_media)
        self._switchboard = Switchboard(settings.sip, self._endpoint, self._config.user, vad, self._to_core)
        self._availability = Availability(bool(settings.pbx and settings.pbx.unregister))
        self._core_heard, self._core_accepting = float("-inf"), False
        self._drained_by: float | None = None
        self._reported: m.Registration | None = None
        self._logged: set[str] = set()
        self._core = LinkToCore(core, self._from_core, self._core_lost)

    def drain(self) -> None:
        self._drained_by = self._drained_by or time.monotonic() + self._settings.sip.drain

    def serve(self, stopping: Event) -> None:
        # Collecting a pjsua object on any other thread aborts the process.
        gc.disable()
        gc.freeze()
        collected, endpoint, switchboard = time.monotonic(), self._endpoint, self._switchboard
        while not stopping.is_set() and (switchboard.live or not self._drained_by):
            endpoint.answer_options(self._accepting and not switchboard.full)
            arrivals = endpoint.poll(10 if switchboard.live else 50)
            now = time.monotonic()
            if not self._core_alive or (self._drained_by and now > self._drained_by):
                switchboard.abandon_all()
            switchboard.tend(now)
            while arrivals:
                switchboard.arrive(*arrivals.pop(0), self._accepting, now)
            self._tend_registration(now)
            if now - collected > COLLECT_EVERY:
                collected = now
                gc.collect()
        endpoint.close()

    @property
    def _core_alive(self) -> bool:
        return time.monotonic() - self._core_heard < CORE_SILENCE

    @property
    def _accepting(self) -> bool:
        return self._core_alive and self._core_accepting and not self._drained_by

    def _to_core(self, message: object) -> None:
        self._core.send(message)

    def _from_core(self, message: object) -> None:
        """On the link's thread, which must not touch SIP."""
        self._core_heard = time.monotonic()
        match message:
            case m.ForCall():
                self._switchboard.deliver(message)
            case m.Heartbeat():
                self._core_accepting = message.accepting
            case m.Fallback():
                self._switchboard.fallback = message

    def _core_lost(self) -> None:
        self._core_heard, self._core_accepting, self._reported = float("-inf"), False, None
        self._switchboard.abandon_all()

    def _tend_registration(self, now: float) -> None:
        endpoint, fault = self._endpoint, None
        if self._config.login:
            wanted = self._availability.should_register(self._accepting, self._switchboard.live, now)
            endpoint.keep_registered(wanted)
            news = endpoint.faults
            if registrar := endpoint.registrar:
                news.append(f"Registered as {self._config.user} at {registrar}.")
            else:
                fault = " ".join(news) or (REGISTERING if self._accepting else UNREGISTERED)
            for line in news:
                if line not in self._logged:
                    log.log(logging.ERROR if line in endpoint.faults else logging.INFO, line)
            self._logged = set(news)
        state = m.Registration(DRAINING if self._drained_by else fault)
        if state != self._reported and self._core.connected:
            self._reported = state
            self._core.send(state)
