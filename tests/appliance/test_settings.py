import pytest

from appliance.errors import Problem
from appliance.records.database import open_database
from appliance.site.settings import load_settings

PBX = '[pbx]\nhost = "pbx.example"\nextension = 7000\npassword = "hunter2"\n'


def load(tmp_path, content, **options):
    (tmp_path / "wardphone.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(state_dir=tmp_path, **options)


def test_options_win_over_the_environment_and_that_over_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("WARDPHONE_PBX__PASSWORD", "0123")
    monkeypatch.setenv("WARDPHONE_SIP__PORT", "5070")
    settings = load(tmp_path, PBX + "[sip]\nport = 1\nmax_calls = 3", sip={"port": 5080})
    assert (settings.sip.port, settings.sip.max_calls, settings.pbx.extension) == (5080, 3, "7000")
    assert settings.pbx.password.get_secret_value() == "0123"
    assert "0123" not in repr(settings.pbx)


def test_a_file_saved_by_notepad_with_relative_paths(tmp_path):
    settings = load(tmp_path, ('\ufeffsite = "ours"\n' + PBX).replace("\n", "\r\n"))
    assert settings.site == tmp_path / "ours"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[turns]\nmin_dealy = 1", "turns.min_dealy is not a setting; did you mean min_delay?"),
        ("[trns]\nmin_delay = 1", "did you mean turns?"),
        ("min_delay = 1", "did you mean turns.min_delay?"),
        ("[turns]\nmin_delay = 300", "turns.min_delay: Input should be less than or equal to 10"),
        ("[turns]\nmin_delay = 3\nmax_delay = 1", "min_delay is above max_delay"),
        ('[sip]\ncodecs = ["opus"]', "'PCMU', 'PCMA' or 'G722'"),
        (PBX.replace('host = "pbx.example"', ""), "pbx.host is missing"),
        (PBX.replace("pbx.example", "pbx.example:5060"), "the port goes in pbx.port"),
        (PBX.replace('"hunter2"', "hunter2"), "line 4"),
        (PBX + 'backup = "sip:second.example"', 'as in "pbx.example:5060"'),
        (PBX + '[trunk]\npeers = ["pbx.example"]', "both [pbx] and [trunk]"),
        ('[trunk]\npeers = ["pbx.example:70000"]', "trunk.peers: give a name"),
        ('[trunk]\npeers = ["pbx.example"]\n[sip]\ntransport = "TLS"', "needs our own certificate"),
        ('[sip]\nca_file = "ca.pem"', 'only with transport = "tls"'),
        ("[sip]\nrefuse_with = 302", "redirect_to"),
        ("[sip]\nrefuse_with = 404", "503, 486 or 302"),
        ("[sip]\nrtp_ports = [10000, 10010]", "span 48"),
        (PBX.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_mistake_is_one_line_with_its_cure(tmp_path, content, message):
    with pytest.raises(Problem) as error:
        load(tmp_path, content)
    (line,) = str(error.value).splitlines()
    assert message in line
    assert "wardphone.toml" in line
    assert "hunter2" not in line


@pytest.mark.parametrize("variable", ["WARDPHONE_SIP__PROT", "WARDPHONE_SIP_PORT", "WARDPHONE_SIP__PORT"])
def test_a_mistyped_variable_is_named(tmp_path, monkeypatch, variable):
    monkeypatch.setenv(variable, "many")
    with pytest.raises(Problem, match=f"^{variable}"):
        load(tmp_path, "")


def test_the_database_is_unreadable_without_its_key_and_a_lost_key_is_not_replaced(settings):
    database = open_database(settings)
    database.execute("CREATE TABLE names AS SELECT 'Maria Garcia' AS name")
    database.close()
    assert all(b"Garcia" not in file.read_bytes() for file in settings.state_dir.iterdir())
    assert settings.key_file.stat().st_mode & 0o077 == 0
    settings.key_file.write_text("ab" * 32)
    with pytest.raises(Problem, match="is not its key"):
        open_database(settings)
    settings.key_file.unlink()
    with pytest.raises(Problem, match="is missing; restore it"):
        open_database(settings)


def test_a_database_from_a_newer_release_is_left_alone(settings):
    open_database(settings).execute("PRAGMA user_version = 999")
    with pytest.raises(Problem, match="newer Wardphone"):
        open_database(settings)
