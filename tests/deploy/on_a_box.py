"""The life of one box, in order: install, a call, faults, an upgrade, and one that fails.

It is too slow for `make test`, so its name keeps it out; `make deploy-test` runs it, as root.
"""

import json
import re
import socket
import ssl
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pytest

from appliance.bundle.archive import seal
from appliance.bundle.machine import Machine, this_machine
from appliance.lab.caller import Caller
from appliance.lab.demonstration import converse
from appliance.lab.scenarios import scripts
from appliance.site.settings import DEMO_SITE
from tests.deploy.box import (
    ADMIN,
    BOX,
    LOG_SERVER,
    NAME_SERVER,
    PBX,
    SCHEDULER,
    STRANGER,
    bare_root,
    booted,
    run,
)
from tests.deploy.controller import VAULT, Controller, next_release
from tests.pbx import asterisk as pbx_rig
from tests.pbx.asterisk import EXTENSION, asterisk, eventually, loopback_only

MIGRATION = "appliance/records/migrations/{}_test.sql"
REACH = """
import socket
with socket.socket() as link:
    link.settimeout(2)
    link.bind(({!r}, 0))
    print(link.connect_ex(({!r}, {})) == 0)
"""


@pytest.fixture(scope="module")
def folder():
    with TemporaryDirectory(prefix="box-") as folder:
        yield Path(folder)


@pytest.fixture(scope="module")
def bundle(installed, folder):
    return Path(run(sys.executable, "-m", "appliance", "bundle", folder / "dist").strip())


@pytest.fixture(scope="module")
def hospital(installed, bundle, folder):
    bare = bare_root(installed.cache_dir / "boxes", this_machine().debian)
    with loopback_only(), booted(bare, folder) as box, pytest.MonkeyPatch.context() as patch:
        patch.setitem(pbx_rig.FILES, "pjsip.conf", pbx_rig.FILES["pjsip.conf"].replace("127.0.0.1", PBX))
        with asterisk(installed.cache_dir / "asterisk") as pbx:
            yield box, pbx


@pytest.fixture(scope="module")
def box(hospital):
    return hospital[0]


@pytest.fixture(scope="module")
def pbx(hospital):
    return hospital[1]


@pytest.fixture(scope="module")
def ansible(folder, bundle, box):
    return Controller(folder, bundle, box)


@contextmanager
def panel(box, source=ADMIN):
    trust = ssl.create_default_context(cafile=box.root / "etc/wardphone/panel.crt")
    transport = httpx.HTTPTransport(verify=trust, local_address=source)
    with httpx.Client(base_url=f"https://{BOX}:8443", transport=transport, timeout=30) as client:
        yield client


def dial():
    return Caller((PBX, 5060), EXTENSION, number="patient", source=PBX)


def booking_for(day, say):
    first, *rest = scripts("en")["booking"]
    return [say(line) for line in (first.replace("Thursday", day), *rest)]


def booked_days(box):
    return sorted(re.findall(r"(?m)^(\w+) .*Maria Garcia", box.run("wardphone diary")))


def release(box):
    return Path(box.run("readlink /opt/wardphone/current")).name


def journal(box, *matches):
    lines = box.run(f"journalctl --sync; journalctl -o json SYSLOG_IDENTIFIER=wardphone {' '.join(matches)}")
    return [json.loads(line) for line in lines.splitlines()]


def upgrade_during_a_booking(box, ansible, clips, **variables):
    with ansible.playing(**variables), ExitStack() as call:
        with ansible.paused_before_the_switch():
            caller = call.enter_context(dial())
        converse(caller, clips[:-1])
        assert caller.wait_until(lambda: box.show("ActiveState") == "deactivating", 10)
        caller.say(clips[-1])  # the yes that books
        assert caller.wait_for_reply()
        caller.listen(1)
        assert "Stopping" in box.show("StatusText")


def test_the_box_is_bare_and_has_no_way_out(box):
    assert box.attempt("command -v python3 nft").stdout == ""
    assert len(box.run("cat /proc/net/route").splitlines()) == 2, "a heading, and its own network"


def test_a_bundle_for_another_machine_is_refused(ansible):
    (contents := ansible.folder / "other/wardphone").mkdir(parents=True)
    other = seal(contents, "0.1.0", Machine("buzz", "m68k", ["avx1024"]), [], ansible.folder)
    failure = ansible.play(wardphone_bundle=str(other)).failure
    assert "The bundle is for Debian buzz on m68k" in failure
    assert "may use avx1024, which the box's processor lacks" in failure


def test_a_damaged_bundle_is_refused(box, ansible):
    assert "does not have the SHA-256" in ansible.play(wardphone_bundle_sha256="0" * 64).failure
    assert not (box.root / "opt/wardphone").exists()


