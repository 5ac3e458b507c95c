"""A whole run: its trials with a progress bar, and its report in a new folder."""

import os
import platform
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from appliance.errors import Problem
from appliance.inference.loading import THREADS, model_store
from appliance.lab.report import table, write_report
from appliance.lab.scenarios import Scenario, from_recordings, scripted
from appliance.lab.trials import Trial
from appliance.site.settings import Settings
from models.tts import Voice


def caller_voice(settings: Settings) -> Voice:
    return Voice(model_store(settings).folder("caller_voice"), THREADS, steady=True)


def all_scenarios(settings: Settings, data: Path | None) -> list[Scenario]:
    return [*(from_recordings(data) if data else ()), *scripted(caller_voice(settings), "en")]


def run_experiment(
    trials_to_run: Iterator[Trial], count: int, out: Path, conditions: Mapping[str, Any]
) -> None:
    """An interrupted run still reports the trials that it finished."""
    folder = out / f"{datetime.now():%Y-%m-%d-%H%M%S}"
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise Problem(f"Cannot create {folder} ({error.strerror}); name another place with --out.") from None
    trials: list[Trial] = []
    try:
        with Progress(console=Console(stderr=True)) as progress:
            task = progress.add_task(f"{count} calls", total=count)
            for trial in trials_to_run:
                trials.append(trial)
                progress.advance(task)
    finally:
        machine = f"{len(os.sched_getaffinity(0))} cores, {platform.machine()}"
        write_report(folder, trials, {"machine": machine, **conditions})
    Console().print(table(trials))
    print(f"The report is {folder / 'report.html'}, with results.json beside it.")
