"""How long a call waits to write while records are purged, erased or backed up, and the safeguards' speed.

.venv/bin/python benchmarks/records.py [CALLS]
"""

import os
import random
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event, Thread

from appliance import events as e
from appliance.records import erasure, retention
from appliance.records.audit import Actor, AuditLog, Search, distinct
from appliance.records.backup import back_up
from appliance.records.calls import FinishedCall, save_call
from appliance.records.database import FILE_NAME, Database, open_database
from appliance.records.dossier import Person
from appliance.records.tasks import add_task
from appliance.site.settings import Settings, load_settings

ACTOR = Actor("benchmark", "")
OVERDUE, RECORDED = 400, 10  # calls
THREE_MINUTES = 180 * 8000 * 4  # bytes


def fill(database: Database, log: AuditLog, calls: int) -> None:
    chance, now = random.Random(0), datetime.now(UTC)
    words = ["".join(chance.choices("aeioubdklmnprst", k=6)) for _ in range(3000)]
    database.execute("PRAGMA synchronous = OFF")
    for number in range(calls):
        days = 31 - number / calls if number < OVERDUE else 29 * (1 - number / calls)
        patient, phone = f"P{number % 5000}", f"202555{number % 5000:04}"
        events = [
            e.Commit(1.0, 1, "speech", " ".join(chance.choices(words, k=20)), "silence", 1),
            e.Said(2.0, 1, " ".join(chance.choices(words[:300], k=40)), ""),
            e.Identified(3.0, patient),
        ]
        audio = os.urandom(THREE_MINUTES) if number < RECORDED or patient == "P4000" else b""
        save_call(
            database, FinishedCall(uuid.uuid4().hex, now - timedelta(days), "main", phone, events, b"", audio)
        )
        if number % 10 == 0:
            add_task(database, "callback", {"callback_number": phone}, now.isoformat(), patient)
    database.execute("BEGIN")  # `record` would sync the head file for each entry
    head = (0, "")
    for number in range(calls):
        head = log._append(database, head, Actor(f"user{number % 20}", ""), "call.read", uuid.uuid4().hex)
    database.execute("COMMIT")
    log.start_from(database)
    database.execute("PRAGMA synchronous = FULL")


def measure(settings: Settings, name: str, job: Callable[[], object]) -> None:
    done, waits = Event(), []

    def write_like_a_call() -> None:
        database = open_database(settings)
        while not done.wait(0.02) or not waits:
            started = time.perf_counter()
            add_task(database, "callback", {}, "2100")
            waits.append(time.perf_counter() - started)

    (writer := Thread(target=write_like_a_call)).start()
    started = time.perf_counter()
    job()
    took = time.perf_counter() - started
    done.set()
    writer.join()
    print(f"{name:32} {1000 * took:8.0f} ms   longest of {len(waits):4} writes: {1000 * max(waits):4.0f} ms")


def main(calls: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings = load_settings(state_dir=folder / "state", demo=True, key_file=folder / "key")
        database, log = open_database(settings), AuditLog(settings)
        fill(database, log, calls)
        print(f"{calls:,} calls, {(settings.state_dir / FILE_NAME).stat().st_size // 10**6} MB")
        request = (database, log, ACTOR, Person("P4000", "2025554000"), "US")
        jobs = {
            "nothing else": lambda: time.sleep(1),
            "a page of the audit log": lambda: (
                log.search(database, Search(), 51),
                distinct(database, "who"),
            ),
            "search it by subject": lambda: log.search(database, Search(subject="absent"), 51),
            "verify it": lambda: log.verify(database),
            "find a patient": lambda: erasure.look_up(*request),
            "erase a recorded patient": lambda: erasure.erase(*request),
            f"purge {OVERDUE} calls, {RECORDED} recorded": lambda: retention.purge(
                database, settings, datetime.now(UTC), Event().wait
            ),
            "back up": lambda: back_up(settings, folder, ACTOR),
        }
        for title, job in jobs.items():
            measure(settings, title, job)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
