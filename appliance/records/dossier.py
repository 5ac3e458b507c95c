"""Finds everything that is held about one person, for export or erasure."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import phonenumbers

from appliance.errors import Problem
from appliance.records.calls import calls_of_patient
from appliance.records.database import Database

Rows = list[dict[str, Any]]
WHOLE_NUMBER = 7  # digits; a diary may hold only the last four, which many people share
BY_ID, BY_PHONE, BY_NAME = "patient id", "phone number", "name"


@dataclass(frozen=True, repr=False)
class Person:
    """As the hospital describes them. The diary adds a patient's own number."""

    patient: str = ""
    phone: str = ""
    name: str = ""  # only if given, since a namesake's records match too


@dataclass(frozen=True, repr=False)
class Dossier:
    tables: dict[str, Rows]  # each row says what it was `matched_by`
    mentions: int  # other calls and tasks with the patient's name in them
    others: Rows  # the diary's other patients with this phone number or name

    @property
    def counts(self) -> dict[str, int]:
        return {table: len(rows) for table, rows in self.tables.items()}

    @property
    def open_tasks(self) -> int:
        return sum(task["done"] is None for task in self.tables["tasks"])

    @property
    def appointments_to_come(self) -> int:
        now = datetime.now(UTC).isoformat()
        return sum(row["status"] == "booked" and row["start"] > now for row in self.tables["appointments"])


def find_dossier(database: Database, person: Person, country: str) -> Dossier:
    if not (person.patient or person.phone or person.name):
        raise Problem("Nobody was named; give a patient id, a phone number or a full name.")
    if person.phone and not re.fullmatch(r"[\s()+.-]*([0-9][\s().-]*){3,20}", person.phone):
        raise Problem("That is not a phone number; give its digits, such as 202-555-0142.")
    if person.name and len("".join(_words(person.name))) < 2:
        raise Problem("That is too short for a name; give the full name.")
    patient = _rows(database, "SELECT * FROM patients WHERE id = ?", person.patient)
    on_file = [row["phone"] for row in patient if len(_digits(row["phone"])) >= WHOLE_NUMBER]
    finder = _Finder(database, person.patient, [*on_file, person.phone], country)
    tables = finder.find(person.name)
    named = finder.find(patient[0]["name"]) if patient and not person.name else tables
    mentions = sum(row["matched_by"] == BY_NAME for table in ("calls", "tasks") for row in named[table])
    others = [row for row in finder.patients_like(person.name) if row["id"] != person.patient]
    return Dossier(tables, 0 if person.name else mentions, others)


class _Finder:
    """Given a patient, it leaves out what was verified as another's: a household shares its phone."""

    def __init__(self, database: Database, patient: str, phones: list[str], country: str) -> None:
        self._database, self._patient, self._country = database, patient, country
        self._phones = {self._dialled(phone) for phone in phones if phone}

    def find(self, name: str) -> dict[str, Rows]:
        def details(row: Any) -> Iterable[str]:
            return map(str, (*json.loads(row["details"]).values(), dict(row).get("note", "")))

        writes = self._matching("writes", name, details)
        own = self._patient or None
        patients = _rows(self._database, "SELECT *, ? AS matched_by FROM patients WHERE id = ?", BY_ID, own)
        query = "SELECT *, ? AS matched_by FROM appointments WHERE patient = ? ORDER BY start"
        return {
            "calls": self._calls(name, writes),
            "tasks": self._matching("tasks", name, details),
            "writes": writes,
            "identity_checks": self._matching(
                "identity_checks", name, lambda row: (row["caller_id"], row["caller_name"] or "")
            ),
            "appointments": _rows(self._database, query, BY_ID, own),
            "patients": patients,
        }

    def patients_like(self, name: str) -> Rows:
        query = "SELECT * FROM patients WHERE substr(phone, -4) = ?"
        rows = [row for phone in self._phones for row in _rows(self._database, query, phone[-4:])]
        found = [row for row in rows if self._is_their_phone(row["phone"])]
        if name:
            query = "SELECT * FROM patients WHERE name = ? COLLATE NOCASE"
            found += _rows(self._database, query, " ".join(name.split()))
        return list({row["id"]: row for row in found}.values())

    def _matching(self, table: str, name: str, texts_of: Callable[[Any], Iterable[str]]) -> Rows:
        found = []
        query = f"SELECT * FROM {table} WHERE ?1 = '' OR patient IN (?1, '')"
        for row in self._database.execute(query, (self._patient,)):
            texts = list(texts_of(row))
            if self._patient and row["patient"] == self._patient:
                found.append({**row, "matched_by": BY_ID})
            elif any(map(self._is_their_phone, texts)):
                found.append({**row, "matched_by": BY_PHONE})
            elif name and any(mentions(text, name) for text in texts):
                found.append({**row, "matched_by": BY_NAME})
        return found

    def _calls(self, name: str, writes: Rows) -> Rows:
        database, why = self._database, dict[str, str]()
        if name:
            query = (
                "SELECT id FROM call_words JOIN calls ON moment = call_words.rowid WHERE call_words MATCH ?"
            )
            why |= {row["id"]: BY_NAME for row in _rows(database, query, f'"{" ".join(_words(name))}"')}
        why |= {write["call"]: write["matched_by"] for write in writes}
        for phone in self._phones:
            callers = _rows(database, "SELECT id, caller FROM calls WHERE instr(caller, ?)", phone[-3:])
            why |= {row["id"]: BY_PHONE for row in callers if self._is_their_phone(row["caller"])}
        why |= dict.fromkeys(calls_of_patient(database, self._patient), BY_ID)
        calls = _rows(
            database,
            "SELECT id, started, dialled, caller, seconds, outcome, EXISTS (SELECT 1 FROM call_patients p "
            "WHERE p.moment = calls.moment AND ?1 NOT IN ('', patient)) AS also_about_another "
            "FROM calls WHERE id IN (SELECT value FROM json_each(?2)) ORDER BY moment",
            self._patient,
            json.dumps(list(why)),
        )
        return [
            call | {"matched_by": why[call["id"]]}
            for call in calls
            if why[call["id"]] == BY_ID or not call["also_about_another"]
        ]

    def _is_their_phone(self, text: str) -> bool:
        digits = _digits(text)
        likely = any(digits.endswith(phone[-3:]) for phone in self._phones)  # parsing is slow
        return likely and self._dialled(text) in self._phones

    def _dialled(self, text: str) -> str:
        """One spelling for 202-555-0142 and +12025550142."""
        try:
            number = phonenumbers.parse(text, self._country)
        except phonenumbers.NumberParseException:
            return _digits(text)
        return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def mentions(text: str, phrase: str) -> bool:
    """As whole words, whatever their case and the marks between them."""
    return bool(_words(phrase)) and f" {' '.join(_words(phrase))} " in f" {' '.join(_words(text))} "


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _rows(database: Database, query: str, *values: object) -> Rows:
    return [dict(row) for row in database.execute(query, values)]
