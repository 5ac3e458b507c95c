"""A call's outcome, gaps and stop times, and where each gap went."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from appliance import events as e
from appliance.review.frames import Frames, frame_at
from appliance.review.story import EPSILON, Reply, Story
from appliance.turns.speech import FRAME, SOUNDING

LEAD_FRAMES = 15  # a soft first consonant can come this long before the VAD notices
ABOVE_QUIET = 10.0  # dB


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


def outcome(story: Story) -> str:
    """The last thing that was done for the caller. With none, we said goodbye or they left."""
    actions = [event.action for event in story.events if isinstance(event, e.Acted)]
    last = next((x for x in reversed(actions) if x != "hangup"), "hangup" if actions else "left")
    transfers = [errand.ended for errand in story.errands.values() if errand.began.kind == "transfer"]
    ended = transfers[-1] if last == "transfer" and transfers else None
    return "unreached" if ended and ended.outcome == "unreached" else last


def gaps(story: Story) -> list[float]:
    """From the caller's last sound to the agent's first, for each spoken turn."""
    return [reply.gap for reply in story.replies if reply.gap is not None]


def stops(story: Story) -> list[float]:
    """From the caller's first sound to the agent's last, each time that a voice stopped it."""
    found: dict[float, float] = {}  # by the sound, which may stop us more than once
    for reply in story.replies:
        silences = [pause.start for pause in reply.pauses]
        if reply.dropped not in ("", "key") and reply.ended and all(pause.resumed for pause in reply.pauses):
            silences.append(reply.ended)  # the reflex was not listening, so words stopped it
        for at in silences:
            sound = next((sound for sound in reversed(story.sounds) if sound.start <= at), None)
            if sound and sound.peak and not sound.over_notice and sound.start >= _or_never(reply.started):
                found.setdefault(sound.start, max(at - _first_sound(story.frames, sound.start), FRAME))
    return list(found.values())


def _first_sound(frames: Frames, onset: float) -> float:
    noticed = first = frame_at(onset)
    if not 0 < noticed <= len(frames):
        return onset
    quiet = frames.level[max(0, noticed - 2 * LEAD_FRAMES) : noticed].min()
    floor = max(SOUNDING, quiet + ABOVE_QUIET)
    while (
        first > max(0, noticed - LEAD_FRAMES)
        and frames.level[first - 1] > floor
        and not frames.echo[first - 1]
    ):
        first -= 1
    return first * FRAME


def stages(story: Story, reply: Reply) -> dict[str, float]:
    """The parts of a gap, in order. Work that was done during the wait costs nothing, so is not shown."""
    if reply.gap is None or reply.started is None or not reply.turn:
        return {}
    tools = [
        errand.ended.at if errand.ended else story.end
        for errand in story.errands.values()
        if reply.prepared <= errand.began.at < reply.started
    ]
    ends = {
        "recognition": min(reply.turn.words.at, reply.committed),
        "waiting": reply.committed,
        "understanding": last_before_start(reply, e.LlmAnswered),
        "tool": max(tools, default=0.0),
        "synthesis": last_before_start(reply, e.Synthesised),
        "playout": reply.started,
    }
    parts, reached = {}, reply.caller_stopped
    for stage, end in ends.items():
        if (end := min(end, reply.started)) > reached + EPSILON:
            parts[stage], reached = round(end - reached, 2), end
    return parts


def last_before_start(reply: Reply, kind: type[e.Event]) -> float:
    start = _or_never(reply.started)
    return max((x.at for x in reply.events if isinstance(x, kind) and x.at <= start), default=0.0)


def _or_never(moment: float | None) -> float:
    return np.inf if moment is None else moment
