"""The values that a call collects, the tools that use them, and which values rest on which."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from appliance.dialogue.meaning import Kind
from appliance.dialogue.moves import Action


@dataclass(frozen=True)
class Patient:
    id: str
    name: str
    birth_date: date
    phone: str


@dataclass(frozen=True)
class Visit:
    """A free slot or a booked appointment, in local time."""

    id: str
    start: datetime
    end: datetime
    department: str
    clinician: str = ""
    type: str = ""


# The facts that an `ask` step may name without saying what it expects.
ASKABLE: dict[str, Kind] = {
    "request": "open",
    "birth_date": "birth_date",
    "name": "name",
    "phone_ending": "digits",
    "caller_name": "name",
    "department": "department",
    "when": "when",
    "slot": "choice",
    "appointment": "choice",
    "callback_number": "digits",
}
PHONE_ENDING_LENGTH = 4
CHOSEN_FROM = {"slot": "openings", "appointment": "appointments"}
CREDENTIALS = ("birth_date", "name", "phone_ending")
IDENTITY = (*CREDENTIALS, "relation", "caller_name", "patient")
UNASKED = ("relation", "caller_id", "office", "closure_notice")  # no step collects these


# How any tool may end, beside its own outcomes. After all but UNKNOWN, nothing has changed.
FAILED, TIMED_OUT, TOO_LATE, UNKNOWN = "failed", "timed_out", "too_late", "unknown"
FILED = ("filed", "requested")


@dataclass(frozen=True)
class Tool:
    kind: Literal["read", "write"]
    needs: tuple[str, ...]
    outcomes: tuple[str, ...]  # the first is success
    gives: tuple[str, ...] = ()
    gives_on: int = 1  # how many of the outcomes, from the first, come with a value
    read_back: tuple[str, ...] = ()  # what the caller must hear, and say yes to, just before
    action: Action | None = None
    scheduling: bool = True
    early: bool = True  # a read that may start before the turn has ended
    optional: tuple[str, ...] = ()  # what it gives only at times


TOOLS = {
    # Not early, because a wrong try is counted.
    "verify_identity": Tool(
        "read", CREDENTIALS, ("verified", "no_match", "out_of_tries"), ("patient",), early=False
    ),
    "find_openings": Tool("read", ("department", "when"), ("found", "others", "none"), ("openings",), 2),
    "find_appointments": Tool("read", ("patient",), ("found", "none"), ("appointments",)),
    "book": Tool(
        "write", ("patient", "slot"), ("booked", "taken"), read_back=("patient", "slot"), action="booked"
    ),
    "reschedule": Tool(
        "write",
        ("patient", "appointment", "slot"),
        ("rescheduled", "taken", "gone"),
        read_back=("appointment", "slot"),
        action="rescheduled",
    ),
    "cancel": Tool(
        "write",
        ("patient", "appointment"),
        ("cancelled", "gone"),
        read_back=("appointment",),
        action="cancelled",
    ),
    "request_callback": Tool(
        "write",
        ("callback_number",),
        ("filed",),
        read_back=("callback_number",),
        action="callback",
        scheduling=False,
    ),
    "request_appointment": Tool(
        "write",
        ("name", "callback_number"),
        ("requested",),
        read_back=("name", "callback_number"),
        action="callback",
        scheduling=False,
    ),
    "wait": Tool("read", (), ("done",), scheduling=False),
}

_RESTS_ON = {
    "patient": (*CREDENTIALS, "relation"),
    "appointments": ("patient",),
    "appointment": ("appointments", "department"),
    "openings": ("department", "when", "patient"),
    "slot": ("openings",),
}


def with_dependants(facts: Iterable[str], tools: Mapping[str, Tool] = TOOLS) -> set[str]:
    """The facts, and all that stops being true when they change."""
    found = set(facts)
    rests_on = {fact: tool.needs for tool in tools.values() for fact in tool.gives} | _RESTS_ON
    while more := {fact for fact, bases in rests_on.items() if found.intersection(bases)} - found:
        found |= more
    return found
