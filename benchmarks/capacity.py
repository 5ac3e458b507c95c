"""Gap and stop time with 1, 2, 4 and 8 calls at once, in under 4 minutes. Needs a quiet machine.

python -m benchmarks.capacity [CALLS ...]

Each line stays busy with short calls of one turn each, which is more work than a real call gives the models.
"""

import argparse
import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from appliance.lab.clips import spoken
from appliance.lab.experiment import caller_voice
from appliance.lab.figures import percentile
from appliance.lab.running import running
from appliance.lab.scenarios import Scenario, scripts
from appliance.lab.speaker import Channel
from appliance.lab.trials import System, run_trial, write_lab_site
from appliance.site.settings import load_settings


def mix(voice):
    """Of every four calls, two have a turn that rules read, one needs the LLM, and one cuts in."""
    script = scripts("en")

    def endless(group, texts, **options):
        return itertools.cycle([Scenario(group, text, spoken(voice, text), **options) for text in texts[:4]])

    plain = endless("rules", script["turns"]["request"], dialled="main")
    stories = endless("LLM", script["turns"]["story"], dialled="main")
    cuts = endless("stop", script["overlaps"]["words"], expect="pause")
    return map(next, itertools.cycle([plain, stories, cuts, plain]))


def keep_busy(system, scenarios, calls, seconds):
    until, seeds = time.monotonic() + seconds, itertools.count()

    def line(index):
        time.sleep(5 * index / calls)  # or every caller would finish at the same instant
        trials = []
        while time.monotonic() < until:
            trials.append(run_trial(system, next(scenarios), Channel(seed=next(seeds))))
        return trials

    with ThreadPoolExecutor(calls) as pool:
        return list(itertools.chain(*pool.map(line, range(calls))))


def row(calls, trials):
    def spread(values):
        low, high = (percentile(values, rank) for rank in (50, 90))
        return f"{low.value:,.0f}/{high.value:,.0f} ms ({low.count})" if low else "none"

    turns = [trial for trial in trials if trial.expect == "turn"]
    gaps = (spread([trial.gap for trial in turns if trial.group == group]) for group in ("rules", "LLM"))
    missed = f"{sum(trial.gap is None for trial in turns)} of {len(turns)}"
    return f"| {calls} | {' | '.join(gaps)} | {spread([trial.stop for trial in trials])} | {missed} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("calls", type=int, nargs="*", default=[1, 2, 4, 8])
    parser.add_argument("--seconds", type=float, default=40, help="in which calls are begun, for each row")
    arguments, settings = parser.parse_args(), load_settings()
    scenarios = mix(caller_voice(settings))
    with TemporaryDirectory() as folder:
        write_lab_site(Path(folder) / "site")
        toml = f'site = "site"\n[sip]\nmax_calls = {min(2 * max(arguments.calls), 64)}'
        with running(Path(folder), settings, toml) as appliance:
            print(f"{len(os.sched_getaffinity(0))} cores. Each cell is p50/p90, with its sample size.\n")
            print("| Calls at once | Gap, by rules | Gap, through the LLM | Stop | Turns not answered |")
            print("|---|---|---|---|---|")
            for calls in arguments.calls:
                trials = keep_busy(
                    System("Wardphone", appliance.address), scenarios, calls, arguments.seconds
                )
                print(row(calls, trials), flush=True)
