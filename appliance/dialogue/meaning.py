"""What a step expects, and what an utterance meant."""

from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum
from typing import Literal

from appliance.turns.evidence import Completeness, Cue

Kind = Literal["open", "name", "department", "yes_no", "digits", "birth_date", "when", "choice"]


class Intent(StrEnum):
    EMERGENCY = "emergency"
    SELF_HARM = "self_harm"
    MAYBE_URGENT = "maybe_urgent"
    CLINICAL = "clinical"  # advice, medicines or results: a nurse's job
    BOOK = "book"
    RESCHEDULE = "reschedule"
    CANCEL = "cancel"
    LOOK_UP = "look_up"  # "when is my appointment"
    REACH = "reach"  # a department or doctor
    QUESTION = "question"  # about the hospital; `topic` names the approved answer, if there is one
    CALLBACK = "callback"
    OPERATOR = "operator"
    INTERPRETER = "interpreter"  # or a relay service
    REPEAT = "repeat"
    SLOWER = "slower"
    FASTER = "faster"
    LOUDER = "louder"
    GO_BACK = "go_back"
    START_AGAIN = "start_again"
    ROBOT = "robot"
    HELP = "help"  # "what can I ask you"
    STOP = "stop"  # "stop", "never mind"
    WAIT = "wait"  # "hold on"
    DONT_KNOW = "dont_know"
    GREETING = "greeting"
    THANKS = "thanks"
    GOODBYE = "goodbye"
    OUT_OF_SCOPE = "out_of_scope"


URGENT = (Intent.EMERGENCY, Intent.SELF_HARM, Intent.MAYBE_URGENT)


@dataclass(frozen=True)
class Expectation:
    kind: Kind
    lengths: tuple[int, ...] = ()  # for digits: the counts that make a whole answer; empty for any
    offers: tuple[datetime, ...] = ()  # times on offer or just read back, which "the first one" refers to


@dataclass(frozen=True)
class When:
    """A stretch of local time; `end` is exclusive."""

    start: datetime
    end: datetime
    names_day: bool = True  # false for a bare "at three", which keeps a day given earlier
    hours: tuple[time, time] | None = None  # the part of each day, if one was named: "mornings next week"


@dataclass(frozen=True)
class Meaning:
    """Everything found in one turn, asked for or not. Within the turn, the last correction has won."""

    text: str = ""
    intent: Intent | None = None
    confident: bool = True  # false when the intent is a guess to be checked with the caller
    yes: bool | None = None
    birth_dates: tuple[date, ...] = ()  # more than one when the words have several readings
    name: str | None = None  # the patient's
    caller_name: str | None = None  # the speaker's own, when they call for someone else
    relation: str | None = None  # "son", when they call for someone else
    digits: str | None = None
    entries: tuple[str, ...] = ()  # directory ids; more than one when the words fit several
    topic: str | None = None
    when: When | None = None
    choice: int | None = None  # an index into the expectation's offers
    language: str | None = None  # the code of the language that the caller asks to go on in
    disputed: tuple[Kind, ...] = ()  # called wrong with no new value: "the birth date is wrong"
    settled: bool = True  # the rules account for every word that matters, so the LLM is not asked
    hedged: bool = False  # has a "but" or a "wait", so that not even the LLM may call it a yes
    unless_urgent: Intent | None = None  # what a MAYBE_URGENT turn asks for, should it prove harmless
    completeness: Completeness = Completeness.UNSURE
    cue: Cue = Cue.WORDS
    words: int = 0  # as `min_words` counts them


@dataclass(frozen=True)
class Named:
    """A directory entry or an approved answer, with what callers may call it."""

    id: str
    names: tuple[str, ...]
    person: bool = False


@dataclass(frozen=True)
class Vocabulary:
    """What understanding needs to know about a site."""

    directory: tuple[Named, ...] = ()
    topics: tuple[Named, ...] = ()
    day_first: bool = False  # whether 3/4 is the third of April
