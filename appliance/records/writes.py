"""The ledger's rows. Each change files, in the same transaction, whatever staff must now hear of."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from appliance.dialogue.facts import FILED, UNKNOWN
from appliance.records.database import Database, transaction
from appliance.records.tasks import add_task, revise_task

_OPEN = "(outcome IS NULL OR awaited)"


@dataclass(frozen=True, repr=False)
class Write:
    key: str
    call: str
    created: float
    tool: str
    patient: str
    payload: Mapping[str, Any]  # all that sending it again needs, as JSON
    details: Mapping[str, str]
    sent: Sequence[str] = ()


def record(database: Database, write: Write, owner: str) -> None:
    database.execute(
        "INSERT INTO writes (key, owner, call, created, tool, patient, payload, details) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(write.key, owner, write.call, write.created, write.tool, write.patient),
            *(json.dumps(write.payload), json.dumps(write.details)),
        ),
    )


def mark_sent(database: Database, key: str, steps: Iterable[str]) -> None:
    database.execute("UPDATE writes SET sent = ? WHERE key = ?", (json.dumps(sorted(steps)), key))


def conclude(database: Database, key: str, outcome: str | None, note: str = "") -> None:
    """With no outcome it is in doubt, and still pursued."""
    with transaction(database):
        database.execute("UPDATE writes SET outcome = ? WHERE key = ? AND outcome IS NULL", (outcome, key))
        _brief_staff(database, key, note)


def mark_told(database: Database, key: str, outcome: str) -> None:
    with transaction(database):
        database.execute("UPDATE writes SET told = ?, awaited = 0 WHERE key = ?", (outcome, key))
        _brief_staff(database, key)


def mark_gone(database: Database, call: str) -> None:
    """The caller has left, so what they have not heard they never will."""
    _stop_awaiting(database, "call = ?", call)


def adopt(database: Database, owner: str | None, before: float) -> list[Write]:
    """Takes over from an owner that has died, and from any that is overdue. Returns what is unsettled."""
    whose = "(owner = ? OR created < ?)"
    _stop_awaiting(database, whose, owner, before)
    rows = database.execute(f"SELECT * FROM writes WHERE {_OPEN} AND {whose}", (owner, before))
    return [_write(row) for row in rows]


def _write(row: Any) -> Write:
    payload, details, sent = (json.loads(row[column]) for column in ("payload", "details", "sent"))
    return Write(row["key"], row["call"], row["created"], row["tool"], row["patient"], payload, details, sent)


def _stop_awaiting(database: Database, condition: str, *values: object) -> None:
    query = f"SELECT key FROM writes WHERE {_OPEN} AND awaited AND {condition}"
    for (key,) in database.execute(query, values).fetchall():
        with transaction(database):
            database.execute("UPDATE writes SET awaited = 0 WHERE key = ?", (key,))
            _brief_staff(database, key)


def _brief_staff(database: Database, key: str, note: str = "") -> None:
    row = database.execute("SELECT * FROM writes WHERE key = ?", (key,)).fetchone()
    if row is None:  # it was never recorded, or has been erased
        return
    outcome = row["outcome"] or UNKNOWN
    # A request that was filed is a task already.
    in_order = outcome != UNKNOWN and (row["awaited"] or row["told"] == outcome or outcome in FILED)
    if in_order and row["task"] is None:
        return
    details = {
        "change": row["tool"],
        "result": outcome if row["outcome"] else "unknown, still being checked",
        "caller_was_told": row["told"] or "nothing",
        **({"note": note} if note else {}),
        **json.loads(row["details"]),
        "key": key,
    }
    kind = "unknown_write" if outcome == UNKNOWN else "untold_write"
    if row["task"] is None:
        created = datetime.fromtimestamp(row["created"], UTC).isoformat(timespec="seconds")
        task = add_task(database, kind, details, created, row["patient"])
        database.execute("UPDATE writes SET task = ? WHERE key = ?", (task, key))
    else:
        revise_task(database, row["task"], kind, details)
