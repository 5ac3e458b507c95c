"""One run of a booking, a move or a cancellation. FHIR has no lock, and may have no transaction.

    claim the Slot -> create the Appointment -> cancel the old Appointment -> free the old Slot

Every update names the version that it read, so only the creation can take effect twice. Each step leaves the
write's key on its resource, which is how a later run tells its own work from a rival's.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from appliance.dialogue.facts import Visit
from appliance.tools.attempt import Attempt, Refused, Unavailable, Undecided
from appliance.tools.fhir.client import Conflict, FhirClient
from appliance.tools.fhir.diaries import Diaries
from appliance.tools.fhir.resources import BOOKED_BY, ENDED_BY, Appointment, Schedule, Slot, new_appointment
from appliance.tools.outbound import NotConnected
from appliance.tools.scheduling import Change, Outcome

RACES = 3  # how often a run starts again because something changed between its read and its update
_UNDONE: tuple[Outcome, ...] = ("taken", "gone", "failed")

log = logging.getLogger(__name__)


class Writing:
    def __init__(
        self, client: FhirClient, diaries: Diaries, change: Change, attempt: Attempt, now: datetime
    ) -> None:
        self._client, self._diaries, self._change = client, diaries, change
        self._attempt, self._key, self._now = attempt, attempt.key, diaries.instant(now)
        self._just_read: Appointment | None = None  # the old one, to save a move a round trip

    async def run(self) -> Outcome:
        for _ in range(RACES):
            try:
                return await self._advance()
            except Conflict:
                continue
            except Refused as fault:
                if self._attempt.sent:  # something of ours is in effect, or may be
                    raise Unavailable(str(fault)) from None
                raise
        raise Unavailable("others kept changing it on the FHIR server")

    async def _advance(self) -> Outcome:
        slot, old = self._change.slot, self._change.appointment
        for outcome in _UNDONE:
            if f"undo {outcome}" in self._attempt.sent:
                return await self._undo(outcome)
        setback = await self._book(slot) if slot and not self._sent("cancel") else None
        if old and not setback:
            setback = await self._cancel(old)
        if setback:
            return await self._undo(setback)
        return "cancelled" if not slot else "rescheduled" if old else "booked"

    async def _book(self, wanted: Visit) -> Outcome | None:
        if self._sent("create"):
            return await self._find_or_create_again(wanted)
        if not self._attempt.may_send():
            return "failed"
        diaries, old, start = self._diaries, self._change.appointment, self._diaries.instant(wanted.start)
        (slot, schedule), occupants, booked, moving = await asyncio.gather(
            self._read_slot(wanted),
            diaries.occupants(f"Slot/{wanted.id}", start),
            diaries.appointments(self._change.patient, start - timedelta(days=1)),
            self._read_old(),
        )
        self._just_read = moving
        if old and not (moving and self._stands(moving, old)):
            return "gone"
        if not (slot and schedule and (slot.status == "free" or self._holds(slot))):
            return "taken"
        clash = any(a.overlaps(slot.start, slot.end) for a in booked if not (old and a.id == old.id))
        if occupants:
            diaries.shun(slot)
        if occupants or clash or slot.start <= self._now:
            return "taken"
        if not self._holds(slot):
            async with self._step("claim"):
                await self._client.update(
                    slot, status="busy", identifier=slot.marked(BOOKED_BY, self._key, [ENDED_BY])
                )
        return await self._create(slot, schedule, moving)

    async def _find_or_create_again(self, wanted: Visit) -> Outcome | None:
        if created := await self._find_created():
            _confirm(created)
            return None
        # An empty search proves nothing: the request may be on its way, or not yet in the index.
        if self._client.settings.drops_repeats and self._attempt.may_send():
            (slot, schedule), moving = await asyncio.gather(self._read_slot(wanted), self._read_old())
            if slot and schedule and self._holds(slot):
                return await self._create(slot, schedule, moving)
        raise Unavailable(f"the appointment has not appeared; if it never does, free Slot/{wanted.id}")

    async def _create(self, slot: Slot, schedule: Schedule, moving: Appointment | None) -> Outcome | None:
        body = new_appointment(slot, schedule, moving, self._change, self._key)
        try:
            async with self._step("create", self._client.settings.drops_repeats):
                created = await self._client.create(Appointment, body, f"{BOOKED_BY}|{self._key}")
        except Refused as fault:
            return self._after_refusal("create", fault)
        if created:
            _confirm(created)
        return None

    async def _cancel(self, old: Visit) -> Outcome | None:
        appointment, self._just_read = self._just_read or await self._read_old(), None
        if self._sent("cancel") and not _tells_who_ended(appointment, self._key):
            if self._change.slot or (appointment and appointment.status != "cancelled"):
                raise Undecided(
                    f"someone else may have changed Appointment/{old.id} as it was being cancelled"
                )
            return None
        ours = appointment and appointment.status == "cancelled" and appointment.bears(ENDED_BY, self._key)
        if not appointment or not (ours or self._stands(appointment, old)):
            return "gone"
        slots = await self._slots_of(appointment, old)
        if not ours:
            if not (self._attempt.may_send() or self._sent("cancel")):
                if self._change.slot:
                    raise Undecided("the new appointment is booked, but the old one is not cancelled")
                return "failed"
            try:
                # The step's name keeps the versions at which these slots were still this appointment's.
                async with self._step(" ".join(("cancel", *(slot.edition for slot in slots)))):
                    await self._end(appointment)
            except Conflict:
                raise
            except Refused as fault:
                return self._after_refusal("cancel", fault)
        editions = {word for step in self._attempt.sent for word in step.split()}
        for slot in slots:
            if slot.edition in editions:
                try:
                    await self._free(slot)
                except Refused as fault:  # the appointment is cancelled all the same
                    log.warning("The write %s did not free %s: %s.", self._key, slot.reference, fault)
        return None

    async def _undo(self, outcome: Outcome) -> Outcome:
        """Takes back our booking and our claim. A claim is ours alone, so it is never too late for that."""
        wanted = self._change.slot
        if not (wanted and self._sent("claim")):
            return outcome
        if self._attempt.may_send():  # so that no later run goes forward while this is on its way
            await self._attempt.sending(f"undo {outcome}", repeatable=True)
        elif self._sent("create") and not self._sent("undo"):  # staff may have finished the move by hand
            raise Undecided("the new appointment is booked, and someone else has changed the old one")
        if self._sent("create"):
            if not (created := await self._find_created()):
                raise Unavailable("the new appointment must be cancelled again, but has not appeared")
            if created.status != "cancelled":
                await self._end(created)
        reference = f"Slot/{wanted.id}"
        slot, occupants = await asyncio.gather(
            self._client.read(Slot, reference),
            self._diaries.occupants(reference, self._diaries.instant(wanted.start)),
        )
        # Updating a slot that is still free shuts out a claim of ours that may be on its way.
        unguarded = slot and slot.status == "free" and not slot.bears(ENDED_BY, self._key)
        in_use = any(not each.bears(BOOKED_BY, self._key) for each in occupants)
        if slot and (unguarded or (self._holds(slot) and not in_use)):
            await self._free(slot)
        return outcome

    async def _read_slot(self, wanted: Visit) -> tuple[Slot | None, Schedule | None]:
        """No schedule, unless the slot is still what the caller said yes to."""
        slot, schedules = await asyncio.gather(
            self._client.read(Slot, f"Slot/{wanted.id}"),
            self._diaries.schedules(wanted.clinician or wanted.department),
        )
        schedule = schedules.get(slot.schedule.reference) if slot else None
        who = wanted.department, wanted.clinician
        same = slot and schedule and self._diaries.offer(slot, schedule, *who) == wanted
        return slot, schedule if same else None

    async def _read_old(self) -> Appointment | None:
        old = self._change.appointment
        return await self._client.read(Appointment, f"Appointment/{old.id}") if old else None

    async def _slots_of(self, appointment: Appointment, old: Visit) -> list[Slot]:
        """Those that it alone keeps busy."""

        async def alone_in(reference: str) -> Slot | None:
            slot, occupants = await asyncio.gather(
                self._client.read(Slot, reference),
                self._diaries.occupants(reference, self._diaries.instant(old.start)),
            )
            busy = slot and slot.status in ("busy", "busy-tentative")
            return slot if busy and all(each.id == appointment.id for each in occupants) else None

        references = (each.reference for each in appointment.slot if each.reference)
        return [slot for slot in await asyncio.gather(*map(alone_in, references)) if slot]

    async def _find_created(self) -> Appointment | None:
        found = await self._client.search(
            Appointment, patient=f"Patient/{self._change.patient}", identifier=f"{BOOKED_BY}|{self._key}"
        )
        return next((each for each in found if each.bears(BOOKED_BY, self._key)), None)

    async def _end(self, appointment: Appointment) -> None:
        marks = appointment.marked(ENDED_BY, self._key)
        await self._client.update(appointment, status="cancelled", identifier=marks)

    async def _free(self, slot: Slot) -> None:
        await self._client.update(
            slot, status="free", identifier=slot.marked(ENDED_BY, self._key, [BOOKED_BY])
        )

    @asynccontextmanager
    async def _step(self, name: str, repeatable: bool = True) -> AsyncIterator[None]:
        first = name not in self._attempt.sent
        await self._attempt.sending(name, repeatable)
        try:
            yield
        except (NotConnected, Refused):  # this request had no effect
            if first:
                await self._attempt.never_left(name)
            raise

    def _after_refusal(self, step: str, fault: Refused) -> Outcome:
        if self._sent(step):
            raise fault  # an earlier sending may yet take effect
        log.error("The write %s was refused: %s.", self._key, fault)
        return "taken" if isinstance(fault, Conflict) else "failed"

    def _sent(self, step: str) -> bool:
        return any(name.startswith(step) for name in self._attempt.sent)

    def _holds(self, slot: Slot) -> bool:
        return slot.status == "busy" and slot.bears(BOOKED_BY, self._key)

    def _stands(self, appointment: Appointment, old: Visit) -> bool:
        """Whether it is still what was read back."""
        same_time = appointment.start and self._diaries.local(appointment.start) == old.start
        stands = appointment.status == "booked" and self._change.patient in appointment.patients
        if stands and len(appointment.patients) > 1:
            raise Refused("the appointment is a group's, so staff must change it")
        return bool(stands and same_time)


def _tells_who_ended(appointment: Appointment | None, key: str) -> bool:
    """False if it is cancelled with no key, as a server might drop ours, or was ours and is restored."""
    if appointment and appointment.status == "cancelled":
        return any(each.system == ENDED_BY for each in appointment.identifier)
    return bool(appointment and not appointment.bears(ENDED_BY, key))


def _confirm(created: Appointment) -> None:
    if created.status not in ("booked", "arrived", "checked-in", "fulfilled"):
        raise Undecided(f"the FHIR server has {created.reference}, but not as booked")
