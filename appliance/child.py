"""One of the four processes, as its parent sees it and as it sees its parent. A socket joins the two."""

import importlib
import logging
import os
import pickle
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from appliance.explained import EXPLAINED
from appliance.site.settings import Settings
from appliance.systemd import log_handler

# Stopped in this order, so that callers are hung up on before core writes their records.
PROCESSES = {
    "media": "appliance.media.process",
    "core": "appliance.calls.process",
    "inference": "appliance.inference.process",
    "admin": "appliance.admin.process",
}
MISCONFIGURED = os.EX_CONFIG  # it has left the cause and the cure in a file
BEAT_EVERY = 0.2  # seconds
STOP_WITHIN = 5.0
MOST_EXCUSED = 0.9  # of a silence; a process that spins on many threads is always waiting for a processor
AUDIO_THREAD, AUDIO_PRIORITY = "clock", 10  # as pjsua names it; the most that the unit allows


class Child:
    def __init__(self, name: str, settings: Settings, sockets: Path) -> None:
        self.started = time.monotonic()
        self.up_since: float | None = None  # its first beat
        self.silence = 0.0  # seconds in which it could have run, and did not beat
        self.dismissed = False
        self._fault_file = _fault_file(sockets, name)
        self._queued: float | None = None
        self._link, theirs = socket.socketpair()
        with theirs:
            # Its own group, so that Ctrl-C reaches only the parent. -P keeps the working folder off its path.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, name],
                stdin=theirs.fileno(),
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"},
                process_group=0,
            )
        self._link.sendall(pickle.dumps((settings, sockets)))  # not arguments, since they hold secrets

    @property
    def fault(self) -> str | None:
        return self._fault_file.read_text() if self.process.poll() == MISCONFIGURED else None

    def listen(self, elapsed: float) -> None:
        """Time spent waiting for a processor is not silence: on a busy machine, a restart only adds work."""
        with suppress(BlockingIOError, ConnectionError):
            if self._link.recv(4096, socket.MSG_DONTWAIT):
                self.up_since, self.silence, self._queued = self.up_since or time.monotonic(), 0.0, None
                return
        if self.up_since:
            self.silence += elapsed
        if self.silence > 3 * BEAT_EVERY:
            queued = sum(int(text.split()[1]) for _, text in self._threads("schedstat")) / 1e9
            self.silence -= min(MOST_EXCUSED * elapsed, max(0, queued - (self._queued or queued)))
            self._queued = queued

    def hasten_audio(self) -> None:
        """Where that is allowed, the thread that sends each frame waits for nothing else on the machine."""
        for thread, name in self._threads("comm"):
            if name.strip() == AUDIO_THREAD:
                with suppress(PermissionError, ProcessLookupError):
                    os.sched_setscheduler(thread, os.SCHED_RR, os.sched_param(AUDIO_PRIORITY))

    def dismiss(self) -> None:
        """Asks it to end, and does not wait."""
        self.dismissed = True
        with suppress(OSError):
            self._link.shutdown(socket.SHUT_WR)

    def stop(self) -> None:
        self.dismiss()
        try:
            self.process.wait(STOP_WITHIN)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._link.close()

    def _threads(self, file: str) -> list[tuple[int, str]]:
        found = []
        with suppress(OSError):  # it may have just ended
            for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
                found.append((int(thread.name), (thread / file).read_text()))
        return found


class Stopping(Event):
    """Set when the parent wants us to end. Looking at it is the beat, so look only while work goes on."""

    def __init__(self, parent: socket.socket) -> None:
        super().__init__()
        self._parent, self._beaten = parent, float("-inf")
        Thread(target=self._wait_for_parent, daemon=True).start()

    def is_set(self) -> bool:
        if (now := time.monotonic()) - self._beaten >= BEAT_EVERY:
            self._beaten = now
            with suppress(OSError):
                self._parent.send(b".", socket.MSG_DONTWAIT)
        return super().is_set()

    def wait(self, timeout: float | None = None) -> bool:
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while not self.is_set() and (left := deadline - time.monotonic()) > 0:
            super().wait(min(left, BEAT_EVERY))
        return self.is_set()

    def _wait_for_parent(self) -> None:
        with suppress(ConnectionError):
            self._parent.recv(1)  # returns when the parent closes its end, or dies
        self.set()


def prepare_process(name: str) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[log_handler(name)])
    logging.getLogger("piper").setLevel(logging.ERROR)  # it logs the sounds that it is given
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold callers' speech
    Path("/proc/self/comm").write_text(f"wp-{name}")


def _fault_file(sockets: Path, name: str) -> Path:
    return sockets / f"{name}.fault"


def _run(name: str) -> int:
    prepare_process(name)
    settings, sockets = pickle.load(sys.stdin.buffer)
    stopping = Stopping(socket.socket(fileno=0))
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    try:
        importlib.import_module(PROCESSES[name]).run(settings, sockets, stopping)
    except EXPLAINED as error:
        _fault_file(sockets, name).write_text(str(error))  # the parent says it, once for all
        return MISCONFIGURED
    return 0


if __name__ == "__main__":
    os._exit(_run(sys.argv[1]))  # model threads may still be working, and must not be waited for