def test_the_first_run_installs(box, pbx, ansible):
    assert ansible.play().changed
    assert pbx.knows_us()
    assert (box.show("ActiveState"), box.show("StatusText")) == ("active", "Taking calls. Live calls: 0.")
    with panel(box) as client:
        assert client.get("/healthz").json()["ready"]
        assert client.get("/api/calls").status_code == 401
    assert box.run("wardphone user list") == "admin  admin"
    assert float(re.search(r": (\d\.\d) ", box.run("systemd-analyze security wardphone | tail -n1"))[1]) <= 2
    assert box.run("systemctl --failed --no-legend") == ""


def test_a_second_run_changes_nothing_and_keeps_what_admins_changed(box, ansible):
    notice = "It costs $5, ${HOME} or 100%d."
    box.run(f"wardphone closure on --notice '{notice}'; echo '# tuned' >>/var/lib/wardphone/site/site.yaml")
    started = box.show("InvocationID")
    assert ansible.play().changed == 0
    assert box.show("InvocationID") == started
    assert box.run("tail -n1 /var/lib/wardphone/site/site.yaml") == "# tuned"
    assert box.run("wardphone closure").endswith(notice)
    box.run("wardphone closure off")


def test_secrets_are_only_where_root_can_read_them(box):
    patterns = " ".join(f"-e '{secret}'" for secret in VAULT.values())
    places = (
        "/etc /var/lib/wardphone /var/log /tmp /root /usr/local /opt/wardphone/wanted /proc/[0-9]*/environ"
    )
    box.write("/srv/look", f"grep -rlsF {patterns} {places}")
    holding = box.attempt("sh /srv/look").stdout.split()
    box.run("rm /srv/look")
    assert {str(Path(file).parent) for file in holding} == {
        "/etc/wardphone/secrets",
        "/opt/wardphone/wanted/secrets",
    }
    assert set(box.run(f"stat -c %U:%a {' '.join(holding)}").split()) == {"root:600"}
    assert re.search(r"core file size +0 +0", box.run(f"cat /proc/{box.pid('core')}/limits"))


def test_the_unit_denies_a_loopback_address_that_is_not_listed(box):
    assert box.python(REACH.format("127.0.0.1", "127.0.0.1", 8443)) == "True"
    assert box.python(REACH.format("127.0.0.2", "127.0.0.1", 8443)) == "False"
    assert box.python(REACH.format("127.0.0.2", "127.0.0.1", 22)) == "True", "so it was not the firewall"


def test_the_firewall_lets_out_only_what_is_named(box):
    hosts = (PBX, ADMIN, SCHEDULER, LOG_SERVER, NAME_SERVER, STRANGER)
    with ExitStack() as servers:
        for port in (53, 123, 8001):
            servers.enter_context(socket.create_server(("", port)))
        tried = [(host, port) for host in hosts for port in (53, 123, 8001)]
        reached = {place for place in tried if box.python(REACH.format(BOX, *place)) == "True"}
    named = {(SCHEDULER, 8001), (LOG_SERVER, 8001), (NAME_SERVER, 53), (NAME_SERVER, 123)}
    assert reached == named | {place for place in tried if place[0] == PBX}
    for port in (22, 8443):
        with pytest.raises(TimeoutError):
            socket.create_connection((BOX, port), 1, (STRANGER, 0))


def test_a_caller_books_by_voice_and_a_reload_keeps_the_call(box, say):
    days = [date.today() + timedelta(n) for n in range(21)]
    sessions = "".join(f"dermatology,patel,{day},08:00,12:00,15\n" for day in days if day.weekday() < 5)
    box.write("/srv/schedules.csv", f"department,clinician,date,start,end,minutes\n{sessions}")
    box.write("/srv/patients.csv", (DEMO_SITE / "patients.csv").read_text())
    box.run("cd /srv && wardphone import patients patients.csv && wardphone import schedules schedules.csv")
    clips, media = booking_for("Thursday", say), box.pid("media")
    with dial() as caller:
        box.run("echo sip.max_calls = 3 >>/etc/wardphone/wardphone.toml; systemctl reload wardphone")
        print(*converse(caller, clips), sep="\n")
    assert booked_days(box) == ["Thu"]
    assert box.pid("media") == media
    assert box.show("StatusText").endswith("A restart is needed for sip.max_calls.")
    assert [entry["PRIORITY"] for entry in journal(box, "WARDPHONE_EVENT=reload")] == ["4"]
    assert not re.search("Garcia|1965|Traceback", box.run("journalctl"))


