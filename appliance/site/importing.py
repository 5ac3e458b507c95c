"""Imports a table in two steps: read and check all of it, and only then save it in one piece."""

import csv
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from appliance.errors import Problem
from appliance.records.database import DatabaseError, open_database
from appliance.site import listings, rosters
from appliance.site.faults import Faults
from appliance.site.loading import load_site
from appliance.site.model import Site
from appliance.site.settings import DEMO_SITE, Settings
from appliance.site.tables import read_table
from appliance.tools.diary import Diary

Rows = Sequence[Sequence[object]]  # the header first
COLUMNS = {
    "directory": listings.DIRECTORY,
    "answers": listings.ANSWERS,
    "patients": rosters.PATIENTS,
    "schedules": rosters.SCHEDULES,
}


@dataclass(frozen=True)
class Pending:
    rows: Rows
    ignored: list[str]
    save: Callable[[], str]  # returns what to tell the user


def prepare(settings: Settings, what: str, path: Path, day_first: bool | None = None) -> Pending:
    faults = Faults()
    table = read_table(path, COLUMNS[what], faults)
    if not (table.rows or faults):
        raise Problem(f"{path} has a header and no rows; fill it in.")
    if what in ("directory", "answers"):
        # The whole site is checked with the new table, as flows and targets refer to it.
        site = load_site(settings.site_folder, tables={what: path})
        rows = _directory(site) if what == "directory" else _answers(site)
        return Pending(rows, table.ignored, lambda: _replace(settings.site_folder / f"{what}.csv", rows))

    site = load_site(settings.site_folder)
    if site.profile.scheduler != "embedded":
        raise Problem(
            f"{settings.site_folder / 'site.yaml'} names no diary for {what}; add scheduler: embedded."
        )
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

    faults.raise_any()
    return Pending(rows, table.ignored, lambda: _store(settings, site, write))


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


def _answers(site: Site) -> Rows:
    return [
        ("topic", "asked_as", "department", "answer"),
        *((a.topic, "; ".join(a.asked_as), a.department, a.text) for a in site.answers.values()),
    ]


def _replace(path: Path, rows: Rows) -> str:
    if path.parent.resolve() == DEMO_SITE.resolve():
        raise Problem("The demo's own files stay as they are; make a site with `wardphone init`.")
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark
            csv.writer(file).writerows(rows)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copy2(path, path.with_suffix(".csv.old"))
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise Problem(f"Cannot write {path}: {error.strerror}; check the folder's owner and space.") from None
    return f"Rows now in {path}: {len(rows) - 1:,}. New calls use them."


def _store(settings: Settings, site: Site, write: Callable[[Diary], str]) -> str:
    try:
        with closing(open_database(settings)) as database:
            return write(Diary(database, site.zone))
    except DatabaseError as error:
        raise Problem(f"Nothing was imported: {error}; check the disk's free space and try again.") from None
