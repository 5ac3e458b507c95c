"""Work that a call leaves for staff."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from appliance.records.database import Database

# A change that may have gone wrong comes before a wish.
_OPEN = "done IS NULL AND ?1 IN ('', owner) ORDER BY kind != 'unknown_write', kind != 'untold_write', id"
_DONE = "done IS NOT NULL AND ?1 IN ('', owner) ORDER BY done DESC, id DESC"


@dataclass(frozen=True, repr=False)
class Task:
    id: int
    created: str
    kind: str
    details: Mapping[str, str]
    owner: str = ""
    note: str = ""
    done: str | None = None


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
    return [_task(row) for row in rows]


def list_tasks(database: Database, done: bool, owner: str = "", skip: int = 0, limit: int = -1) -> list[Task]:
    query = f"SELECT * FROM tasks WHERE {_DONE if done else _OPEN} LIMIT ?2 OFFSET ?3"
    return [_task(row) for row in database.execute(query, (owner, limit, skip))]


def count_open_tasks(database: Database) -> dict[str, int]:
    """By kind."""
    return dict(
        map(tuple, database.execute("SELECT kind, count(*) FROM tasks WHERE done IS NULL GROUP BY 1"))
    )


def find_task(database: Database, id: int) -> Task | None:
    row = database.execute("SELECT * FROM tasks WHERE id = ?", (id,)).fetchone()
    return _task(row) if row else None


def update_task(database: Database, id: int, owner: str, note: str, done: str | None) -> None:
    database.execute("UPDATE tasks SET owner = ?, note = ?, done = ? WHERE id = ?", (owner, note, done, id))


def finish_task(database: Database, id: int, now: str) -> bool:
    return bool(
        database.execute("UPDATE tasks SET done = ? WHERE id = ? AND done IS NULL", (now, id)).rowcount
    )


def _task(row: Any) -> Task:
    details = json.loads(row["details"])
    return Task(row["id"], row["created"], row["kind"], details, row["owner"], row["note"], row["done"])
