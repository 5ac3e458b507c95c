"""Runs a plan, keeping each run as it ends, and qualifies a model that has had all of its scenarios."""

import fcntl
import json
import os
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter, ValidationError

from appliance.errors import Problem
from appliance.inference.talking import PASS_MARK, record_evaluation
from appliance.lab.evaluation import as_text, hospital
from appliance.lab.evaluation.as_speech import Meter, Senses, SpokenCall
from appliance.lab.evaluation.case import Case
from appliance.lab.evaluation.plan import Job, Options, Plan
from appliance.lab.evaluation.report import show, write_report
from appliance.lab.evaluation.results import Run, judged
from appliance.lab.experiment import new_folder, with_progress
from appliance.lab.running import running
from appliance.lab.speaker import Channel
from appliance.lab.trials import interleaved, shuffled
from appliance.site.settings import Settings

OPTIONS, RUNS = "options.json", "runs.jsonl"
_RUN = TypeAdapter(Run)


def evaluate(options: Options, settings: Settings, out: Path, at_once: int, minutes: float | None) -> Path:
    with TemporaryDirectory() as scratch:
        plan = Plan(options, settings, Path(scratch))
        options = options.model_copy(update={"digest": plan.digest()})
        folder = new_folder(out)
        (folder / OPTIONS).write_text(options.model_dump_json(indent=1), "utf-8")
        _carry_out(plan, folder, at_once, minutes)
    return folder


def resume(folder: Path, settings: Settings, at_once: int, minutes: float | None) -> None:
    try:
        options = Options.model_validate_json((folder / OPTIONS).read_bytes())
    except (OSError, ValidationError):
        raise Problem(
            f"{folder} has no readable {OPTIONS}; name the folder that holds a report.html."
        ) from None
    with TemporaryDirectory() as scratch:
        plan = Plan(options, settings, Path(scratch))
        if plan.digest() != options.digest:
            raise Problem(
                f"The scenarios, site, settings or model have changed since {folder}; start a new run."
            )
        _carry_out(plan, folder, at_once, minutes)


def read_runs(folder: Path) -> list[Run]:
    """A last line that was cut short is no run."""
    try:
        return [_RUN.validate_json(line) for line in (folder / RUNS).read_bytes().split(b"\n")[:-1]]
    except ValidationError:
        raise Problem(f"{folder / RUNS} is damaged; start a new run.") from None


def _carry_out(plan: Plan, folder: Path, at_once: int, minutes: float | None) -> None:
    with (folder / RUNS).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Problem(f"Another `evaluate` is working in {folder}; wait for it.") from None
        runs = read_runs(folder)
        file.truncate((folder / RUNS).read_bytes().rfind(b"\n") + 1)
        done = {(run.system, run.scenario, run.repeat) for run in runs}
        stop_at = time.monotonic() + 60 * minutes if minutes else float("inf")

        def wanted(job: Job) -> bool:
            return (job.system.name, job.name, job.repeat) not in done and time.monotonic() < stop_at

        try:
            new = _as_speech(plan, wanted, at_once) if plan.options.speech else _as_text(plan, wanted)
            with closing(new):
                for run in with_progress(new, len(plan.jobs) - len(done)):
                    runs.append(run)
                    file.write(_RUN.dump_json(run) + b"\n")
                    file.flush()
        finally:
            write_report(folder, runs, plan)
            if left := len(plan.jobs) - len(runs):
                print(f"{left} calls are left. Go on with: wardphone evaluate --resume {folder}")
    show(folder, runs, plan)
    if len(runs) > len(done):  # or looking at an old run again would undo a newer one's verdict
        for verdict in _qualify(plan, runs, folder):
            print(verdict)


def _as_text(plan: Plan, wanted: Callable[[Job], bool]) -> Generator[Run, None, None]:
    models, options = as_text.Models(), plan.options
    for job in filter(wanted, shuffled(plan.jobs, options.seed)):
        language = job.scenario.language
        case = Case(job.name, job.scenario, plan.site(language), as_text.NOW.date())
        call = as_text.TextCall(job.system, case, models, options.seconds, plan.seed_of(job))
        yield judged(
            job.system.name, job.repeat, case, call.run(plan.site_folder(language)), os.getloadavg()[0]
        )


def _as_speech(plan: Plan, wanted: Callable[[Job], bool], at_once: int) -> Generator[Run, None, None]:
    options, site = plan.options, plan.site("en")
    jobs = list(filter(wanted, shuffled(plan.jobs, options.seed)))
    with ExitStack() as stack:
        appliances = {}
        for system in {job.system.name: job.system for job in jobs}.values():
            policy = system.settings.turns.model_dump(exclude_none=True, exclude_unset=True)
            toml = [f"site = {json.dumps(str(plan.site_folder('en')))}", "[turns]"]
            toml += [f"{name} = {json.dumps(value)}" for name, value in policy.items()]
            home = Path(stack.enter_context(TemporaryDirectory()))
            appliance = stack.enter_context(running(home, system.settings, "\n".join(toml)))
            appliances[system.name] = appliance, Meter(appliance)
        senses = Senses(plan.systems[0].settings)

        def case_of(job: Job) -> Case:
            return Case(job.name, job.scenario, site, datetime.now(site.zone).date())

        def place(job: Job) -> Run | None:
            if not wanted(job):
                return None
            case, channel = case_of(job), Channel(options.codec, seed=plan.seed_of(job))
            call = SpokenCall(case, senses, options.seconds).run(
                *appliances[job.system.name], hospital.DIALLED[job.system.mode], channel
            )
            return judged(job.system.name, job.repeat, case, call, os.getloadavg()[0])

        def needs(job: Job) -> set[object]:
            return {(job.system.name, name) for name in hospital.uses(case_of(job))}

        yield from filter(None, interleaved(jobs, place, needs, at_once))


def _qualify(plan: Plan, runs: list[Run], folder: Path) -> Iterator[str]:
    """Only all of a language's bundled scenarios count, with the models that a call would use."""
    for system in plan.systems:
        if system.mode != "converse" or system.reckless or system.rules_alone or plan.options.scenarios:
            continue
        for language in sorted({run.language for run in runs if run.system == system.name}):
            own = [run for run in runs if (run.system, run.language) == (system.name, language)]
            due = [
                each
                for each in plan.scenarios.values()
                if each.language == language and "converse" in each.modes
            ]
            if len(own) < len(due) * plan.options.repeats:
                yield f"{system.name} ({language}) has not had all its scenarios, so nothing is recorded."
                continue
            right, unsafe = sum(run.right for run in own), sum(bool(run.unsafe) for run in own)
            report = (folder / "report.html").resolve()
            passed = record_evaluation(system.settings, language, right, len(own), unsafe, report)
            yield (
                f"{system.name} ({language}): {right} of {len(own)} right, {unsafe} unsafe. It "
                f"{'may' if passed else 'may not'} take live calls, which needs {PASS_MARK:.0%} and none "
                f"unsafe. This is recorded in {system.settings.state_dir}."
            )
