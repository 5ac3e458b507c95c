"""The typed events of a call. In order they are its whole story: the record and the turn machine read them.

Times are seconds on the call's clock, which media keeps by counting samples.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from appliance.turns.evidence import Completeness, Cue
from appliance.turns.policy import TurnPolicy

Part = Literal["statement", "question", "notice"]
TurnKind = Literal["speech", "keys", "silence", "held"]


class Guard(IntEnum):
    """How much evidence the reflex asks for before it pauses the agent."""

    EAGER = 0
    WARY = 1  # a stretch of clear speech
    DEAF = 2  # none is enough: only recognised words interrupt


@dataclass(frozen=True)
class Event:
    at: float


# What media observes.


@dataclass(frozen=True)
class Tick(Event):
    """Time has passed. The only event that is not recorded."""


@dataclass(frozen=True)
class SpeechStarted(Event):
    onset: int  # counts up through the call


@dataclass(frozen=True)
class SpeechEnded(Event):
    end: float  # the last voiced moment, a little before `at`
    voiced: float  # seconds; 0 for a sound that only tripped the reflex
    peak: float  # the highest VAD score


@dataclass(frozen=True)
class KeyPressed(Event):
    key: str


@dataclass(frozen=True)
class ReplyStarted(Event):
    reply: int


@dataclass(frozen=True)
class ReplyPaused(Event):
    reply: int


@dataclass(frozen=True)
class ReplyFinished(Event):
    reply: int


@dataclass(frozen=True)
class EchoFound(Event):
    delay: float


@dataclass(frozen=True)
class SoundStarted(Event):
    sound: str


@dataclass(frozen=True)
class SoundStopped(Event):
    pass


@dataclass(frozen=True)
class HoldChanged(Event):
    """The far end held us, or came back. The call's clock stands still in between."""

    held: bool


# What the models and the dialogue report.


@dataclass(frozen=True)
class Transcribed(Event):
    look: int
    text: str
    completeness: Completeness
    cue: Cue
    words: int
    answers: bool = False  # it is the value that the step asked for
    understood: bool = False  # the rules know what it means


@dataclass(frozen=True)
class TurnScored(Event):
    look: int
    finished: float  # the turn model's probability


@dataclass(frozen=True)
class LlmAnswered(Event):
    text: str
    seconds: float


@dataclass(frozen=True)
class Synthesised(Event):
    """A reply's first line, when it was not rendered ahead."""

    seconds: float


@dataclass(frozen=True)
class ToolAwaited(Event):
    """The reply is held up by a tool or a transfer."""


@dataclass(frozen=True)
class StepEntered(Event):
    """The reply can no longer be taken back: a word of it was heard, or it reports a write."""

    step: str
    policy: TurnPolicy
    keys: int  # how many keys make a whole entry
    own: TurnPolicy = field(default_factory=TurnPolicy)  # what the flow set for the step
    expects: str = "open"


@dataclass(frozen=True)
class PartReached(Event):
    """Playout has moved on. A question is reached once enough of it has been heard to answer it."""

    part: Part


# What the turn machine decides.


@dataclass(frozen=True)
class Recognise(Event):
    look: int
    start: float
    end: float
    thorough: bool = False  # these words may be set aside, so the LLM must rule out an emergency first


@dataclass(frozen=True)
class ScoreTurn(Event):
    look: int
    start: float
    end: float


@dataclass(frozen=True)
class Prepare(Event):
    """The turn may end soon: work out the reply, without side effects."""

    text: str


@dataclass(frozen=True)
class Commit(Event):
    reply: int
    kind: TurnKind
    text: str
    reason: str
    onset: int
    firm: bool = False  # the turn cannot be reopened by more speech


@dataclass(frozen=True)
class Resume(Event):
    reply: int
    onset: int
    reason: str


@dataclass(frozen=True)
class Drop(Event):
    reply: int
    reason: str


@dataclass(frozen=True)
class GuardChanged(Event):
    guard: Guard


Decision = Recognise | ScoreTurn | Prepare | Commit | Resume | Drop | GuardChanged


# What the call leaves in its history.


@dataclass(frozen=True)
class Said(Event):
    reply: int
    heard: str  # the words that were played; empty if none of the reply was heard
    unheard: str


@dataclass(frozen=True)
class ToolStarted(Event):
    errand: int  # counts up through the call
    tool: str
    kind: Literal["read", "write", "transfer"]


@dataclass(frozen=True)
class ToolEnded(Event):
    errand: int
    outcome: str  # "dropped" if it was cancelled


@dataclass(frozen=True)
class TargetTried(Event):
    target: str
    outcome: str


@dataclass(frozen=True)
class LlmWrote(Event):
    read: int  # tokens
    written: int


@dataclass(frozen=True)
class LlmRefused(Event):
    kind: str
    what: str


@dataclass(frozen=True)
class Identified(Event):
    patient: str


@dataclass(frozen=True)
class Acted(Event):
    action: str
    target: str | None = None
