"""What media and core say to each other."""

from dataclasses import dataclass

from appliance.dialogue.moves import Returned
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
    accepting: bool  # false while the models are down, or the site is switched off


@dataclass(frozen=True)
class ForCall:
    call: str


# From media.


@dataclass(frozen=True)
class Incoming(ForCall):
    dialled: str
    caller: str
    lab: str | None  # the lab's header
    returned: Returned | None = None
    diverted_from: str = ""  # the number first dialled, if the PBX forwarded the call from there


@dataclass(frozen=True)
class Frame(ForCall):
    pcm: bytes  # the caller's 20 ms, free of our echo
    score: float  # the VAD's
    reply: int
    played: int  # the furthest sample of that reply that has been sent
    events: tuple[Event, ...]
    level: float = -100.0  # dBFS; with the next two, all else that the speech detector was given
    playing: bool = False
    echo: bool = False
    sent: bytes = b""  # our own 20 ms, if the call is recorded


@dataclass(frozen=True)
class Ended(ForCall):
    """The caller has gone, or is now with staff."""


# A leg is one try at one transfer target. Core chooses its id, and `call` in these two holds that id.


@dataclass(frozen=True)
class LegAnswered(ForCall):
    """From now on the leg sends frames, and takes `Play`, `GoOn`, `Forget` and `Listen`, as a call does."""


@dataclass(frozen=True)
class LegEnded(ForCall):
    """Comes once for each leg, and before the caller's `Ended` if it took the caller."""

    took_caller: bool
    code: (
        int  # the SIP status; 200 if it was answered, 487 if we gave it up before, 480 if it came back to us
    )


# From core.


@dataclass(frozen=True)
class Answer(ForCall):
    policy: TurnPolicy
    record: bool = False


@dataclass(frozen=True)
class HangUp(ForCall):
    """Ends a call or a leg, ringing or not."""

    code: int | None = None  # for a call not yet answered; by default, the one set for refusals


@dataclass(frozen=True)
class Transfer(ForCall):
    """Blind."""

    leg: str
    number: str
    urgent: bool = False


@dataclass(frozen=True)
class Consult(ForCall):
    """Rings a number on a leg of its own, which the caller cannot hear."""

    leg: str
    number: str
    urgent: bool = False


@dataclass(frozen=True)
class Join(ForCall):
    """Gives the caller to an answered leg: by REFER with Replaces or, failing that, by a bridge here.

    Its `LegEnded` comes within 5 s. Until then both lines still play, and after a failure the caller's does.
    """

    leg: str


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
class Fill(ForCall):
    """Loops a sound from where the reply's clauses run out, until the next one comes."""

    reply: int
    onset: int
    name: str
    pcm: bytes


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
