"""The caller's sound since their last turn, and what has been made of it so far."""

from dataclasses import dataclass

from appliance.events import Recognise, Transcribed
from appliance.turns.evidence import Cue

LOOKS_WITHOUT_NEWS = 2  # after this many, further sound is taken for the background


@dataclass
class Utterance:
    start: float
    end: float  # of the last voiced stretch
    over_question: bool = False  # it began once the question had been asked
    over_agent: bool = False
    speaking: bool = True
    voiced: float = 0.0
    peak: float = 0.0
    pause: float = 0.0  # the silence before the latest stretch
    pending: Recognise | None = None
    words: Transcribed | None = None
    words_end: float = 0.0  # where the audio ended when the words last grew
    looked_to: float = 0.0
    recognised_to: float = 0.0
    stale_looks: int = 0
    finished: float | None = None
    scoring: bool = False
    prepared: bool = False
    urgent_since: float | None = None
    closed: bool = False  # by the # key

    @property
    def settled(self) -> bool:
        """The caller is silent, and all that they said has been recognised."""
        return not self.speaking and self.pending is None

    @property
    def cue(self) -> Cue:
        return self.words.cue if self.words else Cue.NOISE

    @property
    def drowned(self) -> bool:
        """Sound goes on, but it adds no words: a baby, a dog, the road."""
        return self.stale_looks >= LOOKS_WITHOUT_NEWS

    def take(self, words: Transcribed, end: float) -> bool:
        """Returns whether the transcript has grown."""
        before = self.words if self.cue is not Cue.NOISE else None
        grown = words.cue is not Cue.NOISE and (before is None or _letters(words) != _letters(before))
        # Noise after the words can make the recogniser lose them all; keep what it had.
        if words.cue is not Cue.NOISE or before is None:
            self.words = words
        self.pending, self.recognised_to = None, end
        self.finished, self.scoring, self.prepared = None, False, False
        self.stale_looks = 0 if grown else self.stale_looks + 1
        if grown:
            self.words_end = end
        if self.cue is not Cue.URGENT:
            self.urgent_since = None
        elif self.urgent_since is None:
            self.urgent_since = words.at
        return grown


def _letters(words: Transcribed) -> str:
    return "".join(filter(str.isalnum, words.text.lower()))
