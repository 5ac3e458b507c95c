"""How long a silence must last before the caller's turn is over."""

from collections import deque

from appliance.events import Transcribed
from appliance.turns.evidence import Completeness
from appliance.turns.policy import TurnPolicy

# Where the wait falls between min_delay (0) and max_delay (1), when the turn model is sure that the
# caller has finished and when it is sure that they have not.
KNOWN_REQUEST = (0.0, 0.2)
FREE_SENTENCE = (0.17, 0.6)  # someone telling a story in their own words often has more to tell
UNSURE = (0.19, 1.0)

SOUNDS_UNFINISHED, SOUNDS_FINISHED = 0.3, 0.92  # the turn model's scores that count as sure

SHORTEST_PAUSE = 0.5  # seconds; shorter ones are the rhythm of speech, not thought
MARGIN = 1.15


class Endpointing:
    """Lives as long as the call, so what it learns about the caller holds across steps and flows."""

    def __init__(self) -> None:
        self._pauses: deque[float] = deque(maxlen=4)

    def learn(self, pause: float) -> None:
        """The caller went on after a silence this long."""
        if pause >= SHORTEST_PAUSE:
            self._pauses.append(pause)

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
        if words.completeness is Completeness.UNSURE:
            (soon, late), reason = UNSURE, "unsure"
        elif words.understood:
            (soon, late), reason = KNOWN_REQUEST, "finished request"
        else:
            (soon, late), reason = FREE_SENTENCE, "finished sentence"
        doubt = (SOUNDS_FINISHED - (finished or 0.0)) / (SOUNDS_FINISHED - SOUNDS_UNFINISHED)
        doubt = 0.3 if policy.mode == "transcript" else min(max(doubt, 0), 1)
        share = soon + (late - soon) * doubt
        return self._stretched(
            policy, policy.min_delay + share * (policy.max_delay - policy.min_delay), reason
        )

    def _stretched(self, policy: TurnPolicy, wait: float, reason: str) -> tuple[float, str]:
        if policy.endpointing == "dynamic" and len(self._pauses) >= 2:
            # The second longest, so that one long search for a letter does not slow the whole call.
            usual = min(sorted(self._pauses)[-2] * MARGIN, policy.max_delay)
            if usual > wait:
                return usual, f"{reason}, from a caller who pauses"
        return wait, reason


def needs_score(policy: TurnPolicy, words: Transcribed) -> bool:
    return policy.mode == "all" and words.completeness in (Completeness.FINISHED, Completeness.UNSURE)
