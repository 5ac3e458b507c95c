"""A whole run: its trials with a progress bar, and its report in a new folder."""

import itertools
import os
import platform
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import Progress

from appliance.errors import Problem
from appliance.inference.loading import THREADS, model_store
from appliance.lab.figures import summarise
from appliance.lab.report import table, write_report
from appliance.lab.scenarios import Scenario, from_recordings, scripted
from appliance.lab.trials import Trial
from appliance.site.settings import Settings
from models.tts import Voice

Item = TypeVar("Item")


def caller_voice(settings: Settings) -> Voice:
    return Voice(model_store(settings).folder("caller_voice"), THREADS, steady=True)


def all_scenarios(settings: Settings, data: Path | None) -> list[Scenario]:
    return [*(from_recordings(data) if data else ()), *scripted(caller_voice(settings), "en")]


def run_experiment(
    trials_to_run: Iterator[Trial], count: int, out: Path, conditions: Mapping[str, Any]
) -> None:
    """An interrupted run still reports the trials that it finished."""
    folder, trials = new_folder(out), list[Trial]()
    try:
        for trial in with_progress(trials_to_run, count):
            trials.append(trial)
    finally:
        write_report(folder, trials, {"machine": machine(), **conditions})
    Console().print(table(summarise(trials)))
    print(f"The report is {folder / 'report.html'}, with results.json beside it.")


def new_folder(out: Path) -> Path:
    """Never one that is there already, even for two runs in one second."""
    name = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    try:
        out.mkdir(parents=True, exist_ok=True)
        for folder in itertools.chain(
            [out / name], (out / f"{name}-{number}" for number in itertools.count(2))
        ):
            with suppress(FileExistsError):
                folder.mkdir()
                break
    except OSError as error:
        raise Problem(
            f"Cannot create {out / name} ({error.strerror}); name another place with --out."
        ) from None
    return folder


def with_progress(calls: Iterator[Item], count: int) -> Iterator[Item]:
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task(f"{count} calls", total=count)
        for call in calls:
            yield call
            progress.advance(task)


def machine() -> str:
    return f"{len(os.sched_getaffinity(0))} cores, {platform.machine()}"
