"""The scheduler for a site with no diary: it knows nobody and no slot, and passes each wish to staff."""

from collections.abc import AsyncGenerator
from datetime import date, datetime
from zoneinfo import ZoneInfo

from appliance.dialogue.facts import Patient, Visit
from appliance.records.database import DatabaseError
from appliance.records.moments import stored
from appliance.records.store import Store
from appliance.records.tasks import add_task
from appliance.tools.attempt import Attempt
from appliance.tools.scheduling import Change, Outcome


class RequestOnly:
    def __init__(self, store: Store, zone: ZoneInfo, kind: str = "request") -> None:
        self._store, self._zone, self._kind = store, zone, kind

    async def patients(self, birth_date: date, phone_ending: str) -> list[Patient]:
        return []

    async def free_slots(self, entry: str, start: datetime, end: datetime) -> AsyncGenerator[Visit, None]:
        slots: tuple[Visit, ...] = ()
        for slot in slots:
            yield slot

    async def appointments(self, patient: str, now: datetime) -> list[Visit]:
        return []

    async def apply(self, change: Change, attempt: Attempt, now: datetime) -> Outcome:
        # Unlike a booking, a request that is filed late can clash with nothing.
        in_doubt = bool(attempt.sent)
        if attempt.may_send():
            await attempt.sending("request", repeatable=True)
        task = (self._kind, change.details, stored(now, self._zone), change.patient, attempt.key)
        try:
            await self._store.run(add_task, *task)
        except DatabaseError:
            if in_doubt:
                raise
            return "failed"
        return "requested"
