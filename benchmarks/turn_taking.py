"""Wardphone beside LiveKit Agents and Pipecat, on the same audio in one run. It takes about an hour.

python -m benchmarks.turn_taking DATA_FOLDER
"""

from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path

import typer

from appliance.lab.experiment import all_scenarios, run_experiment
from appliance.lab.scenarios import YES_NO, choose
from appliance.lab.speaker import Channel
from appliance.lab.trials import System, lab_appliance, run_trials
from appliance.site.settings import load_settings
from benchmarks.peers.launch import running_peer, versions

STOCK = ("livekit-default", "livekit-tuned", "pipecat-default")
FAST = ("livekit-fast", "pipecat-fast")
PATIENT = {"turns": {"preset": "patient"}}
OURS = {
    "wardphone": {},
    "wardphone-patient": PATIENT,
    "wardphone-patient-slow-llm": PATIENT | {"llm_delay": 1},
}

# The systems, a group, and at most how many of it. A smaller sample is the start of a larger one.
# Gaps depend on the processor, so these calls are placed one at a time.
TURNS = (
    (("wardphone", *STOCK, *FAST), "real turn", None),
    (("wardphone",), "real birth date", 20),
    ((*STOCK, *FAST), "real birth date", 6),
    (("wardphone",), "real short answer", 12),
    (("wardphone",), "request", None),
    (("wardphone",), "story", None),
)
# These calls are mostly waiting, so several overlap.
OVERLAPS = (
    (("wardphone", *STOCK), "real barge-in", None),
    (("wardphone",), 'real "stop"', None),
    (("wardphone",), 'real "yes"', None),
    (("wardphone",), "real noise", None),
    (STOCK, 'real "stop"', 10),
    (STOCK, 'real "yes"', 10),
    (STOCK, "real noise", 10),
    *[(("wardphone-patient", "wardphone-patient-slow-llm", "livekit-patient"), "slow speaker", None)] * 2,
)
AT_ONCE = 5


def main(data: Path, out: Path = Path("results"), seed: int = 1, group: list[str] | None = None) -> None:
    """Runs every group of trials, or only those named."""
    settings = load_settings()
    scenarios = all_scenarios(settings, data)
    with ExitStack() as stack:
        appliance = stack.enter_context(lab_appliance(settings))
        systems = {name: System(name, appliance.address, lab, appliance) for name, lab in OURS.items()}
        for name in (*STOCK, *FAST, "livekit-patient"):
            systems[name] = System(name, stack.enter_context(running_peer(name, settings)), one_call=True)

        def plan(rows):
            for names, name, most in rows:
                if group and name not in group:
                    continue
                for scenario in choose(scenarios, [name], most, seed):
                    # The peers expect no kind of answer, so any question serves.
                    anyhow = replace(scenario, dialled="main") if scenario.dialled == YES_NO else scenario
                    yield from ((systems[each], scenario if each in OURS else anyhow) for each in names)

        turns, overlaps, line = list(plan(TURNS)), list(plan(OVERLAPS)), Channel(seed=seed)
        trials = chain(run_trials(overlaps, line, AT_ONCE), run_trials(turns, line))
        run_experiment(trials, len(turns) + len(overlaps), out, {"seed": seed, "peers": versions(settings)})


if __name__ == "__main__":
    typer.run(main)
