"""`wardphone doctor`, against a real Asterisk, a real FHIR server and the real models."""

import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import trustme
import typer
from typer.testing import CliRunner

from appliance.cli import doctor
from appliance.doctor import examination, headroom
from appliance.doctor.subject import Subject
from appliance.lab.caller import Caller
from appliance.lab.running import running
from appliance.lab.signalling import describe_media, parse, respond
from appliance.site.settings import load_settings
from tests.dialogue.phone import copy_demo, edit
from tests.fhir.clinic import demo_resources, fhir_site
from tests.fhir.medplum import medplum  # noqa: F401
from tests.pbx.asterisk import ADDRESS, EXTENSION, PASSWORD, asterisk, eventually

HOST = ADDRESS[0]
LOGIN = {"host": HOST, "extension": EXTENSION, "password": PASSWORD}
AUTHORITY = trustme.CA()
DOCTOR = "import typer; from appliance.cli import doctor; typer.run(doctor.run)"


def in_days(days):
    return datetime.now(UTC) + timedelta(days=days)


@pytest.fixture
def examine(tmp_path, monkeypatch):
    """Runs the named checks, and gives each finding as its level and text."""

    def run(*names, demo=True, **options):
        with monkeypatch.context() as patch:
            patch.setattr(examination, "CHECKS", {name: examination.CHECKS[name] for name in names})
            places = {"state_dir": tmp_path / "state", "key_file": tmp_path / "key"}
            settings = load_settings(demo=demo, **places | options)
            return [" ".join(finding) for _, finding in examination.examine(settings)]

    return run


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ({"not_after": in_days(200)}, "ok admin.tls_certificate"),
        ({"not_after": in_days(10)}, "warning .* expires on"),
        ({"not_after": in_days(-1)}, "fault .* expired on"),
        ({"not_before": in_days(5), "not_after": in_days(200)}, "fault .* check this machine's clock"),
    ],
)
def test_a_certificates_dates(examine, tmp_path, dates, expected):
    AUTHORITY.issue_cert(HOST, **dates).private_key_and_cert_chain_pem.write_to_path(
        both := tmp_path / "both.pem"
    )
    (finding,) = examine("certificates", admin={"tls_certificate": both, "tls_key": both})
    assert re.match(expected, finding)


def test_each_bad_certificate_file_is_named(examine, tmp_path):
    AUTHORITY.issue_cert(HOST).cert_chain_pems[0].write_to_path(tmp_path / "panel.pem")
    AUTHORITY.issue_cert(HOST).private_key_pem.write_to_path(tmp_path / "other.key")
    (tmp_path / "ca.der").write_bytes(b"\x30\x82\x01")
    sip, panel, fhir = examine(
        "certificates",
        sip={"transport": "tls", "ca_file": tmp_path / "absent.pem"},
        admin={"tls_certificate": tmp_path / "panel.pem", "tls_key": tmp_path / "other.key"},
        outbound={"ca_file": tmp_path / "ca.der"},
    )
    assert re.match("fault .*absent.pem: No such file.* sip.ca_file", sip)
    assert re.match("fault .*other.key is not the key of admin.tls_certificate", panel)
    assert re.match("fault outbound.ca_file .* is not a PEM certificate", fhir)


def test_a_fault_is_said_once_and_hides_no_other_and_nothing_is_created(examine, tmp_path):
    site = copy_demo(tmp_path)
    edit(site / "directory.csv", "7403", "none")
    found = examine("site", "models", "codecs", "scheduler", site=site, cache_dir=tmp_path / "empty")
    assert re.match("fault .*directory.csv:15: 'none' cannot be dialled", found[0])
    assert re.match("fault pjsua2 is not built", found[2])
    assert found[1] == found[3] == "warning Not checked, because of the fault under site."
    (models,) = examine("models", cache_dir=tmp_path / "empty")
    assert re.match("fault Missing or damaged .*stt.* `wardphone setup`", models)
    assert [path.name for path in tmp_path.iterdir()] == ["site"]


def test_an_appliance_with_no_pbx_or_no_slots_is_told_so(examine, tmp_path):
    idle, no_pbx, no_slots = examine("registration", "scheduler", demo=False, site=copy_demo(tmp_path))
    assert idle.startswith("warning The appliance is not running")
    assert no_pbx.startswith("fault No PBX is set")
    assert re.match("warning No slot is free .* `wardphone import schedules`", no_slots)


@pytest.mark.parametrize(
    ("timings", "levels", "words"),
    [
        ((0.2, 0.12, 0.002), ["ok", "ok"], "room for about 13 calls"),
        ((0.4, 0.15, 0.002), ["warning", "ok"], "lower it to 7"),
        ((0.9, 0.4, 0.03), ["fault", "warning"], "lower it to 3"),
        ((4.0, 1.0, 0.1), ["fault", "fault"], "use a faster machine"),
    ],
)
def test_timings_are_set_against_the_number_of_calls(timings, levels, words):
    findings = list(headroom.judge(headroom.Timings(*timings), max_calls=8))
    assert [finding.level for finding in findings] == levels
    assert words in findings[0].text


