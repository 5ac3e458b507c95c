"""The audit log shows tampering."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from appliance.records.audit import HEAD_FILE, AuditLog, Search
from appliance.records.database import open_database


@pytest.fixture
def logged(hospital):
    for number in range(1, 7):
        hospital.log.record(hospital.database, hospital.actor, "call.read", f"call {number}")
    return hospital


def faults(hospital, seal=""):
    return " ".join(hospital.log.verify(hospital.database, seal).faults)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        *(
            (f"UPDATE audit SET {column} = '[1]' WHERE id = 3", "Entry 3 has been altered")
            for column in ("at", "who", "source", "action", "subject", "salt", "blanked", "seal")
        ),
        ("UPDATE audit SET subject = NULL, salt = NULL WHERE id = 3", "Entry 3 has lost its subject"),
        ("DELETE FROM audit WHERE id = 3", "Entries 3 to 3 are missing"),
        ("DELETE FROM audit WHERE id < 3", "Entries 1 to 2 are missing"),
        ("DELETE FROM audit WHERE id > 4", "Entries 5 to 6 are missing"),
        ("DELETE FROM audit", "Entries 1 to 6 are missing"),
    ],
)
def test_tampering_shows_and_later_entries_do_not_hide_it(logged, change, fault):
    assert not faults(logged)
    logged.database.execute(change)
    assert fault in faults(logged)
    for _ in range(8):
        logged.log.record(logged.database, logged.actor, "login")
    assert fault in faults(logged)


@pytest.mark.parametrize("head", [None, "", '[4, "seal", "proof"]'])
def test_cutting_the_log_and_its_head_file_shows(logged, head):
    logged.database.execute("DELETE FROM audit WHERE id > 4")
    file = logged.settings.state_dir / HEAD_FILE
    file.unlink() if head is None else file.write_text(head)
    assert HEAD_FILE in faults(logged)
    logged.log.record(logged.database, logged.actor, "login")
    assert HEAD_FILE in faults(logged)


def test_a_kept_seal_shows_a_rewrite_by_someone_with_the_key(logged):
    seal = logged.log.verify(logged.database).seal
    logged.log.record(logged.database, logged.actor, "login")
    assert not faults(logged, seal)
    logged.database.execute("DELETE FROM audit WHERE id > 4")
    logged.log.start_from(logged.database)
    assert not faults(logged)
    assert "cut or rewritten" in faults(logged, seal)


def test_writers_on_several_connections_make_one_chain(hospital):
    def write(_):
        with closing(open_database(hospital.settings)) as database:
            for _ in range(10):
                AuditLog(hospital.settings).record(database, hospital.actor, "login")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    verdict = hospital.log.verify(hospital.database)
    assert (verdict.entries, verdict.faults) == (40, [])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters()), st.booleans())
def test_any_subject_is_kept_on_one_line_and_can_be_erased(hospital, subject, erase):
    log, database = hospital.log, hospital.database
    log.record(database, hospital.actor, "call.search", subject)
    (entry,) = log.search(database, Search(), 1)
    assert entry["subject"].isprintable()
    if erase:
        log.record(database, hospital.actor, "patient.erase", blank=[entry["id"]])
        assert log.search(database, Search(action="call.search"), 1)[0]["subject"] is None
    assert not faults(hospital)
