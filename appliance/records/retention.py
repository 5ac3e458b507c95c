"""Deletes what has outlived its time, in small batches, and between calls where it can."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from threading import Event

from appliance.errors import Problem
from appliance.records.audit import APPLIANCE, AuditLog
from appliance.records.calls import moment_of, purge_transcripts
from appliance.records.database import Database, DatabaseError, empty_wal, open_database
from appliance.records.health import read_health
from appliance.records.recordings import purge_recordings
from appliance.site.sections.admin import Records
from appliance.site.settings import Settings

PURGED = "retention.purge"
# In seconds.
EVERY = 600
REST = 0.15  # longer than a waiting writer sleeps between its tries
LONGEST_WAIT = 60  # for calls to end
# In rows.
TRANSCRIPTS, ROWS = 20, 200

_SETTLED = "writes.outcome IS NOT NULL AND NOT writes.awaited"
_TASK_OF_WRITE = "(tasks.id = writes.task OR tasks.write = writes.key)"

log = logging.getLogger(__name__)


def keep_purging(settings: Settings, stopping: Event) -> None:
    while not stopping.is_set():
        try:
            with closing(open_database(settings)) as database:
                purge(database, settings, datetime.now(UTC), stopping.wait)
        except (DatabaseError, OSError, Problem) as error:
            log.error("Old records were not purged (%s); check the disk.", error)
        stopping.wait(EVERY)


def purge(
    database: Database, settings: Settings, now: datetime, rest: Callable[[float], bool]
) -> Counter[str]:
    """`rest` waits between batches, and returns true to stop. Returns how many of each kind went."""
    purged: Counter[str] = Counter()
    batches = _batches(database, settings.records, now)
    while _wait_for_quiet(database, rest) and (batch := next(batches, None)):
        purged[batch[0]] += batch[1]
        database.execute("PRAGMA wal_checkpoint(PASSIVE)")  # or the work would fall to a call's next write
    if purged:
        counts = ", ".join(f"{kind}: {count}" for kind, count in purged.items())
        AuditLog(settings).record(database, APPLIANCE, PURGED, counts)
    empty_wal(database)
    return purged


def _wait_for_quiet(database: Database, rest: Callable[[float], bool]) -> bool:
    """False when told to stop. A line that is never quiet still gets a batch now and then."""
    for _ in range(round(LONGEST_WAIT / REST)):
        if rest(REST):
            return False
        if not read_health(database)[1].calls:
            break
    return True


def _batches(database: Database, keep: Records, now: datetime) -> Iterator[tuple[str, int]]:
    def ago(days: int) -> datetime:
        return now.astimezone(UTC) - timedelta(days)

    def rows(table: str, condition: str, *limits: datetime | float) -> Callable[[], int]:
        values = [
            each.isoformat(timespec="seconds") if isinstance(each, datetime) else each for each in limits
        ]
        return partial(_delete_some, database, table, condition, values)

    # What hangs from a row goes before it, or one batch would take it all along.
    transcripts = min(keep.transcript_days, keep.call_days)
    recordings = min(keep.recording_days, transcripts)
    tasks, appointments = ago(keep.task_days), ago(keep.appointment_days)
    task_is_kept = f"SELECT 1 FROM tasks WHERE {_TASK_OF_WRITE} AND (done IS NULL OR done >= ?2)"
    ledger = f"created < ?1 AND {_SETTLED} AND NOT EXISTS ({task_is_kept})"
    unclaimed = "NOT EXISTS (SELECT 1 FROM writes WHERE key = tasks.write)"
    unclaimed += " AND id NOT IN (SELECT task FROM writes WHERE task IS NOT NULL)"
    jobs: dict[str, Callable[[], int]] = {
        "recordings": partial(purge_recordings, database, ago(recordings), 1),
        "transcripts": partial(purge_transcripts, database, ago(transcripts), TRANSCRIPTS),
        "calls": rows("calls", "moment < ?1", moment_of(ago(keep.call_days))),
        "writes": rows("writes", ledger, tasks.timestamp(), tasks),
        "tasks": rows("tasks", f"done < ?1 AND {unclaimed}", tasks),
        "identity checks": rows("identity_checks", "checked < ?1", ago(keep.identity_check_days)),
        "appointments": rows("appointments", "start < ?1", appointments),
        "slots": rows("slots", "start < ?1", appointments),
    }
    for kind, job in jobs.items():
        while count := job():
            yield kind, count


def _delete_some(database: Database, table: str, condition: str, values: Sequence[object]) -> int:
    """The search takes no lock. The condition is asked again, as a task may have been reopened since."""
    found = database.execute(f"SELECT rowid FROM {table} WHERE {condition} LIMIT {ROWS}", values).fetchall()
    if not found:
        return 0
    query = f"DELETE FROM {table} WHERE {condition} AND rowid IN (SELECT value FROM json_each(?))"
    return int(database.execute(query, (*values, json.dumps([row[0] for row in found]))).rowcount)
