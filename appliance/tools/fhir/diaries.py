"""Finds the server's schedules, slots and appointments, and puts them in the site's terms."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from appliance.dialogue.facts import Visit
from appliance.errors import Problem
from appliance.site.model import Site
from appliance.tools.attempt import Refused
from appliance.tools.fhir.client import FhirClient
from appliance.tools.fhir.resources import Appointment, Reference, Schedule, Slot, Typed

REMEMBER_FOR = 300  # seconds
_PROVIDERS = ("Practitioner", "HealthcareService", "Location")

log = logging.getLogger(__name__)


class Diaries:
    def __init__(self, client: FhirClient, site: Site) -> None:
        self._client, self._zone, self._hospital = client, site.zone, site.profile.name
        self._entries = [entry for entry in site.directory.values() if entry.fhir]
        self._schedules: dict[str, tuple[float, dict[str, Schedule]]] = {}
        self._shunned: dict[str, float] = {}
        if not self._entries:
            raise Problem(
                "site.yaml names the fhir scheduler, but directory.csv maps nobody to it; add a fhir column "
                "with the actor of each department's or clinician's schedules, such as Practitioner/12."
            )

    async def schedules(self, entry: str) -> dict[str, Schedule]:
        """A clinician's, or a department's with those of its clinicians, by reference."""
        now = asyncio.get_running_loop().time()
        if entry not in self._schedules or now > self._schedules[entry][0]:
            self._schedules[entry] = now + REMEMBER_FOR, await self._find_schedules(entry)
        return self._schedules[entry][1]

    async def free_slots(self, schedules: Sequence[str], start: datetime, end: datetime) -> list[Slot]:
        found = await self._client.search_any(
            Slot, "schedule", schedules, status="free", start=_between(start, end)
        )
        now = asyncio.get_running_loop().time()
        self._shunned = {name: until for name, until in self._shunned.items() if until > now}
        free = (slot for slot in found if slot.status == "free" and slot.id not in self._shunned)
        ours = (slot for slot in free if slot.schedule.reference in schedules)
        return sorted((s for s in ours if start <= s.start < end), key=lambda slot: (slot.start, slot.id))

    def shun(self, slot: Slot) -> None:
        """It is called free but is occupied, and would be offered straight back to the caller."""
        self._shunned[slot.id] = asyncio.get_running_loop().time() + REMEMBER_FOR

    async def appointments(self, patient: str, since: datetime) -> list[Appointment]:
        found = await self._client.search(Appointment, patient=f"Patient/{patient}", date=_between(since))
        return [each for each in found if patient in each.patients]

    async def occupants(self, slot: str, start: datetime) -> list[Appointment]:
        """Servers let two appointments take one slot, and not every program marks a slot busy."""
        day = timedelta(days=1)
        found = await self._client.search(Appointment, slot=slot, date=_between(start - day, start + day))
        return [a for a in found if a.takes_time and slot in (each.reference for each in a.slot)]

    def offer(self, slot: Slot, schedule: Schedule, *asked_for: str) -> Visit:
        kind = self._type(slot) or self._type(schedule)
        who = self._who(schedule.actor, *asked_for)
        return Visit(slot.id, self.local(slot.start), self.local(slot.end), *who, kind)

    def booking(self, appointment: Appointment, start: datetime) -> Visit:
        department, clinician = self._who(appointment.actors)
        # One with somebody who is not in the directory goes by the server's name for them.
        others = (actor.display for actor in appointment.actors if actor.reference.startswith(_PROVIDERS))
        department = department or ("" if clinician else next(filter(None, others), self._hospital))
        span = self.local(start), self.local(appointment.end or start)
        return Visit(appointment.id, *span, department, clinician, self._type(appointment))

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self._zone).replace(tzinfo=None)

    def instant(self, local: datetime) -> datetime:
        return local.replace(tzinfo=self._zone).astimezone(UTC)

    async def _find_schedules(self, entry: str) -> dict[str, Schedule]:
        actors = sorted({each.fhir for each in self._entries if entry in (each.id, each.department)})
        if not actors:
            log.warning("%s cannot be booked by phone: directory.csv gives it no fhir actor.", entry)
            return {}
        found = await self._client.search_any(Schedule, "actor", actors)
        ours = {s.reference: s for s in found if s.active and entry in self._who(s.actor, entry)}
        if not ours:
            raise Refused(
                f"the FHIR server has no active Schedule for {entry} ({', '.join(actors)}); "
                "check the fhir column of directory.csv"
            )
        return ours

    def _who(self, actors: Iterable[Reference], *asked_for: str) -> tuple[str, str]:
        """The department and the clinician. Entries may share an actor, such as a building."""
        references = {actor.reference for actor in actors}
        named = sorted(
            (e for e in self._entries if e.fhir in references), key=lambda e: e.id not in asked_for
        )
        person = next((entry for entry in named if entry.person), None)
        departments = [entry.id for entry in named if not entry.person]
        if person and (not departments or person.department in departments):
            return person.department, person.id
        return next(iter(departments), ""), person.id if person else ""

    def _type(self, resource: Typed) -> str:
        if self._client.settings.visit_type == "serviceType":
            return next((concept.label for concept in resource.service_type), "")
        return resource.appointment_type.label


def _between(start: datetime, end: datetime | None = None) -> list[str]:
    bounds = (("ge", start), ("le", end))
    return [f"{prefix}{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" for prefix, moment in bounds if moment]