@pytest.mark.slow
def test_the_fhir_server_is_really_read(examine, medplum, tmp_path):  # noqa: F811
    site, resources = fhir_site(tmp_path), demo_resources(datetime.now())
    _, slots = examine("scheduler", site=site, **medplum(resources).settings())
    assert slots == "ok Free slots within 30 days: cardiology, dermatology, eye_clinic."
    (unmapped,) = examine("scheduler", site=site, **medplum([]).settings())
    assert re.match("fault .* no active Schedule for cardiology", unmapped)
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        url = f"http://{HOST}:{closed.getsockname()[1]}"
        (down,) = examine("scheduler", site=site, fhir={"url": url}, outbound={"hosts": [HOST]})
    assert re.match("fault .* took no connection", down)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("codec", "expected"), [("PCMA", "ok .* shares PCMA"), ("G722", "fault .* lists none of")]
)
def test_codecs_are_compared_with_a_fake_peer_that_lists_its_own(examine, codec, expected):
    with socket.socket(type=socket.SOCK_DGRAM) as fake, ThreadPoolExecutor() as pool:
        fake.bind((HOST, 0))
        fake.settimeout(20)

        def answer():
            packet, sender = fake.recvfrom(65535)
            fake.sendto(b"not SIP\r\n\r\n", sender)
            fake.sendto(respond(parse(packet)[1], "200 OK", body=describe_media((HOST, 0), codec)), sender)

        pool.submit(answer)
        trunk = {"peers": [f"{HOST}:{fake.getsockname()[1]}"]}
        (finding,) = examine("codecs", trunk=trunk, sip={"codecs": ["PCMU", "PCMA"]})
    assert re.match(expected, finding)


@pytest.mark.slow
class TestOnAsterisk:
    @pytest.fixture(scope="class")
    @staticmethod
    def pbx(pbx_root):
        with TemporaryDirectory(dir=pbx_root / "tmp") as folder:
            AUTHORITY.issue_cert(HOST, not_after=in_days(10)).private_key_and_cert_chain_pem.write_to_path(
                Path(folder, "pbx.pem")
            )
            inside = Path("/") / Path(folder, "pbx.pem").relative_to(pbx_root)
            pjsip = f"[tcp]\ntype=transport\nprotocol=tcp\nbind={HOST}:5060\n"
            pjsip += f"[tls]\ntype=transport\nprotocol=tls\nbind={HOST}:5061\nmethod=tlsv1_2\n"
            pjsip += f"cert_file={inside}\npriv_key_file={inside}\n"
            with asterisk(pbx_root, pjsip) as pbx:
                yield pbx

    @pytest.mark.parametrize(
        ("options", "expected"),
        [
            ({"pbx": LOGIN}, "ok .* accepts the password for 6001"),
            ({"pbx": LOGIN, "sip": {"transport": "tcp"}}, "ok .* accepts the password"),
            ({"pbx": LOGIN | {"host": "pbx.invalid", "proxy": HOST}}, "ok .* accepts the password"),
            ({"pbx": LOGIN | {"password": "wrong"}}, "fault .* refused the password"),
            ({"pbx": LOGIN | {"port": 5070}}, "fault .* gives no answer over UDP"),
            ({"pbx": LOGIN, "sip": {"transport": "tls"}}, "fault The certificate .* sip.ca_file"),
            ({"trunk": {"peers": [HOST], "number": "patient"}}, "ok .* answers"),
            ({"trunk": {"peers": [HOST]}}, "warning .* OPTIONS with 401"),
        ],
    )
    def test_the_pbx_is_asked_without_registering(self, pbx, examine, options, expected):
        _, finding = examine("registration", **options)
        assert re.match(expected, finding)
        assert not pbx.knows_us()

    def test_the_pbxs_own_certificate_is_watched(self, pbx, examine, tmp_path):
        AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
        sip = {"transport": "tls", "ca_file": tmp_path / "ca.pem"}
        _, password, certificate = examine("registration", pbx=LOGIN, sip=sip)
        assert password.startswith("ok")
        assert re.match("warning The certificate of .*:5061 expires on", certificate)

    def test_a_running_appliance_is_examined_and_keeps_its_registration(
        self, pbx, installed, examine, tmp_path
    ):
        toml = f'state_dir = "state"\nkey_file = "database.key"\n[pbx]\nhost = "{HOST}"\n'
        toml += f'extension = {EXTENSION}\npassword = "{PASSWORD}"\n'
        command = [sys.executable, "-c", DOCTOR, "--demo", "--config", tmp_path / "wardphone.toml"]
        with running(tmp_path, installed, toml) as appliance:
            contacts = pbx.ask("pjsip show contacts")
            done = subprocess.run(command, capture_output=True, text=True)
            assert (done.stderr, done.returncode) == ("", "\nfault " in done.stdout)
            assert "is running, registered and taking calls" in done.stdout
            assert re.search("Free slots .*dermatology", done.stdout)
            assert re.search(r"takes \d+ ms to recognise", done.stdout)
            # A loaded machine may rightly be found short of headroom.
            assert not re.search("^(fault|warning) +(?! |headroom)", done.stdout, re.MULTILINE)

            elsewhere = examine("registration", pbx=LOGIN, state_dir=tmp_path / "elsewhere")
            assert "something is already registered as 6001" in elsewhere[1]
            assert pbx.ask("pjsip show contacts") == contacts
            with Caller(ADDRESS, EXTENSION, number="patient"):
                assert eventually(lambda: Subject(appliance.settings).health()[1].calls)
                (busy,) = examine("headroom", key_file=appliance.settings.key_file)
            assert busy.startswith("warning Not measured, as that would slow the calls")


def test_a_fault_is_exit_status_1(tmp_path, monkeypatch):
    monkeypatch.setenv("WARDPHONE_CACHE_DIR", str(tmp_path / "empty"))
    (app := typer.Typer()).command()(doctor.run)
    result = CliRunner().invoke(app, ["--demo", "--state-dir", str(tmp_path / "state")])
    assert result.exit_code == 1
    assert re.search("^fault +models .*`wardphone setup`", result.stdout, re.MULTILINE)
    assert not (tmp_path / "state").exists()
