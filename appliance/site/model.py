"""A hospital as the dialogue sees it. Nothing here reads a file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, StringConstraints

from appliance.dialogue.facts import Tool, Visit
from appliance.dialogue.meaning import Meaning, Named, Vocabulary
from appliance.languages import STOCK_LANGUAGE
from appliance.site.flows import Converse, Flow, Key, Shape, Text, Texts, Waiting
from appliance.site.hours import ALWAYS, Calendar, Week, read_week
from appliance.site.phrases import Phrases
from appliance.site.tool_files import HttpTool

Number = Annotated[str, StringConstraints(pattern=r"^\+?[0-9][0-9 -]*$")]


class Targets(Shape):
    """Directory ids."""

    operator: Text
    emergency: Text
    crisis: Text | None = None
    nurse: Text | None = None
    interpreter: Text | None = None
    after_hours: Text | None = None


class Holidays(Shape):
    public: bool = True
    region: Text | None = None
    open_on: Texts = ()
    extra: tuple[date, ...] = ()


class Identity(Shape):
    tries_per_call: int = Field(2, ge=1, le=5)
    tries_per_day: int = Field(3, ge=1, le=20)


class Rules(Shape):
    lead_minutes: int = Field(60, ge=0, le=60 * 24 * 90)
    cutoff_minutes: int = Field(0, ge=0, le=60 * 24 * 90)
    visit_types: Texts = ()  # empty for any
    price: Decimal | None = Field(None, gt=0, lt=10**9, decimal_places=2)


class Booking(Rules):
    departments: dict[str, Rules] = Field(default_factory=dict)


class Transfers(Shape):
    ring_seconds: int = Field(20, ge=2, le=120)
    accept_seconds: int = Field(8, ge=2, le=60)
    hold_sound: Text = "elevator_1"


class Offer(Shape):
    """How callers come to a language, besides asking for it."""

    key: Key | None = None
    numbers: Texts = ()  # the dialled numbers that answer in it
    pronunciations: dict[Text, Text] = Field(default_factory=dict)


class Profile(Shape):
    """site.yaml."""

    name: Text
    language: Text = STOCK_LANGUAGE  # of its files and its staff
    languages: dict[Text, Annotated[Offer, BeforeValidator(lambda offer: offer or {})]] = Field(
        default_factory=dict
    )
    country: Annotated[str, StringConstraints(pattern=r"^[A-Z]{2}$")]
    zone: ZoneInfo
    day_first: bool = False
    emergency_number: Number
    crisis_line: Number
    numbers: dict[str, Text] = Field(default_factory=dict)
    default_flow: Text | None = None
    stock_flows: bool = False  # the shipped flows stand in for those that flows/ lacks
    targets: Targets
    hours: dict[str, Annotated[Week, BeforeValidator(read_week)]] = Field(default_factory=dict)
    office_hours: Text = ALWAYS
    holidays: Holidays = Holidays()
    scheduler: Literal["request_only", "embedded", "fhir"] = "request_only"
    booking: Booking = Booking()
    transfers: Transfers = Transfers()
    longest_call_minutes: int = Field(30, ge=1, le=120)
    identity: Identity = Identity()
    pronunciations: dict[Text, Text] = Field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    """A department or a person that callers can be put through to."""

    id: str
    name: str
    number: str
    aliases: tuple[str, ...] = ()
    person: bool = False
    department: str = ""  # a person's
    hours: str = ""  # by default a person's department's, else the site's office hours
    blind: bool = False  # handed to the PBX without a briefing, as suits a queue
    overflow: tuple[str, ...] = ()  # the entries to ring next
    fhir: str = ""  # the actor of its schedules, such as Practitioner/12


@dataclass(frozen=True)
class Answer:
    topic: str
    text: str
    asked_as: tuple[str, ...] = ()
    department: str = ""  # given only when the question names this entry


@dataclass(frozen=True)
class Version:
    """A site's words in one language."""

    wording: Mapping[str, tuple[str, ...]]
    phrases: Phrases


