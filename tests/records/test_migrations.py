"""The schema's versions, and the key."""

import json
from contextlib import closing

import pytest

from appliance.errors import Problem
from appliance.records import database as schema
from appliance.records.calls import Search, call_events, search_calls
from appliance.records.database import MIGRATIONS, DatabaseError, open_database
from appliance.records.dossier import Person, find_dossier
from appliance.records.health import read_health
from appliance.records.switches import closure_notice
from appliance.records.tasks import open_tasks

START, FINISH = "2027-01-07T14:00:00+00:00", "2027-01-07T14:20:00+00:00"
EVENTS = [
    {
        "event": "Commit",
        "at": 1.0,
        "reply": 1,
        "kind": "speech",
        "text": "My skin itches",
        "reason": "",
        "onset": 1,
    },
    {"event": "Acted", "at": 9.0, "action": "booked", "target": None},
]
VERSION_2 = {
    "calls": [(id, START, "main", "2025550142", 9.0, "booked", json.dumps(EVENTS)) for id in ("c1", "c2")],
    "health": [(1, 0.0, None)],
    "patients": [("P1", "김민수", "1965-09-15", "2025550142")],
    "slots": [("s1", "dermatology", "", START, FINISH)],
    "appointments": [("a1", "P1", "s1", "dermatology", "", START, FINISH, "booked", START, "")],
    "identity_checks": [(1, START, "P1", 1, "2025550142", None, None)],
    "tasks": [(1, START, "callback", '{"callback_number": "2025550142"}', None)],
    "closure": [(1, "We are closed by snow.")],
}


@pytest.fixture
def old(settings, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", MIGRATIONS[:2])
        with closing(open_database(settings)) as database:
            for table, rows in VERSION_2.items():
                database.executemany(f"INSERT INTO {table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)
    return settings


def test_migrations_are_numbered_without_a_gap():
    assert [int(path.name[:4]) for path in MIGRATIONS] == list(range(1, len(MIGRATIONS) + 1))


def test_version_two_keeps_all_its_rows(old):
    with closing(open_database(old)) as database:
        assert database.execute("PRAGMA user_version").fetchone()[0] == len(MIGRATIONS)
        assert database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        assert not database.execute("PRAGMA foreign_key_check").fetchall()
        assert call_events(database, "c1") == EVENTS
        assert {call["id"] for call in search_calls(database, Search(words="itch"))} == {"c1", "c2"}
        assert [task.details for task in open_tasks(database)] == [{"callback_number": "2025550142"}]
        assert closure_notice(database) == "We are closed by snow."
        assert read_health(database)[0] == "Core is not running."
        dossier = find_dossier(database, Person("P1"), "US")
        assert dossier.counts == dict.fromkeys(dossier.counts, 1) | {"calls": 2, "writes": 0}
        assert dossier.tables["patients"][0]["name"] == "김민수"


def test_a_migration_that_fails_leaves_the_old_version_whole(old, tmp_path, monkeypatch):
    (broken := tmp_path / "broken.sql").write_text("DELETE FROM patients;\nNONSENSE")
    monkeypatch.setattr(schema, "MIGRATIONS", [*MIGRATIONS, broken])
    with pytest.raises(DatabaseError):
        open_database(old)
    monkeypatch.setattr(schema, "MIGRATIONS", MIGRATIONS[:2])
    with closing(open_database(old)) as database:
        for table, rows in VERSION_2.items():
            assert [tuple(row) for row in database.execute(f"SELECT * FROM {table}")] == rows


def test_a_newer_database_is_refused(hospital):
    hospital.database.execute("PRAGMA user_version = 999")
    with pytest.raises(Problem, match="newer Wardphone"):
        open_database(hospital.settings)


@pytest.mark.parametrize(
    ("key", "cause"),
    [(None, "is missing"), ("", "not a database key"), ("abcd", "not a"), ("ab" * 32, "not its key")],
)
def test_a_wrong_key_is_named_and_never_replaced(old, key, cause):
    old.key_file.unlink() if key is None else old.key_file.write_text(key)
    with pytest.raises(Problem, match=cause):
        open_database(old)
    assert old.key_file.exists() == (key is not None)
