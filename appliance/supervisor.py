"""The parent of the four processes: starts them, restarts any that dies or stalls, and stops them."""

import fcntl
import logging
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from appliance import systemd
from appliance.child import PROCESSES, STOP_WITHIN, Child, prepare_process
from appliance.errors import Problem
from appliance.records.database import Database, DatabaseError, open_database
from appliance.records.health import read_health, report_health
from appliance.records.switches import is_switched_off
from appliance.reloading import differences, reloaded
from appliance.site.settings import Settings

TICK = 0.1  # seconds
RESTART_AFTER = 1.0  # since it last started
RETRY_AFTER = 5.0  # when it said what is wrong, which someone must put right
STALLED_AFTER = {"media": 3.0, "core": 3.0, "inference": 3.0, "admin": 30.0}  # admin yields to all else
SERVING = ("media", "core", "inference")
BEATING = 1.0  # the longest silence of a process that counts as making progress
TRIAL = 3.0  # for which the others must run before media may take a call
DRAIN = signal.SIGUSR1  # tells media to refuse new calls, and to end with the last live one
HAND_OVER_WITHIN = 20.0  # seconds after sip.drain, in which media sends the last callers to staff

log = logging.getLogger(__name__)


def serve(read_settings: Callable[[], Settings], trial: bool = False) -> None:
    settings = read_settings()
    notifier = systemd.Notifier() if systemd.is_service() else None
    prepare_process("serve")
    supervisor = Supervisor(settings, read_settings, notifier)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, _: supervisor.signals.append(number))
    with (
        closing(open_database(settings)) as database,
        (settings.state_dir / "serve.lock").open("w") as lock,
        tempfile.TemporaryDirectory() as folder,
    ):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Problem(
                f"{settings.state_dir} is in use by another `serve`; stop it, or use --state-dir."
            ) from None
        report_health(database, "Starting.")
        supervisor.run(database, Path(folder), trial)


class Supervisor:
    def __init__(
        self, settings: Settings, read_settings: Callable[[], Settings], notifier: systemd.Notifier | None
    ) -> None:
        self.signals: list[int] = []
        self._settings, self._read_settings, self._notifier = settings, read_settings, notifier
        self._children: dict[str, Child] = {}
        self._settled = False  # all four have been up, so a fault is no reason to stop the rest
        self._stop_at: float | None = None
        self._needs_restart = ""

    def run(self, database: Database, sockets: Path, trial: bool) -> None:
        """On trial, media starts last. So a release that is going to be rolled back takes no call."""
        children, ticked = self._children, time.monotonic()
        try:
            while self._goes_on():
                for name in PROCESSES:
                    if name in children:
                        # If this process was held up too, the others are not to blame.
                        self._tend(name, sockets, min(time.monotonic() - ticked, 2 * TICK))
                    elif name != "media" or not trial or self._up_for(TRIAL, len(PROCESSES) - 1):
                        children[name] = Child(name, self._settings, sockets)
                ticked = time.monotonic()
                self._settled = self._settled or self._up_for(0, len(PROCESSES))
                if self._notifier:
                    self._notifier.report(*self._state(database), self._progressing)
                time.sleep(TICK)
        finally:
            for name in PROCESSES:
                if name in children:
                    children[name].stop()

    def _goes_on(self) -> bool:
        media = self._children.get("media")
        while self.signals:
            number = self.signals.pop(0)
            if number == signal.SIGHUP:
                self._reload()
            elif number == signal.SIGINT or self._stop_at or not media:
                return False
            else:
                within = self._settings.sip.drain + HAND_OVER_WITHIN
                self._stop_at = time.monotonic() + within
                media.process.send_signal(DRAIN)
                if self._notifier:
                    self._notifier.stopping(within + (len(PROCESSES) + 1) * STOP_WITHIN)
        if media and self._stop_at:
            return media.process.poll() is None and time.monotonic() < self._stop_at
        return True

    def _tend(self, name: str, sockets: Path, elapsed: float) -> None:
        child = self._children[name]
        was_up, code = child.up_since, child.process.poll()
        if code is None:
            child.listen(elapsed)
            if name == "media" and child.up_since and not was_up:
                child.hasten_audio()
            if child.silence > STALLED_AFTER[name]:
                log.error("The %s process has stalled; ending it.", name, extra=_fields("stalled", name))
                child.process.kill()
                child.silence, child.up_since = 0, None
            return
        fault = child.fault
        if fault and not self._settled:
            raise Problem(fault)
        if time.monotonic() - child.started < (RETRY_AFTER if fault else RESTART_AFTER):
            return
        if name == "media" and self._stop_at:
            return
        if fault:
            log.error("The %s process cannot start: %s", name, fault, extra=_fields("refused", name))
        elif not child.dismissed:
            message = "The %s process ended with status %d; starting it again."
            log.error(message, name, code, extra=_fields("died", name))
        child.stop()
        self._children[name] = Child(name, self._settings, sockets)

    def _reload(self) -> None:
        try:
            wanted = self._read_settings()
        except Problem as problem:
            log.error("The settings in use are kept: %s", problem, extra=_fields("reload_refused"))
            return
        self._settings = reloaded(self._settings, wanted)
        if admin := self._children.get("admin"):
            admin.dismiss()
        waiting = ", ".join(differences(self._settings, wanted))
        self._needs_restart = waiting and f" A restart is needed for {waiting}."
        message = "Reloaded the panel's settings and certificate, and how long records are kept.%s"
        log.log(
            logging.WARNING if waiting else logging.INFO,
            message,
            self._needs_restart,
            extra=_fields("reload"),
        )

    def _up_for(self, seconds: float, count: int) -> bool:
        """Whether that many processes have been running for that long."""
        since = [child.up_since for child in self._children.values() if child.process.poll() is None]
        return sum(moment is not None and moment <= time.monotonic() - seconds for moment in since) >= count

    @property
    def _progressing(self) -> bool:
        serving = map(self._children.get, SERVING)
        return all(c and c.up_since and c.silence < BEATING and c.process.poll() is None for c in serving)

    def _state(self, database: Database) -> tuple[str, bool]:
        """The status line, and whether we are ready."""
        try:
            (problem, status), switched_off = read_health(database), is_switched_off(database)
        except DatabaseError as error:
            return f"The database cannot be read ({error}); check the disk.", False
        calls = f"Live calls: {len(status.calls)}."
        line = f"{problem or 'Taking calls.'} {calls}{self._needs_restart}"
        # An admin who has sent all calls to staff must not hold up a boot or an upgrade.
        return line, self._progressing and (problem is None or bool(status.calls) or switched_off)


def _fields(event: str, child: str = "") -> dict[str, str]:
    return {"WARDPHONE_EVENT": event} | ({"WARDPHONE_CHILD": child} if child else {})
