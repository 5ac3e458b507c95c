"""`wardphone evaluate`: whole calls by a synthetic caller, judged by an independent checker."""

import math
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from appliance.cli import options
from appliance.errors import Problem

_MAY_JOIN_RESUME = {"resume", "at_once", "minutes", "config", "state_dir"}


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("it must be a number")
    return value


def _number(meaning: str, least: float = 0, most: float | None = None) -> object:
    return Option(help=meaning, min=least, max=most, callback=_finite)


def run(
    context: typer.Context,
    system: Annotated[
        list[str] | None,
        Option(
            help="flows (the default) or converse, then any changes, as in converse,models.converse=FOLDER. "
            "Repeat it to compare several."
        ),
    ] = None,
    speech: Annotated[bool, Option("--speech", help="Real-time calls over SIP, in place of text.")] = False,
    scenarios: Annotated[
        list[Path] | None, Option(help="Your own scenario file, or a folder of them. May be repeated.")
    ] = None,
    site: Annotated[Path | None, Option(help="Run your scenarios on a copy of this site folder.")] = None,
    only: Annotated[list[str] | None, Option(help="A scenario's name or kind. May be repeated.")] = None,
    language: Annotated[str | None, Option(help="Only the scenarios in this language.")] = None,
    listing: Annotated[bool, Option("--list", help="Check and list the scenarios, and run none.")] = False,
    repeats: Annotated[int, Option(min=1, max=100)] = 1,
    seed: Annotated[int, Option(min=0)] = 0,
    seconds: Annotated[float, _number("Stop a call after this long; it counts as not right.", 1, 3600)] = 300,
    minutes: Annotated[float | None, _number("Start no call after this long; resume later.", 0.01)] = None,
    resume: Annotated[Path | None, Option(help="Run what is left of the evaluation in this folder.")] = None,
    at_once: Annotated[int, Option(min=1, max=8, help="Spoken calls at once. Above 1 adds load.")] = 1,
    codec: Literal["PCMU", "PCMA", "G722"] = "PCMU",
    cpu_hour: Annotated[float, _number("The assumed price of a CPU hour, in dollars.")] = 0.05,
    line_minute: Annotated[float, _number("The assumed price of a minute of a spoken call.")] = 0.01,
    million_tokens: Annotated[float, _number("The assumed price of a million tokens.")] = 0,
    out: Annotated[Path, Option(help="Each run makes a new folder in this one.")] = Path("results"),
    state_dir: Annotated[Path | None, Option(help="Where a model's pass or failure is recorded.")] = None,
    config: options.Config = None,
) -> None:
    """Judge flows or an LLM on whole calls, and qualify a model for live ones."""
    from tempfile import TemporaryDirectory

    from appliance.lab.evaluation import running
    from appliance.lab.evaluation.plan import Options, Plan
    from appliance.lab.evaluation.results import Prices
    from appliance.site.settings import load_settings

    settings = load_settings(config, state_dir=state_dir)
    if resume:
        for parameter in context.command.params:
            source = context.get_parameter_source(parameter.name or "")
            if source and source.name == "COMMANDLINE" and parameter.name not in _MAY_JOIN_RESUME:
                raise Problem(
                    f"A resumed run keeps its options; remove {parameter.opts[0]}, or start a new run."
                )
        return running.resume(resume, settings, at_once, minutes)
    chosen = Options(
        systems=system or (["flows", "converse"] if listing else ["flows"]),
        scenarios=scenarios or [],
        site=site,
        only=only or [],
        language=language,
        speech=speech,
        codec=codec,
        repeats=repeats,
        seed=seed,
        seconds=seconds,
        prices=Prices(cpu_hour, line_minute, million_tokens),
        started_in=Path.cwd(),
    )
    if not listing:
        running.evaluate(chosen, settings, out, at_once, minutes)
        return None
    with TemporaryDirectory() as scratch:
        for name, each in {
            job.name: job.scenario for job in Plan(chosen, settings, Path(scratch)).jobs
        }.items():
            print(f"{name:28} {each.language}  {each.kind:20} {', '.join(each.modes)}")
    return None
