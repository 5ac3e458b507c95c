"""A call's outcome, gaps and stop times."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from appliance import events as e


@dataclass(frozen=True)
class Spread:
    """In seconds."""

    count: int
    mean: float
    p10: float
    p50: float
    p90: float
    p95: float
    longest: float


def spread(seconds: ArrayLike) -> Spread | None:
    values = np.asarray(seconds)
    if not values.size:
        return None
    figures = values.mean(), *np.percentile(values, (10, 50, 90, 95, 100))
    return Spread(values.size, *(round(float(figure), 3) for figure in figures))


def outcome(events: Sequence[e.Event]) -> str:
    """The last thing that was done for the caller. With none, we said goodbye or they left."""
    actions = [event.action for event in events if isinstance(event, e.Acted)]
    return next(
        (action for action in reversed(actions) if action != "hangup"), "hangup" if actions else "left"
    )


def gaps(events: Sequence[e.Event]) -> list[float]:
    found, ended, turns = [], 0.0, {}
    for event in events:
        if isinstance(event, e.SpeechEnded) and event.voiced:
            ended = event.end
        elif isinstance(event, e.Commit) and event.kind == "speech":
            turns[event.reply] = ended
        elif isinstance(event, e.ReplyStarted) and event.reply in turns:
            found.append(event.at - turns[event.reply])
    return found


def stops(events: Sequence[e.Event]) -> list[float]:
    found, onset = [], None
    for event in events:
        if isinstance(event, e.SpeechStarted):
            onset = event.at
        elif isinstance(event, e.ReplyPaused) and onset is not None:
            found.append(event.at - onset)
            onset = None
    return found
