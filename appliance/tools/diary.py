"""The diary in the appliance's own database. A unique index holds every slot to one booking."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from appliance.dialogue.facts import Patient, Visit
from appliance.records.database import Database, transaction
from appliance.records.moments import local, stored
from appliance.tools.scheduling import Change, Outcome

PAGE = 50
_FREE = "NOT EXISTS (SELECT 1 FROM appointments a WHERE a.slot = slots.id AND a.status = 'booked')"
# By whether a slot was claimed, and whether an appointment was released.
_DONE: dict[tuple[bool, bool], Outcome] = {
    (True, False): "booked",
    (True, True): "rescheduled",
    (False, True): "cancelled",
}


class Booking(NamedTuple):
    visit: Visit
    patient_id: str
    patient_name: str
    by: str


class Diary:
    def __init__(self, database: Database, zone: ZoneInfo) -> None:
        self._database = database
        self._zone = zone

    def patients(self, birth_date: date, phone_ending: str) -> list[Patient]:
        rows = self._database.execute(
            "SELECT * FROM patients WHERE birth_date = ? OR substr(phone, -4) = ?",
            (birth_date.isoformat(), phone_ending),
        )
        return [
            Patient(row["id"], row["name"], date.fromisoformat(row["birth_date"]), row["phone"])
            for row in rows
        ]

    def free_slots(self, entry: str, start: datetime, end: datetime) -> Iterator[list[Visit]]:
        # In pages, as most searches stop within a day, and an open cursor would hold a read lock.
        is_clinician = self._database.execute(
            "SELECT 1 FROM slots WHERE clinician = ? LIMIT 1", (entry,)
        ).fetchall()
        after = (self._utc(start), "")
        while rows := self._database.execute(
            f"SELECT * FROM slots WHERE {'clinician' if is_clinician else 'department'} = ? "
            f"AND (start, id) > (?, ?) AND start < ? AND {_FREE} ORDER BY start, id LIMIT {PAGE}",
            (entry, *after, self._utc(end)),
        ).fetchall():
            yield [self._visit(row) for row in rows]
            after = (rows[-1]["start"], rows[-1]["id"])

    def appointments(self, patient: str, now: datetime) -> list[Visit]:
        rows = self._database.execute(
            "SELECT * FROM appointments WHERE patient = ? AND status = 'booked' AND start > ? ORDER BY start",
            (patient, self._utc(now)),
        )
        return [self._visit(row) for row in rows]

    def apply(self, change: Change, key: str, now: datetime) -> Outcome:
        """All or nothing. `key` marks the rows, so that `outcome_of` can find them."""
        with transaction(self._database):
            if done := self.outcome_of(key):
                return done
            if change.appointment and not self._release(change, change.appointment, key, now):
                return "gone"
            if change.slot and not self._claim(change, change.slot, key, now):
                self._database.rollback()
                return "taken"
        return _DONE[bool(change.slot), bool(change.appointment)]

    def outcome_of(self, key: str) -> Outcome | None:
        claimed, released = self._database.execute(
            "SELECT EXISTS (SELECT 1 FROM appointments WHERE id = ?1), "
            "EXISTS (SELECT 1 FROM appointments WHERE ended_by_write = ?1)",
            (key,),
        ).fetchone()
        return _DONE.get((bool(claimed), bool(released)))

    def booked_between(self, start: datetime, end: datetime) -> list[Booking]:
        rows = self._database.execute(
            "SELECT a.*, p.name FROM appointments a JOIN patients p ON p.id = a.patient "
            "WHERE status = 'booked' AND start >= ? AND start < ? ORDER BY start, department",
            (self._utc(start), self._utc(end)),
        )
        return [Booking(self._visit(row), row["patient"], row["name"], row["changed_by"]) for row in rows]

    def save_patients(self, patients: Iterable[Patient]) -> None:
        with transaction(self._database):
            self._database.executemany(
                "INSERT INTO patients VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE "
                "SET name = excluded.name, birth_date = excluded.birth_date, phone = excluded.phone",
                ((each.id, each.name, each.birth_date.isoformat(), each.phone) for each in patients),
            )

    def save_slots(self, slots: list[Visit]) -> int:
        """Replaces the free slots of each diary's day that is named. Returns how many were added.

        A booked slot stays, and a new one that would overlap it is left out.
        """
        days = {(slot.department, slot.clinician, datetime.combine(slot.start, time())) for slot in slots}
        rows = [(s.department, s.clinician, self._utc(s.start), self._utc(s.end), s.type) for s in slots]
        with transaction(self._database):
            self._database.executemany(
                "DELETE FROM slots WHERE clinician = ?2 AND department = ?1 "
                f"AND start >= ?3 AND start < ?4 AND {_FREE}",
                ((*diary, self._utc(day), self._utc(day + timedelta(days=1))) for *diary, day in days),
            )
            added = self._database.executemany(
                "INSERT INTO slots SELECT ?1 || '/' || ?2 || '/' || ?3 || '/' || ?4, ?1, ?2, ?3, ?4, ?5 "
                "WHERE NOT EXISTS (SELECT 1 FROM slots WHERE clinician = ?2 "
                "AND (?2 != '' OR department = ?1) AND start > date(?3, '-1 day') "
                "AND start < ?4 AND finish > ?3)",
                rows,
            )
            return int(added.rowcount)

    def _claim(self, change: Change, slot: Visit, key: str, now: datetime) -> bool:
        """False if the slot is booked, withdrawn or past, or the patient is booked elsewhere then."""
        return bool(
            self._database.execute(
                "INSERT INTO appointments "
                "SELECT ?1, ?2, id, department, clinician, start, finish, 'booked', ?3, ?5, type, NULL "
                f"FROM slots WHERE id = ?4 AND start > ?3 AND {_FREE} "
                "AND NOT EXISTS (SELECT 1 FROM appointments a WHERE patient = ?2 AND status = 'booked' "
                "AND a.start < slots.finish AND a.finish > slots.start)",
                (key, change.patient, self._utc(now), slot.id, change.by),
            ).rowcount
        )

    def _release(self, change: Change, appointment: Visit, key: str, now: datetime) -> bool:
        status = "moved" if change.slot else "cancelled"
        return bool(
            self._database.execute(
                "UPDATE appointments SET status = ?, changed = ?, changed_by = ?, ended_by_write = ? "
                "WHERE id = ? AND patient = ? AND status = 'booked'",
                (status, self._utc(now), change.by, key, appointment.id, change.patient),
            ).rowcount
        )

    def _utc(self, moment: datetime) -> str:
        return stored(moment, self._zone)

    def _visit(self, row: Any) -> Visit:
        start, end = local(row["start"], self._zone), local(row["finish"], self._zone)
        return Visit(row["id"], start, end, row["department"], row["clinician"], row["type"])
