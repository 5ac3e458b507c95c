"""The `Scheduler` interface, over FHIR."""

import re
import unicodedata
from collections.abc import AsyncGenerator
from datetime import date, datetime, timedelta

from appliance.dialogue.facts import Patient, Visit
from appliance.site.model import Site
from appliance.tools.attempt import Attempt
from appliance.tools.fhir import resources
from appliance.tools.fhir.client import FhirClient, TooMany
from appliance.tools.fhir.diaries import Diaries
from appliance.tools.fhir.writing import Writing
from appliance.tools.scheduling import Change, Outcome

FIRST_WINDOW, SHORTEST_WINDOW = timedelta(days=2), timedelta(hours=1)
_NAME_USES = ("official", "usual", "")


class FhirScheduler:
    def __init__(self, client: FhirClient, site: Site) -> None:
        self._client, self._diaries = client, Diaries(client, site)

    async def patients(self, birth_date: date, phone_ending: str) -> list[Patient]:
        born = birth_date.isoformat()
        return [
            Patient(record.id, _name(record), birth_date, _phone(record, phone_ending))
            for record in await self._client.search(resources.Patient, birthdate=born)
            if record.birth_date == born and record.in_use
        ]

    async def free_slots(self, entry: str, start: datetime, end: datetime) -> AsyncGenerator[Visit, None]:
        """In growing windows, each fetched whole, since no server need heed `_sort`."""
        diaries, window = self._diaries, FIRST_WINDOW
        schedules = await diaries.schedules(entry)
        start, end = diaries.instant(start), diaries.instant(end)
        while schedules and start < end:
            until = min(start + window, end)
            try:
                slots = await diaries.free_slots(list(schedules), start, until)
            except TooMany:
                window = (until - start) / 4
                if window < SHORTEST_WINDOW:
                    raise
                continue
            for slot in slots:
                yield diaries.offer(slot, schedules[slot.schedule.reference], entry)
            start, window = until, window * (2 if slots else 6)

    async def appointments(self, patient: str, now: datetime) -> list[Visit]:
        now = self._diaries.instant(now)
        found = await self._diaries.appointments(patient, now)
        coming = [(a.start, a) for a in found if a.status == "booked" and a.start and a.start > now]
        return [
            self._diaries.booking(each, start) for start, each in sorted(coming, key=lambda pair: pair[0])
        ]

    async def apply(self, change: Change, attempt: Attempt, now: datetime) -> Outcome:
        return await Writing(self._client, self._diaries, change, attempt, now).run()


def _name(record: resources.Patient) -> str:
    current = [name for use in _NAME_USES for name in record.name if name.use == use]
    spelt = (
        " ".join(filter(None, (*n.given[:1], n.family))) if n.given else n.text or n.family for n in current
    )
    return next(filter(None, spelt), "")


def _phone(record: resources.Patient, ending: str) -> str:
    """The one that the caller means, if any is."""
    current = (each.value for each in record.telecom if each.system in ("phone", "sms") and each.use != "old")
    dialled = (re.split(r"(?i)x|[;#,]", value)[0] for value in current)  # without an extension
    numbers = ["".join(str(unicodedata.decimal(c)) for c in number if c.isdecimal()) for number in dialled]
    return next((number for number in numbers if number.endswith(ending)), next(iter(numbers), ""))
