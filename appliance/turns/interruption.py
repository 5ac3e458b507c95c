"""What a sound made over the agent should do to its reply, and how wary false stops make the reflex."""

from collections import deque
from enum import Enum

from appliance.events import Guard, Part
from appliance.turns.evidence import Completeness, Cue
from appliance.turns.policy import TurnPolicy
from appliance.turns.utterance import Utterance

WARY_AFTER, DEAF_AFTER = 3, 5  # false stops
WITHIN = 1.8  # seconds for each of those stops
CALM = 4.0  # seconds without a false sound before the reflex is eager again


class Verdict(Enum):
    INTERRUPT = "drop the reply"
    DISMISS = "go on"
    HOLD = "keep the floor for the caller a while"
    KEEP = "answer it when the notice is over"


def judge(policy: TurnPolicy, utterance: Utterance, part: Part, babble: bool) -> tuple[Verdict, str]:
    """In babble, such as a television's, words interrupt only if the rules understand them."""
    words, cue = utterance.words, utterance.cue
    if words is None or cue is Cue.NOISE:
        return Verdict.DISMISS, "noise"
    if cue is Cue.URGENT:
        return Verdict.INTERRUPT, "urgent"
    if part == "notice":
        keep = policy.over_notice == "keep" and cue in (Cue.WORDS, Cue.STOP)
        return Verdict.KEEP if keep else Verdict.DISMISS, "said over a notice"
    if cue is Cue.STOP:
        return Verdict.INTERRUPT, "stop word"
    if words.answers and utterance.over_question:
        return Verdict.INTERRUPT, "answer"
    if babble and not words.understood:
        return Verdict.DISMISS, "background speech"
    if policy.interruption == "adaptive" and cue is Cue.BACKCHANNEL:
        return Verdict.DISMISS, "backchannel"
    if policy.interruption == "adaptive" and cue is Cue.FILLER:
        return Verdict.HOLD, "filler"
    if words.words < policy.min_words or utterance.voiced < policy.min_duration:
        unfinished = words.completeness is Completeness.PARTIAL
        return Verdict.HOLD if unfinished else Verdict.DISMISS, "below the minimums"
    return Verdict.INTERRUPT, "words"


class Wariness:
    """Never stutter: each run of false stops makes the reflex ask for more."""

    def __init__(self) -> None:
        self.guard = Guard.EAGER
        self.babble = False
        self._stops: deque[float] = deque(maxlen=DEAF_AFTER)
        self._last_sound = 0.0

    def false_sound(self, at: float, stopped: bool) -> None:
        self._last_sound = at
        if not stopped:
            return
        self._stops.append(at)
        for guard, count in ((Guard.WARY, WARY_AFTER), (Guard.DEAF, DEAF_AFTER)):
            if len(self._stops) >= count and at - self._stops[-count] <= count * WITHIN:
                self.guard = max(self.guard, guard)

    def endless_sound(self, at: float, babble: bool) -> None:
        self.guard, self._last_sound = Guard.DEAF, at
        self.babble = self.babble or babble

    def relax(self, at: float) -> None:
        if at - self._last_sound > CALM:
            self.guard, self.babble = Guard.EAGER, False
