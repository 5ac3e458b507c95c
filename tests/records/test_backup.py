"""Backup and restore."""

import fcntl
import shutil
from contextlib import closing
from threading import Event, Thread

import pytest

from appliance.errors import Problem
from appliance.records import sessions, users
from appliance.records.audit import AuditLog
from appliance.records.backup import back_up, restore
from appliance.records.database import FILE_NAME, open_database
from appliance.site.loading import load_site
from appliance.site.settings import DEMO_SITE, load_settings


@pytest.fixture
def backup(hospital, tmp_path):
    site = shutil.copytree(DEMO_SITE, hospital.settings.state_dir / "site")
    (site / "sounds").mkdir()
    (site / "sounds" / "lobby.txt").write_text("a sound")
    shutil.copy(hospital.settings.key_file, site / "database.key")
    hospital.call("Maria Garcia", "2025550142", audio=b"audio")
    users.add_user(hospital.database, "kim", "admin", "a hash")
    sessions.start_session(hospital.database, "kim")
    hospital.log.record(hospital.database, hospital.actor, "login")
    return back_up(hospital.settings, tmp_path, hospital.actor)


def elsewhere(hospital, tmp_path, **options):
    return load_settings(state_dir=tmp_path / "new", **{"key_file": hospital.settings.key_file} | options)


def test_a_new_machine_gets_the_records_and_the_site(hospital, backup, tmp_path):
    content = backup.read_bytes()
    key = hospital.settings.key_file.read_text().strip()
    assert not [
        secret for secret in (b"Garcia", b"SQLite", key.encode(), bytes.fromhex(key)) if secret in content
    ]
    assert backup.stat().st_mode & 0o077 == 0
    settings = elsewhere(hospital, tmp_path)
    assert restore(settings, backup, hospital.actor) is None
    assert load_site(settings.site_folder).directory == load_site(DEMO_SITE).directory
    assert (settings.site_folder / "sounds" / "lobby.txt").read_text() == "a sound"
    assert not (settings.site_folder / "database.key").exists()
    with closing(open_database(settings)) as database:
        found = "SELECT caller, pcm, name, (SELECT count(*) FROM sessions) FROM calls, recordings, users"
        assert tuple(database.execute(found).fetchone()) == ("2025550142", b"audio", "kim", 0)
        verdict = AuditLog(settings).verify(database)
        assert (verdict.entries, verdict.faults) == (2, [])


def test_a_backup_is_consistent_while_calls_are_being_saved(hospital, tmp_path):
    stopping, started = Event(), Event()

    def serve():
        while not stopping.is_set():
            hospital.call("hello", audio=bytes(20_000))
            started.set()

    (thread := Thread(target=serve)).start()
    started.wait()
    backup = back_up(hospital.settings, tmp_path / "live.backup", hospital.actor)
    stopping.set()
    thread.join()
    restore(settings := elsewhere(hospital, tmp_path), backup, hospital.actor)
    with closing(open_database(settings)) as database:
        tables = ("calls", "call_details", "call_words", "recordings")
        (count,) = {database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables}
        assert count > 0
        assert database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"


def test_what_is_there_is_replaced_only_when_asked_and_is_kept(hospital, backup):
    settings = hospital.settings
    hospital.call("after the backup")
    hospital.database.close()
    (settings.site_folder / "flows" / "later.yaml").write_text("a flow")
    with pytest.raises(Problem, match="--replace"):
        restore(settings, backup, hospital.actor)
    aside = restore(settings, backup, hospital.actor, replace=True)
    assert not (settings.site_folder / "flows" / "later.yaml").exists()
    assert (aside / "site" / "flows" / "later.yaml").exists()
    for folder, calls in ((settings.state_dir, 1), (aside, 2)):
        with closing(open_database(kept := settings.model_copy(update={"state_dir": folder}))) as database:
            assert database.execute("SELECT count(*) FROM calls").fetchone()[0] == calls
            assert AuditLog(kept).verify(database).faults == []


@pytest.mark.parametrize(
    "fault", ["flipped", "cut", "cut at a page", "empty", "key", "no key", "database", "serving"]
)
def test_a_restore_that_cannot_work_changes_nothing(hospital, backup, tmp_path, fault):
    settings, content = hospital.settings, backup.read_bytes()
    before = (settings.state_dir / FILE_NAME).stat().st_ino, sorted(settings.site_folder.rglob("*"))
    damage = {
        "flipped": content[:-500] + bytes([content[-500] ^ 1]) + content[-499:],
        "cut": content[:-100],
        "cut at a page": content[:-4096],
        "empty": b"",
        "database": (settings.state_dir / FILE_NAME).read_bytes(),
    }
    backup.write_bytes(damage.get(fault, content))
    (tmp_path / "key of another").write_text("ab" * 32)
    key = {"key": tmp_path / "key of another", "no key": tmp_path / "absent"}.get(fault, settings.key_file)
    causes = {
        "empty": "not a backup",
        "database": "not a backup",
        "key": "not its key",
        "no key": "is missing",
    }
    with (settings.state_dir / "serve.lock").open("w") as lock:
        if fault == "serving":
            fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(Problem, match=(causes | {"serving": "stop it"}).get(fault, "damaged")):
            restore(settings.model_copy(update={"key_file": key}), backup, hospital.actor, replace=True)
    assert ((settings.state_dir / FILE_NAME).stat().st_ino, sorted(settings.site_folder.rglob("*"))) == before
    assert not list(settings.state_dir.glob(".*"))


def test_a_backup_never_replaces_a_file(hospital, backup, tmp_path):
    for target, cause in ((backup, "exists already"), (tmp_path / "no" / "such", "does not exist")):
        with pytest.raises(Problem, match=cause):
            back_up(hospital.settings, target, hospital.actor)
