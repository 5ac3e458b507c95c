"""Trials summed up, each figure with its sample size and a 95% interval."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from appliance.lab.trials import Trial

COUNTED_PAUSE = 0.5  # seconds
MISSED_AFTER = 2.0  # a short answer with no reply by then was missed
Z = 1.96


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float
    count: int
    unit: str

    def __str__(self) -> str:
        return f"{self.value:,.0f}{self.unit} ({self.low:,.0f}-{self.high:,.0f}, n={self.count})"


def share(outcomes: Iterable[bool]) -> Figure | None:
    """With Wilson's interval, which holds for small samples and at 0%."""
    values = list(outcomes)
    if not (count := len(values)):
        return None
    rate, weight = sum(values) / count, Z * Z / count
    middle = (rate + weight / 2) / (1 + weight)
    reach = Z * math.sqrt(rate * (1 - rate) / count + weight / (4 * count)) / (1 + weight)
    return Figure(100 * rate, 100 * max(0, middle - reach), 100 * min(1, middle + reach), count, "%")


def percentile(seconds: Iterable[float | None], rank: int) -> Figure | None:
    """With a bootstrap interval."""
    values = 1000 * np.array([value for value in seconds if value is not None])
    if not len(values):
        return None
    resampled = np.percentile(np.random.default_rng(0).choice(values, (1000, len(values))), rank, axis=1)
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Figure(float(np.percentile(values, rank)), float(low), float(high), len(values), " ms")


def cut_rate(trials: Iterable[Trial]) -> Figure | None:
    return share(cut for trial in trials for length, cut in trial.pauses if length >= COUNTED_PAUSE)


def summarise(trials: Sequence[Trial]) -> dict[str, dict[str, Figure]]:
    """Each measure, for each system that has it."""
    table: dict[str, dict[str, Figure]] = {}
    for group in sorted({trial.group for trial in trials}):
        for system in sorted({trial.system for trial in trials}):
            own = [trial for trial in trials if (trial.group, trial.system) == (group, system)]
            for measure, figure in _measures(own).items() if own else ():
                if figure:
                    table.setdefault(f"{group}: {measure}", {})[system] = figure
    return table


def _measures(trials: list[Trial]) -> dict[str, Figure | None]:
    if trials[0].expect == "go on":
        return {
            "went on": share(bool(trial.went_on) for trial in trials),
            "resume p50": percentile((trial.gap for trial in trials), 50),
            "resume p90": percentile((trial.gap for trial in trials), 90),
        }
    if trials[0].expect != "turn":
        return {
            "stop p50": percentile((trial.stop for trial in trials), 50),
            "stop p95": percentile((trial.stop for trial in trials), 95),
            "stayed stopped": share(not trial.went_on for trial in trials if trial.went_on is not None),
        }
    mixed = len({trial.llm for trial in trials}) > 1
    limit = MISSED_AFTER if "short" in trials[0].group else math.inf
    return {
        "pauses cut": cut_rate(trials),
        "talked over": share(trial.talk_over > 0 for trial in trials),
        "missed": share(trial.gap is None or trial.gap > limit for trial in trials),
        "gap p50": percentile((trial.gap for trial in trials), 50),
        "gap p90": percentile((trial.gap for trial in trials), 90),
        "gap p50 by rules": percentile((trial.gap for trial in trials if mixed and not trial.llm), 50),
        "gap p50 through the LLM": percentile((trial.gap for trial in trials if trial.llm), 50),
    }
