"""What a patient may ask for: a copy of their records, or to have them erased."""

import io
import json
import re
import time
import wave
import zipfile
from collections.abc import Iterator
from typing import Any

from appliance.errors import Problem
from appliance.records.audit import Actor, AuditLog
from appliance.records.calls import call_events, erase_calls
from appliance.records.database import Database, empty_wal, transaction
from appliance.records.dossier import WHOLE_NUMBER, Dossier, Person, Rows, find_dossier, mentions
from appliance.records.recordings import recording
from appliance.records.spreadsheet import safe_csv

WAL_WITHIN = 10  # seconds
_KEYS = {"tasks": "id", "writes": "key", "identity_checks": "id", "appointments": "id", "patients": "id"}
# Audited actions that may name a patient. Erasure cannot be used to hide any other, such as adding a user.
_ERASABLE = ("patient.find", "patient.export", "call", "recording", "task", "diary")
_INTERNAL = ("details", "payload", "sent", "owner", "awaited")


def look_up(database: Database, log: AuditLog, actor: Actor, person: Person, country: str) -> Dossier:
    dossier = find_dossier(database, person, country)
    log.record(database, actor, "patient.find", _named(log, person))
    return dossier


def export(database: Database, log: AuditLog, actor: Actor, person: Person, country: str) -> bytes:
    """A ZIP of CSV files and recordings. It is not encrypted, and is made in memory."""
    dossier = _not_empty(find_dossier(database, person, country))
    log.record(database, actor, "patient.export", f"{_named(log, person)} ({_counts(dossier)})")
    calls = [call["id"] for call in dossier.tables["calls"]]
    tables = {name: [_flat(row) for row in rows] for name, rows in dossier.tables.items()}
    tables["transcripts"] = [line for call in calls for line in _transcript(database, call)]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, rows in tables.items():
            if columns := list(dict.fromkeys(column for row in rows for column in row)):
                archive.writestr(f"{name}.csv", safe_csv(columns, rows))
        for call in calls:
            if pcm := recording(database, call):
                archive.writestr(f"recordings/{call}.wav", _wav(pcm))
    return content.getvalue()


def erase(database: Database, log: AuditLog, actor: Actor, person: Person, country: str) -> Dossier:
    """Returns what went. The diary's row goes last, so an erasure that is cut short can be run again."""
    dossier = find_dossier(database, person, country)
    if any(write["outcome"] is None or write["awaited"] for write in dossier.tables["writes"]):
        raise Problem("A change for this person is still being settled; erase them later, within the hour.")
    entries = _entries_about(database, person, dossier)
    if not entries:
        _not_empty(dossier)
    log.record(database, actor, "patient.erase", f"{_aliases(log, person)} ({_counts(dossier)})", entries)
    for call in dossier.tables["calls"]:
        started = time.monotonic()
        erase_calls(database, [call["id"]])
        time.sleep(time.monotonic() - started)  # a recording is large, and live calls must get to write
    with transaction(database):
        for table, key in _KEYS.items():
            rows = [(row[key],) for row in dossier.tables[table]]
            database.executemany(f"DELETE FROM {table} WHERE {key} = ?", rows)
        database.execute("UPDATE writes SET task = NULL WHERE task NOT IN (SELECT id FROM tasks)")
    deadline = time.monotonic() + WAL_WITHIN
    while not empty_wal(database):
        if time.monotonic() > deadline:
            raise Problem(
                "The records are erased, but a long read, such as a backup, holds old pages on the disk; "
                "the next purge clears them."
            )
        time.sleep(0.05)
    return dossier


def _entries_about(database: Database, person: Person, dossier: Dossier) -> list[int]:
    """The audit entries whose subjects name the person."""
    patients = dossier.tables["patients"]
    names = [name for name in (person.name, *(row["name"] for row in patients)) if name]
    numbers = [re.sub(r"\D", "", number) for number in (person.phone, *(row["phone"] for row in patients))]
    endings = [number[-WHOLE_NUMBER:] for number in numbers if len(number) >= WHOLE_NUMBER]

    def names_them(action: str, subject: str) -> bool:
        by_id = person.patient and not action.startswith("task")  # a task's number may equal a patient's id
        return (
            bool(by_id and f" {person.patient} " in f" {subject} ")
            or any(mentions(subject, name) for name in names)
            or any(ending in re.sub(r"[().-]", "", subject) for ending in endings)
        )

    rows = database.execute("SELECT id, action, subject FROM audit WHERE subject != ''")
    return [
        id for id, action, subject in rows if action.startswith(_ERASABLE) and names_them(action, subject)
    ]


def _named(log: AuditLog, person: Person) -> str:
    """The log outlives transcripts, so it is given no name or number."""
    return " ".join(filter(None, (person.patient, _aliases(log, Person("", person.phone, person.name)))))


def _aliases(log: AuditLog, person: Person) -> str:
    return " ".join(log.alias(each) for each in (person.patient, person.phone, person.name) if each)


def _counts(dossier: Dossier) -> str:
    return ", ".join(f"{table}={count}" for table, count in dossier.counts.items() if count)


def _not_empty(dossier: Dossier) -> Dossier:
    if not any(dossier.counts.values()):
        raise Problem("Nothing is held for that person; check the id, the number or the name.")
    return dossier


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    details = {f"details.{name}": value for name, value in json.loads(row.get("details", "{}")).items()}
    return {name: value for name, value in row.items() if name not in _INTERNAL} | details


def _transcript(database: Database, call: str) -> Iterator[dict[str, Any]]:
    events: Rows = call_events(database, call) or []
    for event in events:
        speaker, field = {"Commit": ("caller", "text"), "Said": ("agent", "heard")}.get(
            event["event"], ("", "")
        )
        if words := event.get(field):
            yield {"call": call, "seconds": round(event["at"], 1), "speaker": speaker, "words": words}


def _wav(pcm: bytes) -> bytes:
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        file.writeframes(pcm)
    return content.getvalue()
