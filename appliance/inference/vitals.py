"""Tells stuck threads from those that are busy, or waiting for a processor, by asking the kernel."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

State = Literal["still", "running", "starved"]

_USER, _SYSTEM = 10, 11  # utime and stime, among the fields after the state
_TICKS = os.sysconf("SC_CLK_TCK")


class Vitals:
    def __init__(self, pid: int, name: str | None = None) -> None:
        """With a name, only the threads that bear it."""
        self._folder, self._name = Path(f"/proc/{pid}/task"), name
        self._ran: dict[str, float] = {}
        self._looked = time.monotonic()

    def look(self) -> State:
        """What they have done since the last look."""
        now, before, ran, ready = time.monotonic(), self._ran, dict[str, float](), []
        with suppress(OSError):  # the process may have ended
            for thread in self._folder.iterdir():
                with suppress(OSError):
                    name, _, rest = (thread / "stat").read_text().partition("(")[2].rpartition(") ")
                    if self._name in (None, name):
                        state, *fields = rest.split()
                        ran[thread.name] = (int(fields[_USER]) + int(fields[_SYSTEM])) / _TICKS
                        ready += [thread.name] if state == "R" else []
        elapsed, self._looked, self._ran = now - self._looked, now, ran
        if any(ran[thread] - before.get(thread, 0) < elapsed / 2 for thread in ready):
            return "starved"
        return "still" if ran == before else "running"
