"""Imports a table in two steps: read and check all of it, and only then save it in one piece."""

from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from appliance.errors import Problem
from appliance.records.database import DatabaseError, open_database
from appliance.site import editing, rosters, timetable
from appliance.site.faults import Faults
from appliance.site.hours import write_week
from appliance.site.loading import load_site, own_language
from appliance.site.model import Profile, Site
from appliance.site.settings import Settings
from appliance.site.sheets import SHEETS, grid, read_sheet
from appliance.site.tables import Rows, Table, as_csv, read_table
from appliance.tools.diary import Diary

COLUMNS = SHEETS | {
    "hours": timetable.HOURS,
    "holidays": timetable.HOLIDAYS,
    "patients": rosters.PATIENTS,
    "schedules": rosters.SCHEDULES,
}


@dataclass(frozen=True, repr=False)
class Pending:
    rows: Rows  # as they were understood
    ignored: list[str]
    save: Callable[[], str]  # returns what to tell the user
    # What is added, changed and removed, by name, where the import replaces what is there.
    changes: Mapping[str, list[str]] = field(default_factory=dict)


def prepare(settings: Settings, what: str, path: Path, day_first: bool | None = None) -> Pending:
    table = read_table(path, COLUMNS[what], Faults(), own_language(settings.site_folder))
    if not (table.rows or table.faults):
        raise Problem(f"{path} has a header and no rows; fill it in.")
    if what in ("patients", "schedules"):
        return _for_diary(settings, what, table, day_first)

    name = f"{what}.csv" if what in SHEETS else editing.PROFILE
    before = editing.content_of(settings, name)
    if what in SHEETS:
        # The whole site is checked with the new table, as flows and targets refer to it.
        site, content = load_site(settings.site_folder, tables={what: path}), as_csv(grid(table))
    else:
        content = _for_profile(settings, what, table, day_first)
        site = editing.check(settings, name, content)
    rows = _understood(site, what)

    def save() -> str:
        with editing.alone(settings):
            if editing.content_of(settings, name) != before:
                raise editing.Overtaken
            editing.replace(settings, name, content)
        return f"Rows of {what} imported: {len(rows) - 1:,}. New calls use them."

    return Pending(rows, table.ignored, save, _changes(settings, what, site))


def export(settings: Settings, what: str) -> bytes:
    """One of the site's own tables, as a file that imports back unchanged."""
    if what in SHEETS:
        return as_csv(grid(read_sheet(settings, what)))
    return as_csv(_timetable(timetable.read_profile(settings), what))


def _for_profile(settings: Settings, what: str, table: Table, day_first: bool | None) -> bytes:
    def change(old: Profile) -> dict[str, Any]:
        value: object
        if what == "hours":
            value = timetable.read_hours(table, old.hours)
        else:
            value = old.holidays.model_copy(update={"extra": timetable.read_holidays(table, day_first)})
        table.faults.raise_any()
        return {str(what): value}  # the command passes an enum, which YAML cannot write

    return timetable.changed_profile(settings, change)


def _for_diary(settings: Settings, what: str, table: Table, day_first: bool | None) -> Pending:
    site = load_site(settings.site_folder)
    if site.profile.scheduler != "embedded":
        raise Problem(
            f"{settings.site_folder / 'site.yaml'} names no diary for {what}; add scheduler: embedded."
        )
    rows: Rows
    if what == "patients":
        patients = rosters.read_patients(table, datetime.now(site.zone).date(), day_first)
        rows = [
            ("id", "name", "birth_date", "phone"),
            *((p.id, p.name, p.birth_date, p.phone) for p in patients),
        ]

        def write(diary: Diary) -> str:
            diary.save_patients(patients)
            return f"Patients imported: {len(patients):,}."
    else:
        slots = rosters.read_schedules(table, site, day_first)
        header = ("department", "clinician", "start", "end", "visit_type")
        rows = [header, *((s.department, s.clinician, s.start, s.end, s.type) for s in slots)]

        def write(diary: Diary) -> str:
            added = diary.save_slots(slots)
            left = f" Left out, as the time is booked or in another clinic: {len(slots) - added:,}."
            return f"Free slots imported: {added:,}.{left if added < len(slots) else ''}"

    table.faults.raise_any()
    return Pending(rows, table.ignored, lambda: _store(settings, site, write))


def _changes(settings: Settings, what: str, site: Site) -> dict[str, list[str]]:
    with suppress(Problem):  # the import may be the cure for a faulty site
        old, new = _named(load_site(settings.site_folder), what), _named(site, what)
        return {
            "added": [new[key][0] for key in new if key not in old],
            "changed": [new[key][0] for key in new if key in old and old[key] != new[key]],
            "removed": [old[key][0] for key in old if key not in new],
        }
    return {}


def _named(site: Site, what: str) -> dict[Any, tuple[str, object]]:
    match what:
        case "directory":
            return {id: (entry.name, entry) for id, entry in site.directory.items()}
        case "answers":
            return {key: (" / ".join(filter(None, key)), answer) for key, answer in site.answers.items()}
        case "hours":
            return {name: (name, week) for name, week in site.profile.hours.items()}
    return {day: (str(day), day) for day in site.profile.holidays.extra}


def _understood(site: Site, what: str) -> Rows:
    if what == "directory":
        return _directory(site)
    if what == "answers":
        answers = ((a.topic, "; ".join(a.asked_as), a.department, a.text) for a in site.answers.values())
        return [("topic", "asked_as", "department", "answer"), *answers]
    return _timetable(site.profile, what)


def _directory(site: Site) -> Rows:
    return [
        ("id", "name", "number", "aliases", "kind", "department", "hours", "transfer", "overflow", "fhir"),
        *(
            (
                e.id,
                e.name,
                e.number,
                "; ".join(e.aliases),
                "person" if e.person else "department",
                e.department,
                e.hours,
                "blind" if e.blind else "",
                "; ".join(e.overflow),
                e.fhir,
            )
            for e in site.directory.values()
        ),
    ]


def _timetable(profile: Profile, what: str) -> Rows:
    if what == "holidays":
        return [("date",), *((day,) for day in profile.holidays.extra)]
    lines = ((name, *line) for name, week in profile.hours.items() for line in write_week(week).items())
    return [("name", "days", "hours"), *lines]


def _store(settings: Settings, site: Site, write: Callable[[Diary], str]) -> str:
    try:
        with closing(open_database(settings)) as database:
            return write(Diary(database, site.zone))
    except DatabaseError as error:
        raise Problem(f"Nothing was imported: {error}; check the disk's free space and try again.") from None
