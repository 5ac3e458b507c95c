"""What a `converse` step remembers."""

from dataclasses import dataclass
from datetime import datetime

from appliance.dialogue.facts import Patient, Visit
from appliance.dialogue.moves import Remark, Wish


@dataclass(frozen=True, repr=False)
class Item:
    """One change in a proposal. Every part of it came from a tool, and none from the LLM."""

    tool: str
    patient: Patient
    slot: Visit | None = None
    appointment: Visit | None = None


@dataclass(frozen=True, repr=False)
class Conversation:
    began: datetime
    history: tuple[Remark, ...] = ()
    evidence: frozenset[str] = frozenset()  # the figures that may be spoken
    digits: str = ""  # all that the caller has said
    corrections: str = ""  # what the LLM was told of its mistakes, which a small one repeats aloud
    saying: str = ""  # the last clause, which joins the history once it has been heard
    wish: Wish | None = None  # the read that is running

    # The LLM names a slot or an appointment by its place here, from 1.
    patients: tuple[Patient, ...] = ()
    slots: tuple[Visit, ...] = ()
    appointments: tuple[tuple[Patient, Visit], ...] = ()

    proposal: tuple[Item, ...] = ()  # read back, and waiting for a yes
    agreed: tuple[Item, ...] = ()  # the first is being written

    turns: int = 0
    rounds: int = 0  # in this turn
    tool_calls: int = 0
