"""What the tools need from a diary. Times are the hospital's local time.

`by` names whoever called for the patient, and is empty when the patient did.
"""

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

    def book(self, patient: str, slot: Visit, now: datetime, by: str = "") -> Literal["booked", "taken"]: ...

    def reschedule(
        self, patient: str, appointment: Visit, slot: Visit, now: datetime, by: str = ""
    ) -> Literal["rescheduled", "taken", "gone"]:
        """The old appointment stands unless the new one is made."""

    def cancel(
        self, patient: str, appointment: Visit, now: datetime, by: str = ""
    ) -> Literal["cancelled", "gone"]: ...
