"""The real media process under a fake core, which answers each call with a tone. Only the VAD is loaded."""

import asyncio
import socket
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from appliance.events import KeyPressed
from appliance.lab.caller import Caller
from appliance.lab.running import free_port
from appliance.media import messages as m
from appliance.site.settings import load_settings
from appliance.supervisor import Child
from appliance.turns.policy import TurnPolicy
from appliance.wire import messages, pack
from models.audio import from_pcm, to_pcm
from tests.pbx.asterisk import ADDRESS, eventually

GREETING_HZ, OPERATOR = 700, "9000"


def tone(hertz, seconds):
    return (0.2 * np.sin(2 * np.pi * hertz * np.arange(int(8000 * seconds)) / 8000)).astype(np.float32)


def share_of(hertz, samples):
    """How much of a sound is that tone, from 0 to 1."""
    power = np.abs(np.fft.rfft(samples)) ** 2
    near = np.abs(np.fft.rfftfreq(len(samples), 1 / 8000) - hertz) < 60
    return power[near].sum() / power.sum() if power.sum() > 1 else 0.0


class FakeCore:
    def __init__(self, settings, folder):
        self.address = "127.0.0.1", settings.sip.port
        self.accepting = self.beating = True
        self.fault = "Media has not reported."
        self.told = []  # every message but frames
        self.frames = defaultdict(list)
        self._writer, self._loop = None, asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_unix_server(self._serve, folder / "media"))
        self._closed = False
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(self._beat(),))
        self._thread.start()
        self.media = Child("media", settings, folder)

    def send(self, message):
        self._loop.call_soon_threadsafe(self._writer.write, pack(message))

    def play(self, line, hertz, seconds=20):
        self.send(m.Play(line, 1, 0, m.Clause(to_pcm(tone(hertz, seconds)), interruptible=False)))

    def heard(self, kind, **fields):
        return [
            message
            for message in self.told
            if isinstance(message, kind) and all(getattr(message, f) == value for f, value in fields.items())
        ]

    def wait_for(self, kind, seconds=20, **fields):
        assert eventually(lambda: self.heard(kind, **fields), seconds), (kind, fields, self.told)
        return self.heard(kind, **fields)[-1]

    def events(self, line, kind):
        return [event for frame in self.frames[line] for event in frame.events if isinstance(event, kind)]

    def hears(self, line, hertz):
        recent = self.frames[line][-10:]
        return len(recent) == 10 and share_of(hertz, from_pcm(b"".join(f.pcm for f in recent))) > 0.6

    def close(self):
        self.media.stop()
        self._closed = True
        self._thread.join()
        self._loop.close()

    async def _beat(self):
        while not self._closed:
            if self._writer and self.beating:
                self._writer.write(pack(m.Heartbeat(self.accepting)))
            await asyncio.sleep(0.05)
        self._server.close()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    async def _serve(self, reader, writer):
        self._writer = writer
        writer.write(pack(m.Fallback(to_pcm(tone(300, 0.3)), OPERATOR)) + pack(m.Heartbeat(self.accepting)))
        async for message in messages(reader):
            if isinstance(message, m.Frame):
                self.frames[message.call].append(message)
                continue
            self.told.append(message)
            if isinstance(message, m.Registration):
                self.fault = message.fault
            elif isinstance(message, m.Incoming) and message.dialled != "ringing":
                self.send(m.Answer(message.call, TurnPolicy()))
                self.play(message.call, GREETING_HZ)
        self._writer = None
        with suppress(ConnectionError):
            writer.close()


@contextmanager
def media(base, wait=True, **sections):
    """Takes settings by section, as in `media(installed, sip={"max_calls": 2})`."""
    with TemporaryDirectory() as folder:
        sections["sip"] = {"port": free_port(socket.SOCK_DGRAM)} | sections.get("sip", {})
        settings = load_settings(state_dir=Path(folder), demo=True, cache_dir=base.cache_dir, **sections)
        core = FakeCore(settings, Path(folder))
        try:
            assert not wait or eventually(lambda: core.fault is None, 60), core.fault
            yield core
            assert core.media.process.poll() in (None, 0), "media crashed"
        finally:
            core.close()


def talk_and_transfer(core, number):
    """Through Asterisk: sound, a key, a consultation and a join. Returns the number that we saw dialled."""
    with Caller(ADDRESS, number, number="patient") as caller:
        incoming = core.heard(m.Incoming)[-1]
        assert caller.wait_until(lambda: caller.observer.audible_seconds(0, caller.now) > 0.1, 5)
        assert any(caller._pass(f) and core.hears(incoming.call, 500) for f in tone(500, 5).reshape(-1, 160))
        caller.press("5")
        assert caller.wait_until(lambda: core.events(incoming.call, KeyPressed), 5)
        core.send(m.Consult(incoming.call, leg := f"leg-{incoming.call}", "2000"))
        assert caller.wait_until(lambda: core.hears(leg, 440), 10), core.told
        core.send(m.Join(incoming.call, leg))
        assert caller.wait_until(lambda: core.heard(m.LegEnded, call=leg, took_caller=True), 10)
        assert not caller.over
        return incoming.dialled
