"""Finished calls, each with its stream of events."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from appliance.events import Acted, Event
from appliance.records.database import Database


@dataclass(frozen=True, repr=False)
class FinishedCall:
    id: str
    started: datetime
    dialled: str
    caller: str
    events: Sequence[Event]
    frames: bytes | bytearray = b""  # as `Trace` keeps them
    audio: bytes | bytearray = b""


def save_call(database: Database, call: FinishedCall) -> None:
    events = call.events
    stream = [{"event": type(event).__name__, **asdict(event)} for event in events]
    outcome = ", ".join(event.action for event in events if isinstance(event, Acted)) or "left"
    seconds = max((event.at for event in events), default=0.0)
    encoded = json.dumps(stream, default=lambda policy: policy.model_dump())
    row = (call.id, call.started.isoformat(), call.dialled, call.caller, round(seconds, 2), outcome, encoded)
    database.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def recent_calls(database: Database, limit: int = 100) -> list[dict[str, Any]]:
    query = "SELECT id, started, dialled, caller, seconds, outcome FROM calls ORDER BY started DESC LIMIT ?"
    return [dict(row) for row in database.execute(query, (limit,))]


def call_events(database: Database, call: str) -> list[dict[str, Any]] | None:
    row = database.execute("SELECT events FROM calls WHERE id = ?", (call,)).fetchone()
    return json.loads(row["events"]) if row else None
