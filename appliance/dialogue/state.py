"""All that the dialogue remembers between turns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from appliance.dialogue.converse.memory import Conversation
from appliance.dialogue.meaning import Expectation, Meaning
from appliance.dialogue.moves import Action, Line, Receipt, Returned
from appliance.turns.policy import TurnPolicy


class Place(NamedTuple):
    flow: str
    position: int


class Guess(NamedTuple):
    question: str  # a line of the wording, so that it can be put again in another language
    meaning: Meaning  # what a yes stands for
    about: Mapping[str, Any] = MappingProxyType({})  # the line's values


@dataclass(frozen=True, repr=False)
class Opening:
    caller_id: str = ""
    closure: str | None = None  # the notice to give while the closure switch is on, which may be empty
    recorded: bool = False
    returned: Returned | None = None
    language: str = ""  # by default, the dialogue's


@dataclass(frozen=True)
class Aside:
    """A repair's own question, put in front of the flow's."""

    kind: Literal["urgent", "guess", "change"]
    guesses: tuple[Guess, ...] = ()  # the first is being asked
    otherwise: Meaning | None = None  # what is left of the turn if every guess is wrong


@dataclass(frozen=True)
class Reply:
    """The last thing said."""

    lines: tuple[Line, ...] = ()  # what "repeat" says again
    expect: Expectation = field(default_factory=lambda: Expectation("open"))
    turn: TurnPolicy = field(default_factory=TurnPolicy)
    spare: int = 1  # lines at the end that hold no value
    must_hear: int | None = 0  # lines to be played before a yes counts; None if no yes can


@dataclass(frozen=True, repr=False)  # a repr would put patient details in logs
class State:
    caller_id: str = ""
    closure: bool = False
    facts: Mapping[str, Any] = field(default_factory=dict)
    language: str = ""
    greeted: tuple[str, Opening] | None = None  # the flow and how it began, until the caller has had a turn

    # An empty stack is the open question between tasks.
    stack: tuple[Place, ...] = ()
    # A correction replays the flow from the anchor, skipping whatever is still known.
    anchor: tuple[Place, ...] = ()
    passed: frozenset[Place] = frozenset()
    answered: tuple[str, ...] = ()
    outcomes: Mapping[str, str] = field(default_factory=dict)

    aside: Aside | None = None
    conversation: Conversation | None = None
    reply: Reply = Reply()
    pace: float = 1.0
    gain: float = 1.0

    # Carried across a tool call, within one turn.
    unsaid: tuple[Line, ...] = ()
    action: Action | None = None
    untold: Receipt | None = None  # for the next line, which `check` has made sure is there
    steps_run: int = 0

    failures: int = 0
    silences: int = 0
    stalls: int = 0
    failed_tries: int = 0
    failed_transfers: int = 0
    transfer: Literal["emergency", "crisis", "silent", "ordinary"] = "ordinary"
    put_through_to: str = ""  # the directory entry of the last transfer
    returned: bool = False  # the PBX gave this call back after a blind transfer
    own_words: str = ""  # why they rang, as they put it
    write_in_doubt: bool = False
    last_action: Action | None = None
