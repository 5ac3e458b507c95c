"""Time to ready on a warm cache, and the memory and idle CPU of all the processes together.

python -m benchmarks.footprint
"""

import os
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from appliance.lab.caller import Caller
from appliance.lab.clips import spoken
from appliance.lab.experiment import caller_voice
from appliance.lab.running import running
from appliance.lab.scenarios import scripts
from appliance.site.settings import load_settings

STARTS = 3
IDLE_SECONDS = 5


def family(pid):
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def peak_gigabytes(pids):
    peaks = (Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0] for pid in pids)
    return sum(map(int, peaks)) * 1024 / 1e9


def cpu_seconds(pids):
    fields = (Path(f"/proc/{pid}/stat").read_text().split()[13:15] for pid in pids)
    return sum(int(user) + int(system) for user, system in fields) / os.sysconf("SC_CLK_TCK")


def measure(settings, story):
    with TemporaryDirectory() as folder, running(Path(folder), settings) as appliance:
        pids = family(appliance.process.pid)
        with Caller(appliance.address, "main") as caller:  # so that every model has been used
            caller.wait(1)
            caller.say(story)
            caller.wait_for_reply()
        time.sleep(1)
        before = cpu_seconds(pids)
        time.sleep(IDLE_SECONDS)
        return appliance.ready_after, peak_gigabytes(pids), (cpu_seconds(pids) - before) / IDLE_SECONDS


if __name__ == "__main__":
    settings = load_settings()
    story = spoken(caller_voice(settings), scripts("en")["turns"]["story"][0])
    ready, memory, idle = map(median, zip(*(measure(settings, story) for _ in range(STARTS)), strict=True))
    print(
        f"Median of {STARTS}: ready in {ready:.1f} s, {memory:.2f} GB at peak, {idle:.1%} of a core when idle"
    )
