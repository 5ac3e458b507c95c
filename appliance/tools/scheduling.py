"""What the tools need from a diary. Times are the hospital's local time."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, Protocol

from appliance.dialogue.facts import Patient, Visit


class Scheduler(Protocol):
    def patients(self, birth_date: date, phone_ending: str) -> list[Patient]:
        """Everyone with either detail. The caller of this compares them."""

    def free_slots(self, entry: str, start: datetime, end: datetime) -> Iterable[Visit]:
        """A department's or a clinician's, earliest first."""

    def appointments(self, patient: str, now: datetime) -> list[Visit]:
        """Those still to come, earliest first."""

    def book(self, patient: str, slot: Visit, now: datetime) -> Literal["booked", "taken"]: ...

    def reschedule(
        self, patient: str, appointment: Visit, slot: Visit, now: datetime
    ) -> Literal["rescheduled", "taken", "gone"]:
        """The old appointment stands unless the new one is made."""

    def cancel(self, patient: str, appointment: Visit, now: datetime) -> Literal["cancelled", "gone"]: ...
