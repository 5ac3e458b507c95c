"""How long a silence must last before the caller's turn is over."""

from collections import deque
from typing import NamedTuple

from appliance.events import Transcribed
from appliance.turns.evidence import Completeness
from appliance.turns.policy import TurnPolicy


class _Range(NamedTuple):
    """Where the wait falls between min_delay (0) and max_delay (1), as the turn model's score falls."""

    reason: str
    soon: float  # from a score of `finished` up
    late: float  # from a score of `unfinished` down
    finished: float
    unfinished: float


# The turn model doubts many short, plain requests, so against the rules it must be very sure.
KNOWN_REQUEST = _Range("finished request", soon=0.0, late=0.21, finished=0.15, unfinished=0.02)
# Someone telling a story in their own words often has more to tell.
FREE_SENTENCE = _Range("finished sentence", soon=0.17, late=0.6, finished=0.92, unfinished=0.05)
UNSURE = _Range("unsure", soon=0.19, late=1.0, finished=0.92, unfinished=0.2)
NO_OPINION = 0.7  # the score assumed when the turn model is switched off

SHORTEST_PAUSE = 0.5  # seconds; shorter ones are the rhythm of speech, not thought
MARGIN = 1.15


class Endpointing:
    """Lives as long as the call, so what it learns about the caller holds across steps and flows."""

    def __init__(self) -> None:
        self._pauses: deque[float] = deque(maxlen=4)

    def learn(self, pause: float, cut_in: bool = False) -> None:
        """The caller went on after a silence this long. Once is enough if we spoke into it."""
        if pause >= SHORTEST_PAUSE:
            self._pauses.extend([pause] * (1 + cut_in))

    def wait(self, policy: TurnPolicy, words: Transcribed, finished: float | None) -> tuple[float, str]:
        """The seconds of silence to wait, and why. A score that has not come yet counts as unfinished."""
        if policy.mode == "manual":
            return max(policy.silence_timeout, policy.max_delay), "no # was pressed"
        if policy.mode == "vad":
            return self._stretched(policy, policy.min_delay, "silence")
        if words.completeness is Completeness.HOLD:
            return max(policy.hold_timeout, policy.max_delay), "asked us to wait"
        if words.completeness is Completeness.WHOLE:
            return policy.whole_delay, "whole answer"
        if words.completeness is Completeness.PARTIAL:
            return policy.max_delay, "unfinished"
        kind = KNOWN_REQUEST if words.understood else FREE_SENTENCE
        kind = UNSURE if words.completeness is Completeness.UNSURE else kind
        score = NO_OPINION if policy.mode == "transcript" else finished or 0.0
        doubt = min(max((kind.finished - score) / (kind.finished - kind.unfinished), 0), 1)
        share = kind.soon + (kind.late - kind.soon) * doubt
        wait = policy.min_delay + share * (policy.max_delay - policy.min_delay)
        return self._stretched(policy, wait, kind.reason)

    def _stretched(self, policy: TurnPolicy, wait: float, reason: str) -> tuple[float, str]:
        if policy.endpointing == "dynamic" and len(self._pauses) >= 2:
            # The second longest, so that one long search for a letter does not slow the whole call.
            usual = min(sorted(self._pauses)[-2] * MARGIN, policy.max_delay)
            if usual > wait:
                return usual, f"{reason}, from a caller who pauses"
        return wait, reason


def needs_score(policy: TurnPolicy, words: Transcribed) -> bool:
    return policy.mode == "all" and words.completeness in (Completeness.FINISHED, Completeness.UNSURE)
