"""The throwaway hospital: a copy of a site, and each case's rows in a database of its own."""

import shutil
import uuid
from datetime import datetime, time, timedelta
from pathlib import Path

import yaml

from appliance.dialogue import facts
from appliance.lab.evaluation.case import Case, Visit
from appliance.lab.evaluation.scenarios import FOLDER, Slot
from appliance.records.database import Database, transaction
from appliance.site.hours import ALWAYS
from appliance.site.loading import load_site
from appliance.site.model import Site
from appliance.tools.diary import Diary
from appliance.tools.scheduling import Change

DIALLED = {"flows": "main", "converse": "converse"}


def write_site(folder: Path, language: str, own: Path | None = None) -> Site:
    """A user's own site is kept open, and given our diary in place of its scheduler."""
    if not own:
        return load_site(shutil.copytree(FOLDER / language / "site", folder))
    load_site(own)  # faults are told of the user's files, not of the copy
    file = shutil.copytree(own, folder) / "site.yaml"
    profile = yaml.load(file.read_text("utf-8-sig"), yaml.BaseLoader)
    profile |= {"scheduler": "embedded", "holidays": {"public": False}, "office_hours": ALWAYS}
    profile["hours"] = {name: {"mon-sun": "00:00-24:00"} for name in profile.get("hours", ())}
    file.write_text(yaml.safe_dump(profile, allow_unicode=True), "utf-8")
    return load_site(folder)


def uses(case: Case) -> set[str]:
    """Cases that have none of these in common can share a database."""
    return {*map(case.department, case.scenario.slots), *(person.name for person in case.scenario.people)}


def set_up(database: Database, case: Case) -> None:
    """Clears what the demo or an earlier case left in these departments and under these names."""
    scenario, diary = case.scenario, Diary(database, case.site.zone)
    with transaction(database):
        for name in uses(case):
            people = "SELECT id FROM patients WHERE name = ?1"
            database.execute(
                f"DELETE FROM appointments WHERE department = ?1 OR patient IN ({people})", (name,)
            )
            database.execute("DELETE FROM slots WHERE department = ?", (name,))
            database.execute("DELETE FROM patients WHERE name = ?", (name,))
    ids = {person.name: uuid.uuid4().hex for person in scenario.people}
    diary.save_patients(
        facts.Patient(ids[each.name], each.name, each.born, "".join(filter(str.isdigit, each.phone)))
        for each in scenario.people
    )
    diary.save_slots([_as_visit(case, slot) for slot in scenario.slots])
    for name, slot in case.diary_before:
        wanted = _as_visit(case, slot)
        (free,) = next(diary.free_slots(slot.clinician, wanted.start, wanted.end))
        diary.apply(Change(ids[name], free), uuid.uuid4().hex, _midnight(case))


def read_diary(database: Database, case: Case) -> frozenset[Visit]:
    start, found = _midnight(case), set()
    for visit, _, name, _ in Diary(database, case.site.zone).booked_between(
        start, start + timedelta(days=400)
    ):
        if {name, visit.department} & uses(case):
            day, minute = (visit.start - start).days, 60 * visit.start.hour + visit.start.minute
            found.add(Visit(name, Slot(day, minute, visit.clinician or visit.department)))
    return frozenset(found)


def _midnight(case: Case) -> datetime:
    return datetime.combine(case.today, time())


def _as_visit(case: Case, slot: Slot) -> facts.Visit:
    start, department = _midnight(case) + timedelta(days=slot.day, minutes=slot.minute), case.department(slot)
    end = start + timedelta(minutes=case.scenario.minutes)
    return facts.Visit("", start, end, department, "" if slot.clinician == department else slot.clinician)
