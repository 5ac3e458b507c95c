"""What the tools need from a scheduler. Times are the hospital's local time."""

from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal, Protocol

from appliance.dialogue.facts import Patient, Visit
from appliance.tools.attempt import Attempt

Outcome = Literal["booked", "rescheduled", "cancelled", "taken", "gone", "requested", "failed"]


@dataclass(frozen=True)
class Change:
    """A slot alone is a booking, an appointment alone a cancellation, and both a move."""

    patient: str
    slot: Visit | None = None
    appointment: Visit | None = None
    by: str = ""  # whoever called for the patient
    details: Mapping[str, str] = field(default_factory=dict)  # all that the call collected, for staff


class Scheduler(Protocol):
    """Each method raises `Unavailable` rather than give part of an answer."""

    async def patients(self, birth_date: date, phone_ending: str) -> list[Patient]:
        """At least everyone with that birth date. The caller of this compares them."""

    def free_slots(self, entry: str, start: datetime, end: datetime) -> AsyncGenerator[Visit, None]:
        """A department's or a clinician's, earliest first. Most searches stop within a day."""

    async def appointments(self, patient: str, now: datetime) -> list[Visit]:
        """Those still to come, earliest first."""

    async def apply(self, change: Change, attempt: Attempt, now: datetime) -> Outcome:
        """Run again with the same attempt, it finds what it did before, and does only the rest.

        After `taken`, `gone` or `failed` nothing has changed, and nothing that was sent still can.
        """
