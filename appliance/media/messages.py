"""What media and core say to each other."""

from dataclasses import dataclass

from appliance.events import Event, Guard
from appliance.turns.policy import TurnPolicy

LAB_HEADER = "X-Wardphone-Lab"


@dataclass(frozen=True)
class Registration:
    fault: str | None  # None once calls can reach us


@dataclass(frozen=True)
class Fallback:
    """What media does on its own if core falls silent."""

    apology: bytes
    number: str


@dataclass(frozen=True)
class Heartbeat:
    pass


@dataclass(frozen=True)
class ForCall:
    call: str


# From media.


@dataclass(frozen=True)
class Incoming(ForCall):
    dialled: str
    caller: str
    lab: str | None  # the lab's header


@dataclass(frozen=True)
class Frame(ForCall):
    pcm: bytes  # the caller's 20 ms, free of our echo
    score: float  # the VAD's
    reply: int
    played: int  # the furthest sample of that reply that has been sent
    events: tuple[Event, ...]


@dataclass(frozen=True)
class Ended(ForCall):
    pass


# From core.


@dataclass(frozen=True)
class Answer(ForCall):
    policy: TurnPolicy


@dataclass(frozen=True)
class HangUp(ForCall):
    code: int = 603  # for a call not yet answered


@dataclass(frozen=True)
class Transfer(ForCall):
    number: str


@dataclass(frozen=True)
class Abandon(ForCall):
    """Core cannot go on with this call: use the fallback."""


@dataclass(frozen=True)
class Clause:
    pcm: bytes
    word_starts: tuple[int, ...] = (0,)  # in samples
    interruptible: bool = True
    last: bool = True


@dataclass(frozen=True)
class Play(ForCall):
    """Adds a clause to a reply. Media holds it back while there is a speech onset later than `onset`."""

    reply: int
    onset: int
    clause: Clause


@dataclass(frozen=True)
class GoOn(ForCall):
    """Resumes the reply, unless there has been a speech onset later than `onset`."""

    onset: int


@dataclass(frozen=True)
class Forget(ForCall):
    reply: int


@dataclass(frozen=True)
class Listen(ForCall):
    policy: TurnPolicy
    guard: Guard
