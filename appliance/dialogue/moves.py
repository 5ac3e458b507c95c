"""What the dialogue is told, and what it asks for in return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from appliance.dialogue.meaning import Expectation, Meaning
from appliance.turns.policy import TurnPolicy

State = TypeVar("State")
Action = Literal["booked", "rescheduled", "cancelled", "transfer", "callback", "hangup"]
Returned = Literal["ordinary", "urgent"]  # the kind of our own transfer that a call has come back from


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
    """Nobody took the transfer that the last move asked for, and the caller is still with us."""


@dataclass(frozen=True)
class Overdue:
    """The call has lasted as long as the site allows."""


Input = Heard | Keyed | Silence | TransferFailed | Overdue


class Receipt(NamedTuple):
    key: str  # the write's, in the ledger
    outcome: str


@dataclass(frozen=True)
class Line:
    """One clause or short sentence: the unit of synthesis."""

    text: str  # as written, for transcripts
    spoken: str  # as a person would say it, for the voice
    role: Literal["statement", "question", "notice"] = "statement"  # a notice cannot be interrupted
    tells: Receipt | None = None  # once it is heard, the caller knows how that write ended
    language: str = ""  # whose voice says it; by default, that of the call


@dataclass(frozen=True, repr=False)
class ToolCall:
    name: str
    kind: Literal["read", "write"]
    arguments: Mapping[str, Any]
    timeout: float = 20.0
    lines: tuple[Line, ...] = ()  # said while it runs
    step_sound: str | None = None
    tool_sound: str | None = None


@dataclass(frozen=True)
class ToolResult:
    outcome: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    receipt: Receipt | None = None


@dataclass(frozen=True)
class Target:
    id: str  # in the directory
    number: str
    blind: bool


@dataclass(frozen=True, repr=False)
class Transfer:
    targets: tuple[Target, ...]  # tried in turn
    briefing: tuple[Line, ...] = ()  # for staff alone
    urgent: bool = False


class Wish(NamedTuple):
    """The LLM's call of a tool. The dialogue decides what comes of it."""

    tool: str
    arguments: Mapping[str, Any]


class Remark(NamedTuple):
    role: Literal["user", "assistant", "tool"]
    text: str
    wish: Wish | None = None


@dataclass(frozen=True, repr=False)
class Thought:
    """What the LLM is to go on from."""

    instructions: str
    tools: tuple[Mapping[str, Any], ...]
    history: tuple[Remark, ...] = ()
    usable: tuple[str, ...] = ()  # of the tools; with none, it must speak
    sound: str | None = None


class Refusal(NamedTuple):
    kind: Literal["figure", "claim", "advice", "write", "tool", "limit"]
    what: str


@dataclass(frozen=True)
class Move(Generic[State]):
    """The dialogue's next act. `state` is immutable, so a move can be worked out early and thrown away."""

    state: State
    lines: tuple[Line, ...] = ()
    tool: ToolCall | None = None  # run it, then give the result to `Dialogue.resume` for the rest
    expect: Expectation | None = None  # None when the call is ending
    action: Action | None = None
    transfer: Transfer | None = None  # made once the lines are said
    thought: Thought | None = None  # give each part of the LLM's answer to `Dialogue.consider`
    refused: tuple[Refusal, ...] = ()  # what the LLM was just stopped from saying or doing
    step: str = ""
    turn: TurnPolicy = field(default_factory=TurnPolicy)  # the step's changes to the site's policy
    pace: float = 1.0  # below 1 after "slower"
    gain: float = 1.0  # above 1 after "louder"

    @property
    def target(self) -> str | None:
        return self.transfer.targets[0].id if self.transfer else None

    @property
    def number(self) -> str | None:
        return self.transfer.targets[0].number if self.transfer else None
