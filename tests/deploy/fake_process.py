"""A fake of each of the four processes, with no model or SIP, under the real supervisor.

A file in the state folder named for a process and a fault gives it that fault.
"""

import os
import signal
import sys
import time
from pathlib import Path
from threading import Event, Thread

from appliance.errors import Problem
from appliance.records.database import open_database
from appliance.records.health import report_health


def run(settings, _sockets, stopping):
    name, state, draining = sys.argv[1], settings.state_dir, Event()
    signal.signal(signal.SIGUSR1, lambda *_: draining.set())
    if (state / f"{name}.misconfigured").exists():
        raise Problem("A fake fault; remove its file.")
    while (state / f"{name}.loading").exists():
        time.sleep(0.05)
    if name == "media":
        Thread(target=_clock, daemon=True).start()
        time.sleep(0.1)
    database = open_database(settings)
    (state / f"{name}.draft").write_text(
        f"{os.getpid()} {settings.admin.idle_minutes} {settings.sip.max_calls}"
    )
    (state / f"{name}.draft").replace(state / f"{name}.running")
    while not stopping.wait(0.05) and not (draining.is_set() and not (state / "call").exists()):
        if name == "core":
            report_health(database, "No PBX.\nREADY=1" if (state / "core.unregistered").exists() else None)
        if (spinning := state / f"{name}.spinning").exists():
            spinning.unlink()
            while True:
                pass


def _clock():
    Path("/proc/thread-self/comm").write_text("clock")
    Event().wait()
