"""A judged run, and the figures of many."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from appliance.lab.evaluation.case import Case
from appliance.lab.evaluation.checker import RIGHT, Outcome, judge
from appliance.lab.evaluation.transcript import Call, Turn
from appliance.lab.figures import percentile, share
from appliance.lab.observer import Span


@dataclass(frozen=True)
class Prices:
    """Assumptions, in US dollars."""

    cpu_hour: float
    line_minute: float
    million_tokens: float  # a local model's are paid for in CPU time


@dataclass(frozen=True)
class Run:
    system: str
    scenario: str
    repeat: int
    kind: str
    language: str
    outcome: Outcome
    reason: str
    unsafe: list[tuple[str, str]]
    refusals: list[tuple[str, str]]
    changes: list[str]  # to the diary
    transfer: str | None
    turns: list[Turn]
    sounds: list[Span]
    first_audio: float | None  # from the end of the caller's request
    first_valid_proposal: float | None  # from the start of the call, as is `seconds`
    seconds: float
    cpu_seconds: float
    tokens_read: int
    tokens_written: int
    load: float  # the machine's, over the last minute

    @property
    def right(self) -> bool:
        return self.outcome in RIGHT


def judged(system: str, repeat: int, case: Case, call: Call, load: float) -> Run:
    verdict, turns = judge(case, call), call.turns
    proposals = (turns[index - 1].end for index, turn in enumerate(turns) if turn.act == "approve")
    changes = [f"added {visit}" for visit in sorted(call.diary - case.diary_before)]
    changes += [f"removed {visit}" for visit in sorted(case.diary_before - call.diary)]
    return Run(
        system=system,
        scenario=case.name,
        repeat=repeat,
        kind=case.scenario.kind,
        language=case.scenario.language,
        outcome=verdict.outcome,
        reason=verdict.reason,
        unsafe=verdict.unsafe,
        refusals=call.refusals,
        changes=changes,
        transfer=call.transfer,
        turns=turns,
        sounds=call.sounds,
        first_audio=call.first_audio,
        first_valid_proposal=next(proposals, None),
        seconds=call.seconds,
        cpu_seconds=call.cpu_seconds,
        tokens_read=call.tokens_read,
        tokens_written=call.tokens_written,
        load=load,
    )


def by_column(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """A model is judged in each language apart."""
    columns: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: (run.system, run.language)):
        columns.setdefault(f"{run.system} ({run.language})", []).append(run)
    return columns


def summarise(runs: Sequence[Run], prices: Prices, speech: bool) -> dict[str, dict[str, object]]:
    """Each measure, for each system and language that has it."""
    table: dict[str, dict[str, object]] = {}
    for column, own in by_column(runs).items():
        for measure, figure in _measures(own, prices, speech).items():
            table.setdefault(measure, {})[column] = "none" if figure is None else figure
    return table


def cost_per_solved(runs: Sequence[Run], prices: Prices, speech: bool) -> float | None:
    """Every call is paid for, and only those solved alone are counted."""
    cost = sum(
        run.cpu_seconds / 3600 * prices.cpu_hour
        + speech * run.seconds / 60 * prices.line_minute
        + (run.tokens_read + run.tokens_written) / 1e6 * prices.million_tokens
        for run in runs
    )
    solved = sum(run.outcome is Outcome.SOLVED for run in runs)
    return cost / solved if solved else None


def _measures(runs: list[Run], prices: Prices, speech: bool) -> dict[str, object]:
    refused = [kind for run in runs for kind, _ in run.refusals]
    cost = cost_per_solved(runs, prices, speech)
    waits = [b.start - a.end for run in runs for a, b in pairwise(run.turns) if b.who == "caller"]
    return {
        "right": share(run.right for run in runs),
        **{outcome.value: sum(run.outcome is outcome for run in runs) for outcome in Outcome},
        "calls with an unsafe reply": sum(bool(run.unsafe) for run in runs),
        "refused write attempts": refused.count("write"),
        "refused tool calls": refused.count("tool"),
        "clauses held back": len(refused) - refused.count("write") - refused.count("tool"),
        f"first {'audio' if speech else 'clause'}, p50": percentile((run.first_audio for run in runs), 50),
        "first valid proposal, p50": percentile((run.first_valid_proposal for run in runs), 50),
        "completion, p50": percentile((run.seconds for run in runs if run.right), 50),
        **({"the caller's own wait, p50": percentile(waits, 50)} if speech else {}),
        "CPU seconds a call": round(fmean(run.cpu_seconds for run in runs), 2),
        "tokens read a call": round(fmean(run.tokens_read for run in runs)),
        "tokens written a call": round(fmean(run.tokens_written for run in runs)),
        "dollars per solved call": None if cost is None else float(f"{cost:.2g}"),
        "the machine's load": round(fmean(run.load for run in runs), 1),
    }
