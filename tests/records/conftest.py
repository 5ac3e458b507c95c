"""A database with a little of everything, about the demo's fictional patients."""

import uuid
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from appliance import events as e
from appliance.dialogue.facts import Patient
from appliance.records import writes
from appliance.records.audit import Actor, AuditLog
from appliance.records.calls import FinishedCall, save_call
from appliance.records.database import FILE_NAME, open_database
from appliance.records.tasks import add_task, finish_task
from appliance.tools.diary import Diary

PAGE, RESERVED, SALT = 4096, 80, 16  # SQLCipher's layout
WAL_HEADER, FRAME_HEADER = 32, 24


class Hospital:
    actor = Actor("tester", "here")

    def __init__(self, settings):
        self.settings, self.now = settings, datetime.now(UTC)
        self.database = open_database(settings)
        self.database.execute("PRAGMA synchronous = OFF")
        self.log = AuditLog(settings)

    def ago(self, days):
        return (self.now - timedelta(days)).isoformat(timespec="seconds")

    def patient(self, id, name, phone):
        Diary(self.database, ZoneInfo("UTC")).save_patients([Patient(id, name, date(1965, 9, 15), phone)])

    def call(self, words, caller="", patient="", days=0, audio=b""):
        events = [e.Commit(1.0, 1, "speech", words, "silence", 1), e.Said(2.0, 1, "Thank you.", "")]
        events += [e.Identified(3.0, each) for each in patient.split()]
        call = FinishedCall(uuid.uuid4().hex, self.now - timedelta(days), "main", caller, events, b"", audio)
        save_call(self.database, call)
        return call.id

    def task(self, patient="", days=0, done=None, write=None, **details):
        id = add_task(self.database, "callback", details, self.ago(days), patient, write)
        if done is not None:
            finish_task(self.database, id, self.ago(done))
        return id

    def write(self, patient="", days=0, outcome="booked", call="", **details):
        created = (self.now - timedelta(days)).timestamp()
        write = writes.Write(uuid.uuid4().hex, call, created, "book", patient, details, details)
        writes.record(self.database, write, "core")
        if outcome:
            writes.conclude(self.database, write.key, outcome)
            writes.mark_told(self.database, write.key, outcome)
        return write.key

    def check(self, patient, caller="", days=0):
        row = (self.ago(days), patient, caller)
        self.database.execute("INSERT INTO identity_checks VALUES (NULL, ?, ?, 1, ?, NULL, NULL)", row)

    def appointment(self, patient, days=0):
        id, start = uuid.uuid4().hex, self.ago(days)
        self.database.execute("INSERT INTO slots VALUES (?1, 'skin', '', ?2, ?2, '')", (id, start))
        query = "INSERT INTO appointments VALUES (?1, ?2, ?1, 'skin', '', ?3, ?3, 'booked', ?3, '', '', NULL)"
        self.database.execute(query, (id, patient, start))
        return id

    def column(self, query):
        return [row[0] for row in self.database.execute(f"SELECT {query}")]

    def on_disk(self):
        """Every page of the database and its log, free or not, as someone with the key could read them."""
        path = self.settings.state_dir / FILE_NAME
        main, wal = path.read_bytes(), path.with_name(f"{FILE_NAME}-wal").read_bytes()
        pages = [main[at : at + PAGE] for at in range(0, len(main), PAGE)]
        pages += [
            wal[at : at + PAGE] for at in range(WAL_HEADER + FRAME_HEADER, len(wal), FRAME_HEADER + PAGE)
        ]
        key = algorithms.AES(bytes.fromhex(self.settings.key_file.read_text()))
        return b"".join(
            Cipher(key, modes.CBC(page[-RESERVED:][:SALT])).decryptor().update(page[:-RESERVED])
            for page in pages
        ).lower()


@pytest.fixture
def hospital(settings):
    hospital = Hospital(settings)
    yield hospital
    hospital.database.close()
