"""The parent of the four processes: starts them, restarts any that dies, and stops them in order."""

import fcntl
import importlib
import logging
import os
import pickle
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from threading import Event, Thread

from appliance.errors import Problem
from appliance.explained import EXPLAINED
from appliance.records.database import open_database
from appliance.records.health import report_health
from appliance.site.settings import Settings

# Stopped in this order, so that callers are hung up on before core writes their records.
PROCESSES = {
    "media": "appliance.media.process",
    "core": "appliance.calls.process",
    "inference": "appliance.inference.process",
    "admin": "appliance.admin.process",
}
MISCONFIGURED = os.EX_CONFIG  # a restart would not help
RESTART_AFTER = 1.0  # seconds since it last started
STOP_WITHIN = 5.0
FAULT = "fault"
DRAIN = signal.SIGUSR1  # tells media to refuse new calls, and to end with the last live one
HAND_OVER_WITHIN = 20.0  # seconds after sip.drain, in which media sends the last callers to staff

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    _prepare_process("serve")
    draining, stopping = Event(), Event()
    signal.signal(signal.SIGTERM, lambda *_: (stopping if draining.is_set() else draining).set())
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    database = open_database(settings)
    with (settings.state_dir / "serve.lock").open("w") as lock, tempfile.TemporaryDirectory() as folder:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Problem(
                f"{settings.state_dir} is in use by another `serve`; stop it, or use --state-dir."
            ) from None
        report_health(database, "Starting.")
        database.close()
        children = {name: Child(name, settings, Path(folder)) for name in PROCESSES}
        stop_at = None
        try:
            while not stopping.wait(0.1):
                media = children["media"].process
                if draining.is_set() and not stop_at:
                    stop_at = time.monotonic() + settings.sip.drain + HAND_OVER_WITHIN
                    media.send_signal(DRAIN)
                    log.info("Stopping once live calls have ended. A second signal stops at once.")
                if stop_at and (media.poll() is not None or time.monotonic() > stop_at):
                    break
                for name, child in children.items():
                    code = child.process.poll()
                    if code == MISCONFIGURED:
                        raise Problem((Path(folder) / f"{name}.{FAULT}").read_text())
                    if stop_at and name == "media":
                        continue
                    if code is not None and time.monotonic() - child.started > RESTART_AFTER:
                        log.error("The %s process ended with status %d; starting it again.", name, code)
                        child.stop()
                        children[name] = Child(name, settings, Path(folder))
        finally:
            for child in children.values():
                child.stop()


class Child:
    def __init__(self, name: str, settings: Settings, sockets: Path) -> None:
        self.started = time.monotonic()
        # Its own group, so that Ctrl-C reaches only the parent. -P keeps the working folder off its path.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, name],
            stdin=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"},
            process_group=0,
            bufsize=0,
        )
        assert self.process.stdin
        self._orders = self.process.stdin
        self._orders.write(pickle.dumps((settings, sockets)))  # a pipe, since the settings hold secrets

    def stop(self) -> None:
        self._orders.close()
        try:
            self.process.wait(STOP_WITHIN)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


def _prepare_process(name: str) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    logging.getLogger("piper").setLevel(logging.ERROR)  # it logs the sounds that it is given
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold callers' speech
    Path("/proc/self/comm").write_text(f"wp-{name}")


def _run_child(name: str) -> int:
    _prepare_process(name)
    settings, sockets = pickle.load(sys.stdin.buffer)
    stopping = Event()

    def wait_for_parent() -> None:
        os.read(0, 1)  # returns when the parent closes the pipe, or dies
        stopping.set()

    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    Thread(target=wait_for_parent, daemon=True).start()
    try:
        importlib.import_module(PROCESSES[name]).run(settings, sockets, stopping)
    except EXPLAINED as error:
        (sockets / f"{name}.{FAULT}").write_text(str(error))  # the parent says it, once for all
        return MISCONFIGURED
    return 0


if __name__ == "__main__":
    os._exit(_run_child(sys.argv[1]))  # model threads may still be working, and must not be waited for
