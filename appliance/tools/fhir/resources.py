"""The parts of FHIR's resources that scheduling reads and writes."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from appliance.tools.attempt import Unavailable
from appliance.tools.scheduling import Change

Json = dict[str, Any]

# Systems of identifiers. The value of each is the key of a write in the ledger.
BOOKED_BY, ENDED_BY = "urn:wardphone:booked-by", "urn:wardphone:ended-by"

_REFERENCE = re.compile(r"(?:^|/)([A-Z][A-Za-z]+/[A-Za-z0-9._-]+?)(?:/_history/[^/]+)?$")


def relative(reference: str) -> str:
    """`Type/id`, however it was written."""
    return match[1] if (match := _REFERENCE.search(reference)) else ""


class Element(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def parse(cls, raw: Any) -> Self:
        try:
            return cls.model_validate(raw)
        except ValidationError as error:  # whose own words quote the values
            place = ".".join(map(str, (cls.__name__, *error.errors()[0]["loc"])))
            raise Unavailable(f"the FHIR server sent a missing or invalid {place}") from None


class Reference(Element):
    reference: Annotated[str, AfterValidator(relative)] = ""
    display: str = ""


class Identifier(Element):
    system: str = ""
    value: str = ""


class Coding(Element):
    code: str = ""
    display: str = ""


class Concept(Element):
    text: str = ""
    coding: tuple[Coding, ...] = ()

    @property
    def label(self) -> str:
        return self.text or next((each.display or each.code for each in self.coding), "")


class Meta(Element):
    version_id: str = Field("", pattern=r"^[!#-~]*$")


class Resource(Element):
    id: str = Field(pattern=r"^[A-Za-z0-9._-]*[A-Za-z0-9][A-Za-z0-9._-]*$")  # it goes into URLs
    meta: Meta = Meta()
    identifier: tuple[Identifier, ...] = ()
    raw: Json = Field(default_factory=dict, repr=False)  # all of it, as an update must send all of it back

    @classmethod
    def parse(cls, raw: Any) -> Self:
        if not isinstance(raw, dict) or raw.get("resourceType") != cls.__name__:
            raise Unavailable(f"the FHIR server did not answer with the {cls.__name__} that was asked for")
        return super().parse(raw | {"raw": raw})

    @property
    def reference(self) -> str:
        return f"{type(self).__name__}/{self.id}"

    @property
    def edition(self) -> str:
        return f"{self.reference}/_history/{self.meta.version_id}"

    def bears(self, system: str, key: str) -> bool:
        return Identifier(system=system, value=key) in self.identifier

    def marked(self, system: str, key: str, dropping: Iterable[str] = ()) -> list[Json]:
        """Its identifiers with ours added."""
        dropped = {system, *dropping}
        kept = [each for each in self.raw.get("identifier", ()) if each.get("system") not in dropped]
        return [*kept, {"system": system, "value": key}]


class Name(Element):
    use: str = ""
    text: str = ""
    given: tuple[str | None, ...] = ()
    family: str = ""


class Contact(Element):
    system: str = "phone"
    use: str = ""
    value: str = ""


class PatientLink(Element):
    type: str = ""


class Patient(Resource):
    active: bool = True
    name: tuple[Name, ...] = ()
    telecom: tuple[Contact, ...] = ()
    birth_date: str = ""
    deceased_boolean: bool = False
    deceased_date_time: str = ""
    link: tuple[PatientLink, ...] = ()

    @property
    def in_use(self) -> bool:
        merged = any(link.type == "replaced-by" for link in self.link)
        return self.active and not (merged or self.deceased_boolean or self.deceased_date_time)


class Typed(Resource):
    service_type: tuple[Concept, ...] = ()
    appointment_type: Concept = Concept()


class Schedule(Typed):
    active: bool = True
    actor: tuple[Reference, ...] = ()


class Slot(Typed):
    schedule: Reference
    status: str
    start: AwareDatetime
    end: AwareDatetime


class Participant(Element):
    actor: Reference = Reference()
    status: str = ""


class Appointment(Typed):
    status: str
    start: AwareDatetime | None = None
    end: AwareDatetime | None = None
    slot: tuple[Reference, ...] = ()
    participant: tuple[Participant, ...] = ()

    @property
    def actors(self) -> list[Reference]:
        return [each.actor for each in self.participant if each.status != "declined"]

    @property
    def patients(self) -> set[str]:
        parts = (actor.reference.partition("/") for actor in self.actors)
        return {name for kind, _, name in parts if kind == "Patient"}

    @property
    def takes_time(self) -> bool:
        return self.status in ("pending", "booked", "arrived", "checked-in", "fulfilled")

    def overlaps(self, start: datetime, end: datetime) -> bool:
        if not (self.takes_time and self.start):
            return False
        return self.start == start or (self.start < end and start < (self.end or self.start))


class Link(Element):
    relation: str = ""
    url: str = ""


class BundleEntry(Element):
    resource: Json = Field(default_factory=dict)


class Bundle(Element):
    resource_type: str = Field(pattern="^Bundle$")
    total: int = 0
    link: tuple[Link, ...] = ()
    entry: tuple[BundleEntry, ...] = ()

    def holding(self, kind: str) -> Iterator[Json]:
        return (each.resource for each in self.entry if each.resource.get("resourceType") == kind)

    @property
    def next_page(self) -> str:
        return next((link.url for link in self.link if link.relation == "next"), "")

    @property
    def reports_error(self) -> bool:
        outcomes = (Outcome.parse(each) for each in self.holding("OperationOutcome"))
        return any(issue.severity in ("error", "fatal") for each in outcomes for issue in each.issue)


class Issue(Element):
    severity: str = ""


class Outcome(Element):
    issue: tuple[Issue, ...] = ()


def new_appointment(
    slot: Slot, schedule: Schedule, moving: Appointment | None, change: Change, key: str
) -> Json:
    def parts(source: Json, *names: str) -> Json:
        return {name: source[name] for name in names if name in source}

    service = ("serviceCategory", "serviceType", "specialty")
    purpose = ("appointmentType", "reasonCode", "reasonReference", "basedOn", "description", "priority")
    actors = [{"reference": f"Patient/{change.patient}"}, *schedule.raw["actor"]]
    return {
        "resourceType": "Appointment",
        "identifier": [{"system": BOOKED_BY, "value": key}],
        "status": "booked",
        **parts(moving.raw if moving else {}, *service, *purpose),
        **parts(schedule.raw, *service),
        **parts(slot.raw, *service, "appointmentType", "start", "end"),
        "slot": [{"reference": slot.reference}],
        "participant": [{"actor": actor, "status": "accepted"} for actor in actors],
        "comment": f"Booked by phone by {change.by}" if change.by else "Booked by phone",
    }
