from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from appliance.cli.options import Config


def run(
    policy: Annotated[
        list[str] | None,
        Option(help="A preset, then any changes, as in patient,max_delay=4. Repeat it to compare several."),
    ] = None,
    group: Annotated[list[str] | None, Option(help="Run only this group of trials. May be repeated.")] = None,
    data: Annotated[Path | None, Option(help="A folder of public recordings, to add real callers.")] = None,
    most: Annotated[int | None, Option(min=1, help="At most this many scenarios from each group.")] = None,
    repeats: Annotated[int, Option(min=1, max=100)] = 1,
    at_once: Annotated[
        int, Option(min=1, max=8, help="Calls at once. Above 1 is quicker, and adds load.")
    ] = 1,
    codec: Literal["PCMU", "PCMA", "G722"] = "PCMU",
    noise: Annotated[float, Option(min=-100, max=-10, help="Hiss on the line, in dBFS.")] = -100,
    echo: Annotated[
        float | None, Option(min=0.02, max=0.6, help="Return the agent's voice after these seconds.")
    ] = None,
    loss: Annotated[float, Option(min=0, max=0.5, help="The share of packets to lose.")] = 0,
    jitter: Annotated[float, Option(min=0, max=0.3, help="Delay each packet by up to these seconds.")] = 0,
    seed: Annotated[int, Option(min=0)] = 0,
    out: Annotated[Path, Option(help="Each run makes a new folder in this one.")] = Path("results"),
    config: Config = None,
) -> None:
    """Call the demo hospital with scripted callers, and measure its turn-taking from the audio."""
    from appliance.lab.experiment import all_scenarios, run_experiment
    from appliance.lab.scenarios import choose
    from appliance.lab.speaker import Channel
    from appliance.lab.trials import System, lab_appliance, run_trials
    from appliance.site.settings import load_settings

    variants = {text: _variant(text) for text in policy or ["balanced"]}
    settings = load_settings(config)
    scenarios = choose(all_scenarios(settings, data), group or [], most, seed)
    with lab_appliance(settings) as appliance:
        systems = [System(name, appliance.address, lab, appliance) for name, lab in variants.items()]
        plan = [(system, scenario) for system in systems for scenario in scenarios] * repeats
        channel = Channel(codec, noise, echo, loss=loss, jitter=jitter, seed=seed)
        conditions = {"line": asdict(channel), "calls at once": at_once}
        run_experiment(run_trials(plan, channel, at_once), len(plan), out, conditions)


def _variant(text: str) -> dict[str, Any]:
    from pydantic import ValidationError

    from appliance.calls.variant import Variant

    pairs = (part.strip().rpartition("=") for part in text.split(","))
    turns = {name.strip() or "preset": value.strip() for name, _, value in pairs}
    try:
        variant = Variant.model_validate({"llm_delay": turns.pop("llm_delay", 0), "turns": turns})
    except ValidationError as error:
        fault = error.errors()[0]
        raise typer.BadParameter(f"{fault['loc'][-1]}: {fault['msg']}", param_hint="--policy") from None
    return variant.model_dump(exclude_unset=True)
