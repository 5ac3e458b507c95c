"""Keeps the demo's diary full, from the weekly pattern in clinics.csv."""

import csv
import uuid
from datetime import date, datetime, time, timedelta

from appliance.demo import demo_folder
from appliance.dialogue.facts import Visit
from appliance.records.database import Database
from appliance.records.moments import stored
from appliance.site.faults import Faults
from appliance.site.hours import read_days, read_span
from appliance.site.model import Site
from appliance.site.rosters import PATIENTS, cut_session, read_patients
from appliance.site.tables import read_table
from appliance.tools.diary import Diary
from appliance.tools.scheduling import Change

DAYS_AHEAD = 190
BOOKED_PATIENT, BOOKED_WITH = "DEMO-2", "cardiology"  # so that there is an appointment to move or cancel


def seed(database: Database, site: Site, now: datetime, language: str | None = None) -> None:
    """Adds only what is missing, so it may run at every start and every day."""
    diary, folder = Diary(database, site.zone), demo_folder(language)
    diary.save_patients(read_patients(read_table(folder / "patients.csv", PATIENTS, Faults()), date.today()))

    with (folder / "clinics.csv").open(encoding="utf-8") as file:
        clinics = [
            (row, read_days(row["days"]), read_span(row["hours"]), timedelta(minutes=int(row["minutes"])))
            for row in csv.DictReader(file)
        ]
    # Each demo's clinics are at hours when its date is the same as in UTC.
    filled = {day for (day,) in database.execute("SELECT DISTINCT date(start) FROM slots")}
    days = (datetime.combine(now.date(), time()) + timedelta(days=n) for n in range(DAYS_AHEAD))
    diary.save_slots(
        [
            Visit("", start, end, row["department"], row["clinician"])
            for day in days
            if day.date().isoformat() not in filled
            for row, weekdays, (opens, closes), length in clinics
            if day.weekday() in weekdays
            for start, end in cut_session(day + opens, day + closes, length, site.zone)
        ]
    )

    # A cancelled one counts too, or it would come back.
    query = "SELECT 1 FROM appointments WHERE patient = ? AND start > ?"
    if not database.execute(query, (BOOKED_PATIENT, stored(now, site.zone))).fetchone():
        pages = diary.free_slots(BOOKED_WITH, now + timedelta(days=9), now + timedelta(days=DAYS_AHEAD))
        slot = next((s for page in pages for s in page if s.start.date() not in site.calendar.holidays), None)
        if slot:
            diary.apply(Change(BOOKED_PATIENT, slot), uuid.uuid4().hex, now)
