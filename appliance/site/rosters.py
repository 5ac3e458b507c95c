"""Patients and schedules, from their tables. Messages name a patient's row and column, never the value."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from appliance.dialogue.facts import PHONE_ENDING_LENGTH, Patient, Visit
from appliance.errors import Problem
from appliance.site.listings import ids_by_name, refer
from appliance.site.model import Site
from appliance.site.spellings import OLDEST, Dates, read_time, split_time
from appliance.site.tables import Columns, Row, Table

PATIENTS = Columns(
    {
        "id": ("patient id", "mrn", "medical record number", "record number"),
        "birth_date": ("date of birth", "dob", "born", "birthday"),
        "phone": ("phone number", "telephone", "tel", "mobile"),
    },
    {
        "name": ("full name", "patient name", "patient"),
        "first_name": ("given name", "forename"),
        "last_name": ("family name", "surname"),
    },
    "patients",
)
SCHEDULES = Columns(
    {"department": ("dept", "clinic"), "start": ("start time", "time", "from")},
    {
        "date": ("day",),
        "end": ("end time", "to", "until"),
        "minutes": ("duration", "length", "slot minutes"),
        "clinician": ("doctor", "provider"),
        "visit_type": ("type", "appointment type"),
    },
    "schedules",
)
MOST_SLOTS = 500_000
_PHONE = re.compile(r"([+\d ()./-]+?)(?:[.,]0)?(?: ?(?:x|ext\.?) ?\d+)?", re.IGNORECASE)


def read_patients(table: Table, today: date, day_first: bool | None = None) -> list[Patient]:
    dates = Dates((row["birth_date"] for row in table.rows), day_first, births_until=today)
    patients: dict[str, tuple[Patient, int]] = {}
    for row in table.rows:
        try:
            patient = Patient(row["id"], _name(row), _birth_date(row, dates, today), _phone(row))
        except ValueError as error:
            table.fault(row, str(error))
            continue
        earlier, line = patients.setdefault(patient.id, (patient, row.line))
        if earlier != patient:
            table.fault(row, f"line {line} has this id with other details; remove or correct one")
    return [patient for patient, _ in patients.values()]


def read_schedules(table: Table, site: Site, day_first: bool | None = None) -> list[Visit]:
    dates = Dates((row["date"] or row["start"] for row in table.rows), day_first)
    ids = ids_by_name(site.directory)
    slots: list[tuple[Visit, Row]] = []
    for row in table.rows:
        department, clinician = (refer(table, row, column, ids) for column in ("department", "clinician"))
        try:
            if department and site.directory[department].person:
                raise ValueError(f"{row['department']} is a person; move the name to a clinician column")
            if clinician and not site.directory[clinician].person:
                raise ValueError(f"{row['clinician']} is not a person in the directory; name one, or none")
            spans = cut_session(*_session(row, dates, site.zone), site.zone)
            slots += [
                (Visit("", start, end, department, clinician, row["visit_type"]), row) for start, end in spans
            ]
        except ValueError as error:
            table.fault(row, str(error))
        if len(slots) > MOST_SLOTS:
            raise Problem(f"{table.path} makes over {MOST_SLOTS:,} slots; split it into smaller files.")

    def diary(slot: Visit) -> str:
        return slot.clinician or slot.department

    slots.sort(key=lambda pair: (diary(pair[0]), _instant(pair[0].start, site.zone)))
    for (first, above), (second, row) in pairwise(slots):
        overlap = _instant(second.start, site.zone) < _instant(first.end, site.zone)
        if overlap and diary(first) == diary(second) != "":
            table.fault(row, f"this overlaps line {above.line}; change the times, or name another clinician")
    return [slot for slot, _ in slots]


def cut_session(
    start: datetime, end: datetime, length: timedelta, zone: ZoneInfo
) -> Iterator[tuple[datetime, datetime]]:
    """Whole slots, measured in real time, so that a change of the clocks stretches none."""
    first = _instant(start, zone)
    count = (_instant(end, zone) - first) // length
    return pairwise((first + n * length).astimezone(zone).replace(tzinfo=None) for n in range(count + 1))


def _instant(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.replace(tzinfo=zone).astimezone(UTC)


def _session(row: Row, dates: Dates, zone: ZoneInfo) -> tuple[datetime, datetime, timedelta]:
    if not (row["date"] or split_time(row["start"])[1]):
        raise ValueError("this row has no date; add a date column, or put the date before the start time")
    column = "date" if row["date"] else "start"
    moments = []
    try:
        day = dates.read(row[column])
        if not 2000 <= day.year < 2200:
            raise ValueError("is not in these times; correct the year")
        for column in ("start", "end") if row["end"] else ("start",):
            moment = datetime.combine(day, read_time(split_time(row[column])[1] or row[column]))
            if zone.utcoffset(moment) != zone.utcoffset(moment.replace(fold=1)):
                raise ValueError("is skipped or repeated that day, when the clocks change; use another time")
            moments.append(moment)
    except ValueError as error:
        raise ValueError(f"{column} {row[column]!r} {error}") from None
    start, *ends = moments
    if ends and ends[0] <= start:
        raise ValueError("the end is not after the start; use 24-hour times, or add AM and PM")
    if not row["minutes"]:
        if not ends:
            raise ValueError("this row has no end and no minutes; give one or both")
        return start, ends[0], _instant(ends[0], zone) - _instant(start, zone)
    minutes = re.fullmatch(r"(\d{1,3})(?:[.,]0+)?(?: ?min\w*)?", row["minutes"])
    if not minutes or int(minutes[1]) < 5:
        raise ValueError(f"minutes {row['minutes']!r} is not a slot's length; write a number from 5 to 999")
    length = timedelta(minutes=int(minutes[1]))
    if ends and ends[0] - start < length:
        raise ValueError("no slot of that many minutes fits between the start and the end; correct one")
    return start, ends[0] if ends else (_instant(start, zone) + length).astimezone(zone), length


def _name(row: Row) -> str:
    last, comma, first = row["name"].partition(",")
    name = f"{first} {last}" if comma and first.strip(" .").lower() not in ("jr", "sr") else last
    name = name.strip() or f"{row['first_name']} {row['last_name']}".strip()
    if not any(letter.isalpha() for letter in name):
        raise ValueError("this row has no name; fill in name, or first_name and last_name")
    return name


def _birth_date(row: Row, dates: Dates, today: date) -> date:
    try:
        born = dates.read(row["birth_date"])
    except ValueError as error:
        raise ValueError(f"birth_date {error}") from None
    if born > today or today.year - born.year > OLDEST:
        raise ValueError(f"birth_date is in the future or over {OLDEST} years ago; correct the year")
    return born


def _phone(row: Row) -> str:
    match = _PHONE.fullmatch(row["phone"].lstrip("'"))
    digits = re.sub(r"\D", "", match[1]) if match else ""
    if not PHONE_ENDING_LENGTH <= len(digits) <= 15:
        raise ValueError(
            "phone is not one number of four or more digits; format the column as text and retype it"
        )
    return digits