def test_media_is_registered_again_within_five_seconds_of_dying(box):
    def registrations():
        return [e for e in journal(box, "WARDPHONE_PROCESS=media") if e["MESSAGE"].startswith("Registered")]

    def killed():
        before, at = len(registrations()), box.run(f"date +%s%6N; kill -KILL {box.pid('media')}")
        time.sleep(5)
        assert eventually(lambda: len(registrations()) > before, 60)
        return (int(registrations()[-1]["__REALTIME_TIMESTAMP"]) - int(at)) / 1e6

    seconds = [killed() for _ in range(5)]
    print("Seconds from killing media to being registered:", seconds)
    assert max(seconds) < 5


def test_the_watchdog_goes_unfed_while_core_is_stalled(box):
    box.run(f"kill -STOP {box.pid('core')}")
    fed = box.run(
        "sleep 1.5; for _ in 1 2; do systemctl show -P WatchdogTimestampMonotonic wardphone; sleep 1; done"
    )
    assert len(set(fed.split())) == 1
    assert eventually(lambda: box.show("WatchdogTimestampMonotonic") != fed.split()[0], 60)
    assert [entry["WARDPHONE_CHILD"] for entry in journal(box, "WARDPHONE_EVENT=stalled")] == ["core"]


def test_the_nightly_backup_runs_and_drops_old_ones(box):
    box.run("touch -d '20 days ago' /var/backups/wardphone/wardphone-old.backup")
    box.run("systemctl is-active wardphone-backup.timer && systemctl start wardphone-backup")
    assert re.fullmatch(r"wardphone-[\d-]+\.backup", box.run("ls /var/backups/wardphone"))


def test_mistakes_are_refused_before_any_call_is_disturbed(box, ansible):
    started, settings = box.show("InvocationID"), ansible.variables["wardphone_settings"]
    assert (
        "did you mean max_calls"
        in ansible.play(wardphone_settings=settings | {"sip": {"max_cals": 2}}).failure
    )
    assert "would be locked out" in ansible.play(wardphone_admin_networks=[STRANGER]).failure
    assert box.show("InvocationID") == started


def test_an_upgrade_waits_for_a_live_call(box, pbx, ansible, bundle, folder, say):
    newer = next_release(bundle, folder / "good", "0.2.0", {MIGRATION.format(9001): "CREATE TABLE good (x)"})
    ansible.variables["wardphone_bundle"] = str(newer)
    upgrade_during_a_booking(box, ansible, booking_for("Friday", say))
    assert ansible.changed
    assert release(box).startswith("0.2.0")
    assert booked_days(box) == ["Fri", "Thu"]
    assert pbx.knows_us()
    assert box.run("tail -n1 /var/lib/wardphone/site/site.yaml") == "# tuned"


def test_a_failed_upgrade_rolls_back_and_keeps_the_last_booking(box, pbx, ansible, folder, say):
    """Its schema is one that the release before cannot open. All but its panel works."""
    files = {
        MIGRATION.format(9002): "CREATE TABLE bad (x)",
        "appliance/admin/process.py": "raise SystemError",
    }
    broken = next_release(ansible.variables["wardphone_bundle"], folder / "bad", "0.3.0", files)
    before, settings = release(box), box.run("cat /etc/wardphone/wardphone.toml")
    changed = ansible.variables["wardphone_settings"] | {"sip": {"max_calls": 2}}
    variables = {"wardphone_bundle": str(broken), "wardphone_settings": changed, "wardphone_ready_within": 60}
    upgrade_during_a_booking(box, ansible, booking_for("Tuesday", say), **variables)
    assert f"Rolled back: {before} is in service again" in ansible.failure
    assert (release(box), box.run("cat /etc/wardphone/wardphone.toml")) == (before, settings)
    assert booked_days(box) == ["Fri", "Thu", "Tue"]
    said = journal(box)
    assert {entry["WARDPHONE_PROCESS"] for entry in said if "/0.3.0-" in entry["CODE_FILE"]} == {"serve"}
    assert pbx.knows_us()
    with panel(box) as client:
        assert client.get("/healthz").is_success


def test_the_site_is_replaced_when_asked(box, ansible):
    assert ansible.play(wardphone_replace_site=True).changed
    assert box.run("tail -qn1 /var/lib/wardphone/site.old/site.yaml") == "# tuned"
    assert box.run("tail -qn1 /var/lib/wardphone/site/site.yaml") != "# tuned"


def test_it_comes_back_after_a_reboot(box, pbx):
    box.power_off()
    assert not pbx.knows_us()
    box.power_on()
    assert eventually(lambda: box.show("ActiveState") == "active", 240)
    assert pbx.knows_us()
    assert "policy drop" in box.run("nft list chain inet wardphone output")
    assert box.run("systemctl --failed --no-legend") == ""
