"""Work that a call leaves for staff."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from appliance.records.database import Database


@dataclass(frozen=True)
class Task:
    id: int
    created: str
    kind: str
    details: Mapping[str, str]


def add_task(
    database: Database,
    kind: str,
    details: Mapping[str, str],
    now: str,
    patient: str = "",
    write: str | None = None,
) -> int:
    """A write files one task, however often it is sent."""
    cursor = database.execute(
        "INSERT INTO tasks (created, kind, details, patient, write) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (write) DO NOTHING",
        (now, kind, json.dumps(details), patient, write),
    )
    return int(cursor.lastrowid)


def revise_task(database: Database, id: int, kind: str, details: Mapping[str, str]) -> None:
    """A new kind is news, so it opens the task again."""
    database.execute(
        "UPDATE tasks SET done = iif(kind = ?1, done, NULL), kind = ?1, details = json_patch(details, ?2) "
        "WHERE id = ?3",
        (kind, json.dumps(details), id),
    )


def open_tasks(database: Database) -> list[Task]:
    rows = database.execute("SELECT * FROM tasks WHERE done IS NULL ORDER BY id")
    return [Task(row["id"], row["created"], row["kind"], json.loads(row["details"])) for row in rows]


def finish_task(database: Database, id: int, now: str) -> bool:
    return bool(
        database.execute("UPDATE tasks SET done = ? WHERE id = ? AND done IS NULL", (now, id)).rowcount
    )
