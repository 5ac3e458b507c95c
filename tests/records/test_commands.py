"""The commands for users, tokens, backups, patients and the audit log."""

import zipfile

import pytest
from typer.testing import CliRunner

from appliance.cli.main import app
from appliance.errors import Problem
from appliance.records import sessions, users

PASSWORD = "correct horse battery"


@pytest.fixture
def wardphone(hospital, monkeypatch):
    monkeypatch.setenv("WARDPHONE_STATE_DIR", str(hospital.settings.state_dir))
    monkeypatch.setenv("WARDPHONE_KEY_FILE", str(hospital.settings.key_file))

    def run(*arguments, typed=None):
        result = CliRunner().invoke(app, [*map(str, arguments), "--demo"], typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_the_first_admin_is_made_without_a_terminal_and_only_once(wardphone, hospital, tmp_path):
    (file := tmp_path / "password").write_text(f"\ufeff{PASSWORD}\r\n")
    assert "No users" in wardphone("user", "list")
    assert wardphone("user", "add", "Kim", "--password-file", file, "--if-missing").startswith(
        "Added kim as admin"
    )
    assert wardphone("user", "add", "kim", "--if-missing", typed="another long one").startswith("Unchanged")
    hashed = users.find_user(hospital.database, "kim")["password"]
    assert hashed.startswith("$argon2id$")
    assert users.password_matches(hashed, PASSWORD)
    wardphone("user", "add", "lee", typed=f"{PASSWORD}\n")
    assert wardphone("user", "list") == "kim  admin\nlee  operator\n"
    wardphone("user", "role", "lee", "admin")
    wardphone("user", "remove", "kim")
    assert hospital.column("action FROM audit ORDER BY id") == [
        "user.add",
        "user.add",
        "user.role",
        "user.remove",
    ]
    with pytest.raises(Problem, match="no admin"):
        wardphone("user", "remove", "lee")


@pytest.mark.parametrize(
    ("arguments", "password", "cause"),
    [
        (["kim"], "", "12 to 256"),
        (["kim"], "Password1234", "too easy"),
        (["kim"], "123456789012", "too easy"),
        (["<b>"], PASSWORD, "cannot be used"),
        (["kim", "--role", "boss"], PASSWORD, "no such role"),
        (["kim", "--password-file", "absent"], "", "No such file"),
    ],
)
def test_a_bad_user_is_refused_with_the_cause(wardphone, hospital, arguments, password, cause):
    with pytest.raises(Problem, match=cause):
        wardphone("user", "add", *arguments, typed=password)
    assert not users.has_users(hospital.database)


def test_tokens(wardphone, hospital, tmp_path):
    secret = wardphone("token", "add", "prometheus").strip()
    assert sessions.token_user(hospital.database, secret).role == "monitor"
    assert secret.lower().encode() not in hospital.on_disk()
    (file := tmp_path / "token").write_text("x" * 32)
    for word in ("Added", "Unchanged"):
        assert wardphone("token", "add", "ehr", "--role", "operator", "--secret-file", file).startswith(word)
    wardphone("token", "revoke", "prometheus")
    assert wardphone("token", "list") == "ehr  operator\n"
    file.write_text("")
    with pytest.raises(Problem, match="32 or more"):
        wardphone("token", "add", "empty", "--secret-file", file)


def test_every_command_that_shows_patients_is_audited(wardphone, hospital, tmp_path):
    (file := tmp_path / "patients.csv").write_text(
        "id,name,birth_date,phone\nP1,Ana Zubiri,1965-09-15,2025550142"
    )
    wardphone("import", "patients", file)
    hospital.task("P1", name="Ana Zubiri")
    wardphone("diary")
    assert "Zubiri" in wardphone("tasks")
    wardphone("patient", "export", "P1", "--out", tmp_path / "ana.zip")
    assert zipfile.ZipFile(tmp_path / "ana.zip").namelist() == ["tasks.csv", "patients.csv"]
    with pytest.raises(Problem, match="--yes"):
        wardphone("patient", "erase", "P1")
    wardphone("backup", tmp_path / "b")
    assert "Open staff tasks, which erasing removes: 1" in wardphone("patient", "erase", "P1", "--yes")
    assert not hospital.column("id FROM patients")
    listed = wardphone("audit", "list")
    actions = ("import", "diary.read", "tasks.read", "patient.export", "backup.made", "patient.erase")
    assert all(f",command line,{action}," in listed for action in actions)
    assert "The log is whole" in wardphone("audit", "verify")
    hospital.database.execute("DELETE FROM audit WHERE id = 2")
    with pytest.raises(Problem, match="missing"):
        wardphone("audit", "verify")
    wardphone("restore", tmp_path / "b", "--state-dir", tmp_path / "new")
    assert "Zubiri" in wardphone("tasks", "--state-dir", tmp_path / "new")
