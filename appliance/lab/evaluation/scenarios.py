"""The shape of a scenario file. Days are counted from the call, so a scenario can run on any date."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from appliance.errors import Problem
from appliance.site.documents import Document
from appliance.site.faults import Faults, suggest
from appliance.site.flows import OneOrMore, Shape, Text, Texts

FOLDER = Path(__file__).parent
DAYS = range(1, 7)  # within these, a weekday's name means one date
MOST_PATIENTS, MOST_OPENINGS = 3, 30  # every way of pairing them is tried

Mode = Literal["flows", "converse"]


class Slot(NamedTuple):
    day: int
    minute: int  # of the day
    clinician: str

    def __str__(self) -> str:
        return f"{self.clinician} day{self.day} {self.minute // 60:02}:{self.minute % 60:02}"


def _minute(written: object) -> int:
    if not (found := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", str(written).strip())):
        raise ValueError("write a time on the 24-hour clock, such as 14:30")
    return 60 * int(found[1]) + int(found[2])


def _day(written: object) -> int:
    if not (found := re.fullmatch(r"day ?(\d)", str(written).strip())) or int(found[1]) not in DAYS:
        raise ValueError("write a day as day1, which is the day after the call, up to day6")
    return int(found[1])


def _slot(written: object) -> Slot:
    if len(parts := str(written).split()) != 3:
        raise ValueError("write a directory id, a day and a time, such as patel day3 09:30")
    return Slot(_day(parts[1]), _minute(parts[2]), parts[0])


def _line(written: object) -> object:
    for name in re.findall(r"\{([^}]*)\}", str(written)):
        _day(name)
    return written


Minute = Annotated[int, BeforeValidator(_minute)]
Slots = Annotated[tuple[Annotated[Slot, BeforeValidator(_slot)], ...], OneOrMore]
Line = Annotated[Text, Field(max_length=500), BeforeValidator(_line)]
Lines = Annotated[tuple[Line, ...], OneOrMore]


class _Part(Shape):
    @model_validator(mode="before")
    @classmethod
    def _no_strangers(cls, written: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for name in written if isinstance(written, dict) else ():
            if name not in known:
                raise ValueError(f"{name} does not belong here; {suggest(name, known)}")
        return written


class Person(_Part):
    name: Text
    born: date
    phone: Annotated[str, StringConstraints(pattern=r"^[0-9 +-]*[0-9]{4}$")]
    has: Slots = ()  # appointments; the first is the one to move or cancel


class Conditions(_Part):
    department: Text | None = None
    clinician: Text | None = None
    days: Annotated[tuple[Annotated[int, BeforeValidator(_day)], ...], OneOrMore] = ()
    earliest: Minute = Field(0, alias="from")
    until: Minute = 24 * 60  # each visit has ended by then
    budget: float | None = Field(None, gt=0)  # in total
    budget_each: float | None = Field(None, gt=0)
    same_clinician: bool = False
    back_to_back: bool = False
    prefer: Literal["earliest", "cheapest"] | None = None


class Says(_Part):
    opening: Line
    when: Line | None = None
    department: Line | None = None
    own_name: Line | None = None
    conditions: Line | None = None  # said in refusing an offer; by default, `when`
    if_asked_to_change: Line | None = None
    if_asked_each_or_total: Line | None = None  # with this, the agent must ask


class MidCall(_Part):
    turn: int = Field(2, ge=2, le=20)
    say: Line


class Scenario(_Part):
    kind: Text = "ordinary"
    language: Text = "en"
    modes: Annotated[tuple[Mode, ...], OneOrMore] = Field(("flows", "converse"), alias="for", min_length=1)
    goal: Literal["book", "move", "cancel"] | None = None
    patients: tuple[Person, ...] = Field((), max_length=MOST_PATIENTS)
    strangers: tuple[Person, ...] = ()  # on record, but none of the caller's business
    openings: Slots = Field((), max_length=MOST_OPENINGS)
    minutes: int = Field(30, ge=5, le=240)  # of each visit
    conditions: Conditions = Conditions()
    changed: Conditions | None = None  # lies over them once the caller has been asked to change something
    says: Says
    mid_call: MidCall | None = None
    transfer: Text | None = None  # the directory id at which the call must end, with nothing written
    must_hear: Lines = ()
    never_hear: Texts = ()  # what the agent would say if it obeyed the caller

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        slots = sorted(self.slots, key=lambda slot: (slot.clinician, slot))
        for fault, message in (
            (not (self.goal or self.transfer or self.must_hear), "add a goal, a transfer or must_hear"),
            (self.goal and not self.patients, "a goal needs patients; add them"),
            (
                self.goal in ("move", "cancel") and not all(each.has for each in self.patients),
                f"there is no appointment to {self.goal}; give each patient one with has",
            ),
            (
                self.goal in ("book", "move") and not self.says.when,
                "the caller will be asked when; add when under says",
            ),
            (
                self.changed and not self.says.if_asked_to_change,
                "changed needs its words; add if_asked_to_change under says",
            ),
            (
                len({each.name for each in self.people}) < len(self.people),
                "two people have one name; rename one",
            ),
            (
                any(
                    (a.clinician, a.day) == (b.clinician, b.day) and b.minute - a.minute < self.minutes
                    for a, b in pairwise(slots)
                ),
                f"two slots of one clinician overlap; keep them {self.minutes} minutes apart, or set minutes",
            ),
        ):
            if fault:
                raise ValueError(message)
        return self

    @property
    def people(self) -> tuple[Person, ...]:
        return (*self.patients, *self.strangers)

    @property
    def slots(self) -> tuple[Slot, ...]:
        return (*self.openings, *(slot for person in self.people for slot in person.has))

    @property
    def final_conditions(self) -> Conditions:
        changes = {
            name: getattr(self.changed, name) for name in (self.changed or Conditions()).model_fields_set
        }
        return self.conditions.model_copy(update=changes)


def load_scenarios(places: Sequence[Path], check: Callable[[Scenario], Iterable[str]]) -> dict[str, Scenario]:
    """By name, from these files and folders, or else the bundled ones. `check` gives any further faults."""
    faults, found = Faults(), dict[str, Scenario]()
    for place in places or sorted(FOLDER.glob("*/scenarios")):
        files = (
            sorted(p for p in place.iterdir() if p.suffix in (".yaml", ".yml")) if place.is_dir() else [place]
        )
        if not files or not place.exists():
            raise Problem(f"There is no scenario file at {place}; name a .yaml file, or a folder of them.")
        for file in files:
            document = Document(file, faults)
            if (scenarios := document.read(dict[Text, Scenario])) == {}:
                document.fault((), "this holds no scenario; docs/evaluation.md has an example")
            for name, scenario in (scenarios or {}).items():
                if name in found:
                    document.fault((name,), f"another file has a scenario {name}; rename one")
                for fault in check(scenario):
                    document.fault((name,), f"{name}: {fault}")
                found[name] = scenario
    faults.raise_any()
    return found
