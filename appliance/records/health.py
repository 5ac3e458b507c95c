"""Whether calls can be taken, and which are live. Core writes it and admin reads it."""

import time
from datetime import datetime

from pydantic import BaseModel

from appliance.records.database import Database

REFRESH = 2.0  # seconds
STALE = 3 * REFRESH
STOPPED, NOT_RUNNING = "Stopped.", "Core is not running."


class LiveCall(BaseModel):
    id: str
    started: datetime
    dialled: str
    step: str


class Status(BaseModel):
    sip_fault: str | None = "SIP is starting."
    site_fault: str | None = None  # why the site's changed files are not in use
    calls: list[LiveCall] = []


def report_health(database: Database, problem: str | None, status: Status | None = None) -> None:
    row = (time.time(), problem, (status or Status()).model_dump_json())
    database.execute("INSERT OR REPLACE INTO health VALUES (1, ?, ?, ?)", row)


def read_health(database: Database) -> tuple[str | None, Status]:
    """Why calls cannot be taken, if they cannot."""
    row = database.execute("SELECT * FROM health WHERE checked > ?", (time.time() - STALE,)).fetchone()
    if not row:
        return NOT_RUNNING, Status(sip_fault=NOT_RUNNING)
    return row["problem"], Status.model_validate_json(row["status"])
