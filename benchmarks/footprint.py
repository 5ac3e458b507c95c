"""Time to ready on a warm cache, and the memory and idle CPU of all the processes together.

python -m benchmarks.footprint
"""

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
from benchmarks.processes import cpu_seconds, family, status

STARTS = 3
IDLE_SECONDS = 5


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
        peak = sum(status(pid, "VmHWM") for pid in pids) * 1024 / 1e9
        return appliance.ready_after, peak, (cpu_seconds(pids) - before) / IDLE_SECONDS


if __name__ == "__main__":
    settings = load_settings()
    story = spoken(caller_voice(settings), scripts("en")["turns"]["story"][0])
    ready, memory, idle = map(median, zip(*(measure(settings, story) for _ in range(STARTS)), strict=True))
    print(
        f"Median of {STARTS}: ready in {ready:.1f} s, {memory:.2f} GB at peak, {idle:.1%} of a core when idle"
    )