@dataclass(frozen=True)
class Site:
    """In one `language`. Its flows and directory stay as written, so a call keeps its place in any."""

    profile: Profile
    language: str
    directory: Mapping[str, Entry]
    answers: Mapping[tuple[str, str], Answer]  # by topic and department
    flows: Mapping[str, Flow]
    versions: Mapping[str, Version]  # the site's own language first
    calendar: Calendar
    tools: Mapping[str, Tool]
    tool_files: Mapping[str, Waiting]  # tools.yaml

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.versions)

    def speaking(self, language: str) -> "Site":
        return self if language == self.language else replace(self, language=language)

    def language_for(self, dialled: str) -> str:
        offers = self.profile.languages.items()
        return next((code for code, offer in offers if dialled in offer.numbers), self.profile.language)

    @property
    def language_keys(self) -> dict[str, str]:
        return {offer.key: code for code, offer in self.profile.languages.items() if offer.key}

    @property
    def wording(self) -> Mapping[str, tuple[str, ...]]:
        return self.versions[self.language].wording

    @property
    def phrases(self) -> Phrases:
        return self.versions[self.language].phrases

    @property
    def pronunciations(self) -> Mapping[str, str]:
        usual = self.profile.pronunciations if self.language == self.profile.language else {}
        return usual | self.profile.languages.get(self.language, Offer()).pronunciations

    def name_of(self, written: str) -> str:
        return self.phrases.names((written,))[0]

    @property
    def zone(self) -> ZoneInfo:
        return self.profile.zone

    @property
    def operator_number(self) -> str:
        """Where a person answers at any hour."""
        targets = self.profile.targets
        return self.directory[targets.after_hours or targets.operator].number

    @cached_property
    def http_tools(self) -> dict[str, HttpTool]:
        return {name: tool for name, tool in self.tool_files.items() if isinstance(tool, HttpTool)}

    @property
    def sounds_named(self) -> set[str]:
        steps = [step for flow in self.flows.values() for step in flow.steps if isinstance(step, Waiting)]
        named = (each.tool_call_sound for each in (*steps, *self.tool_files.values()))
        return {self.profile.transfers.hold_sound, *filter(None, named)}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        topics: dict[str, tuple[str, ...]] = {}
        for answer in self.answers.values():
            topics[answer.topic] = topics.get(answer.topic, ()) + answer.asked_as
        called = self.phrases.names
        return Vocabulary(
            tuple(Named(e.id, called((e.name, *e.aliases)), e.person) for e in self.directory.values()),
            tuple(Named(topic, called(said or (topic.replace("_", " "),))) for topic, said in topics.items()),
            self.profile.day_first,
        )

    @cached_property
    def services(self) -> dict[str, str]:
        """The flow that serves each intent, in keypad order."""
        flows = sorted(self.flows.items(), key=lambda item: item[1].key or "last")
        return {flow.intent: name for name, flow in flows if flow.intent}

    @property
    def conversing_steps(self) -> list[Converse]:
        return [step for flow in self.flows.values() for step in flow.steps if isinstance(step, Converse)]

    def answer_for(self, meaning: Meaning) -> Answer | None:
        """The answer for the entry that was named, or else its department's, or else the general one."""
        entry = self.directory.get(meaning.entries[0]) if meaning.entries else None
        keys = [
            (meaning.topic or "", scope) for scope in ((entry.id, entry.department, "") if entry else ("",))
        ]
        answer = next((self.answers[key] for key in keys if key in self.answers), None)
        text = answer and self.phrases.find(answer.text)  # none is better than one in another language
        return replace(answer, text=text) if answer and text else None

    def flow_for(self, dialled: str) -> str | None:
        return self.profile.numbers.get(dialled, self.profile.default_flow)

    def rules_for(self, visit: Visit) -> Rules:
        """The clinician's lie over the department's, and those over the site's."""
        booking = self.profile.booking
        rules: Rules = booking
        for entry in (visit.department, visit.clinician):
            if own := booking.departments.get(entry):
                rules = rules.model_copy(update=own.model_dump(exclude_unset=True))
        return rules

    def may_book(self, slot: Visit, now: datetime) -> bool:
        rules = self.rules_for(slot)
        types = [name.casefold() for name in rules.visit_types]
        in_time = self._until(slot.start, now) >= timedelta(minutes=rules.lead_minutes)
        return in_time and (not types or slot.type.casefold() in types)

    def may_change(self, appointment: Visit, now: datetime) -> bool:
        cutoff = timedelta(minutes=self.rules_for(appointment).cutoff_minutes)
        return self._until(appointment.start, now) >= cutoff

    def _until(self, moment: datetime, now: datetime) -> timedelta:
        """Real time, whatever the clocks do between."""
        return moment.replace(tzinfo=self.zone).astimezone(UTC) - now.replace(tzinfo=self.zone)

    def hours_of(self, entry: Entry) -> str:
        department = self.directory.get(entry.department, entry)
        return entry.hours or department.hours or self.profile.office_hours
