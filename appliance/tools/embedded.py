"""The scheduler whose diary is the appliance's own database."""

from collections.abc import AsyncGenerator, Callable
from datetime import date, datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

from appliance.dialogue.facts import Patient, Visit
from appliance.records.database import DatabaseError
from appliance.records.store import Store
from appliance.tools.attempt import Attempt
from appliance.tools.diary import Diary
from appliance.tools.scheduling import Change, Outcome

Result = TypeVar("Result")


class EmbeddedScheduler:
    def __init__(self, store: Store, zone: ZoneInfo) -> None:
        self._store, self._zone = store, zone

    async def patients(self, birth_date: date, phone_ending: str) -> list[Patient]:
        return await self._use(lambda diary: diary.patients(birth_date, phone_ending))

    async def free_slots(self, entry: str, start: datetime, end: datetime) -> AsyncGenerator[Visit, None]:
        pages = await self._use(lambda diary: diary.free_slots(entry, start, end))
        while page := await self._use(lambda _: next(pages, [])):
            for slot in page:
                yield slot

    async def appointments(self, patient: str, now: datetime) -> list[Visit]:
        return await self._use(lambda diary: diary.appointments(patient, now))

    async def apply(self, change: Change, attempt: Attempt, now: datetime) -> Outcome:
        if attempt.sent and (done := await self._use(lambda diary: diary.outcome_of(attempt.key))):
            return done
        if not attempt.may_send():
            return "failed"
        await attempt.sending("change", repeatable=True)
        try:
            return await self._use(lambda diary: diary.apply(change, attempt.key, now))
        except DatabaseError:  # its transaction has been rolled back
            return "failed"

    async def _use(self, job: Callable[[Diary], Result]) -> Result:
        return await self._store.run(lambda database: job(Diary(database, self._zone)))
