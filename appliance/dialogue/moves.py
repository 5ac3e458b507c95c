"""What the dialogue is told, and what it asks for in return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from appliance.dialogue.meaning import Expectation, Meaning
from appliance.turns.policy import TurnPolicy

State = TypeVar("State")
Action = Literal["booked", "rescheduled", "cancelled", "transfer", "callback", "hangup"]


@dataclass(frozen=True)
class Heard:
    meaning: Meaning
    lines_heard: int | None = None  # how many lines of the last reply were played; None for all of them


@dataclass(frozen=True)
class Keyed:
    keys: str  # a whole entry, without the closing "#"
    lines_heard: int | None = None  # as in Heard: a key may cut a read-back short too


@dataclass(frozen=True)
class Silence:
    held: bool = False  # the caller had asked us to wait


@dataclass(frozen=True)
class TransferFailed:
    """The PBX refused the transfer that the last move asked for, and the caller is still with us."""


Input = Heard | Keyed | Silence | TransferFailed


@dataclass(frozen=True)
class Line:
    """One clause or short sentence: the unit of synthesis."""

    text: str  # as written, for transcripts
    spoken: str  # as a person would say it, for the voice
    role: Literal["statement", "question", "notice"] = "statement"  # a notice cannot be interrupted


@dataclass(frozen=True)
class ToolCall:
    name: str
    kind: Literal["read", "write"]  # a read has no side effects, so it may run before the turn has ended
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class ToolResult:
    outcome: str  # one that the tool declares, or "error" when it broke and changed nothing
    value: Any = None


@dataclass(frozen=True)
class Move(Generic[State]):
    """The dialogue's next act. `state` is immutable, so a move can be worked out early and thrown away."""

    state: State
    lines: tuple[Line, ...] = ()
    tool: ToolCall | None = None  # run it, then give the result to `Dialogue.resume` for the rest
    expect: Expectation | None = None  # None when the call is ending
    action: Action | None = None
    target: str | None = None  # for a transfer, the directory id
    number: str | None = None  # for a transfer, what to dial
    step: str = ""
    turn: TurnPolicy = field(default_factory=TurnPolicy)  # the step's changes to the site's policy
    pace: float = 1.0  # below 1 after "slower"
    gain: float = 1.0  # above 1 after "louder"
