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


def add_task(database: Database, kind: str, details: Mapping[str, str], now: str) -> None:
    database.execute(
        "INSERT INTO tasks (created, kind, details) VALUES (?, ?, ?)", (now, kind, json.dumps(details))
    )


def open_tasks(database: Database) -> list[Task]:
    rows = database.execute("SELECT * FROM tasks WHERE done IS NULL ORDER BY id")
    return [Task(row["id"], row["created"], row["kind"], json.loads(row["details"])) for row in rows]


def finish_task(database: Database, id: int, now: str) -> bool:
    return bool(
        database.execute("UPDATE tasks SET done = ? WHERE id = ? AND done IS NULL", (now, id)).rowcount
    )
