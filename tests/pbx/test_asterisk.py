"""The main job, on a real PBX, with the real models and no way out to any network."""

import re
import shutil
import subprocess
import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from appliance.lab.caller import Caller
from appliance.lab.demonstration import bookings, converse
from appliance.lab.running import running
from appliance.lab.scenarios import scripts
from appliance.lab.signalling import CallRefused
from models.audio import Audio, to_pcm
from tests.pbx import long_trials
from tests.pbx.asterisk import ADDRESS, EXTENSION, PASSWORD, asterisk, eventually

pytestmark = pytest.mark.slow
BOOKING = scripts("en")["booking"]
PASS_HOLD_ON = f"[{EXTENSION}](+type=endpoint)\nmoh_passthrough=yes\n[holder](phone)\n"
OPERATOR = """
exten => 7100,1,Verbose(0,Operator answered)
 same => n,Answer()
 same => n,Wait(1)
 same => n,SendDTMF(1)
 same => n,Wait(30)
"""


def settings_for(password=PASSWORD):
    return f'[pbx]\nhost = "127.0.0.1"\nextension = {EXTENSION}\npassword = "{password}"\nretry = 1\n'


@pytest.fixture(scope="module")
def pbx(pbx_root, require):
    require(all(map(shutil.which, ("strace", "baresip"))), "strace or baresip is missing")
    with asterisk(pbx_root, PASS_HOLD_ON, OPERATOR) as pbx:
        yield pbx


@pytest.fixture(scope="module")
def beside():
    """For trials that are mostly waiting."""
    with ThreadPoolExecutor(8) as pool:
        yield pool


@pytest.fixture(scope="module", autouse=True)
def trials(beside, pbx_root, installed):
    return {trial: beside.submit(trial, pbx_root, installed) for trial in long_trials.TRIALS}


class TestRegistered:
    @pytest.fixture(scope="class")
    @staticmethod
    def trace(tmp_path_factory):
        return tmp_path_factory.mktemp("trace") / "calls"

    @pytest.fixture(scope="class")
    @staticmethod
    def appliance(pbx, installed, trace, tmp_path_factory):
        """It starts before the PBX does, as after a power cut."""
        pbx.stop()
        strace = [
            "strace",
            "-Df",
            "--seccomp-bpf",
            "-s0",
            "-etrace=connect,sendto,sendmsg,sendmmsg",
            f"-o{trace}",
        ]
        with running(
            tmp_path_factory.mktemp("box"), installed, settings_for(), strace, wait=False
        ) as appliance:
            assert eventually(lambda: "unreachable" in appliance.log.read_text(), 60)
            assert appliance.get("/healthz").status_code == 503
            pbx.start()
            appliance.wait_until_ready()
            yield appliance
        assert not pbx.knows_us(), "a clean shutdown unregisters"
        assert appliance.process.returncode == 0
        assert "Traceback" not in appliance.log.read_text()

    def test_registers_once_the_pbx_is_there(self, pbx, appliance):
        assert pbx.knows_us()
        (complaint,) = [line for line in appliance.log.read_text().splitlines() if "unreachable" in line]
        assert "check pbx.host" in complaint

    @pytest.fixture(scope="class")
    @staticmethod
    def long_hold(beside, appliance):
        return beside.submit(hold_for_a_minute)

    @pytest.mark.usefixtures("long_hold")
    def test_two_callers_at_once_each_book_by_voice(self, appliance, say, tmp_path):
        """One is the lab's caller, who interrupts. The other is baresip, playing a recording over G.722."""
        before = bookings(appliance.settings)
        story = "This mole has changed and I want someone to look at it."
        other = [say(line) for line in (BOOKING[0].replace("Thursday", "Friday"), *BOOKING[1:])]
        lines = [story, *BOOKING[1:4], "A dermatologist, on Thursday morning.", *BOOKING[4:]]
        clips = [say(line) for line in lines]
        with ThreadPoolExecutor() as pool:
            baresip = pool.submit(call_from_baresip, tmp_path, other)
            with Caller(ADDRESS, EXTENSION, number="patient") as caller:
                converse(caller, clips)
            assert "Call established" in baresip.result()
        events = appliance.events("patient")
        assert any(event["event"] == "LlmAnswered" for event in events)
        assert next(event for event in events if event["event"] == "Said")["unheard"], "the greeting was cut"
        new = [booking for booking in bookings(appliance.settings) if booking not in before]
        found = {(b.patient_name, b.visit.department, f"{b.visit.start:%A %p}") for b in new}
        expected = {("Maria Garcia", "dermatology", f"{day} AM") for day in ("Thursday", "Friday")}
        assert (len(new), found) == (2, expected), (events, appliance.events("baresip"))

    def test_a_minute_on_hold_is_not_silence_from_the_caller(self, appliance, long_hold):
        long_hold.result()
        events = appliance.events("holder")
        held, back = [event for event in events if event["event"] == "HoldChanged"]
        assert (held["held"], back["held"]) == (True, False)
        assert back["at"] - held["at"] < 0.1
        assert [event["unheard"] for event in events if event["event"] == "Said"] == [""]

    def test_a_key_reaches_staff_through_the_pbx(self, pbx, appliance):
        with Caller(ADDRESS, EXTENSION, number="patient") as caller:
            caller.wait(1)
            caller.press("0")
            assert caller.wait_until(lambda: "Operator answered" in pbx.log.read_text(), 20)
            assert eventually(lambda: f"PJSIP/{EXTENSION}-" not in pbx.ask("core show channels")), "we left"
            caller.wait(0.2)
            assert not caller.over

    def test_sip_from_another_address_gets_no_answer(self, appliance):
        with pytest.raises(CallRefused) as refusal:
            Caller(appliance.address, EXTENSION, source="127.0.0.2", within=1.5)
        assert refusal.value.code == 0

    def test_nothing_was_sent_anywhere_but_to_the_pbx(self, appliance, trace):
        targets = set(re.findall(r'sin6?_port=htons\((\d+)\).*?"([^"]+)"', trace.read_text()))
        assert (str(ADDRESS[1]), ADDRESS[0]) in targets
        assert {host for _, host in targets} == {ADDRESS[0]}
        assert {int(port) for port, _ in targets} <= {ADDRESS[1], *range(10000, 10402)}  # SIP and its RTP

    def test_no_patient_detail_is_readable_on_disk(self, appliance):
        for file in (appliance.log, *appliance.settings.state_dir.iterdir()):
            assert not re.search(b"Garcia|1965|mole", file.read_bytes()), file


@pytest.mark.parametrize("trial", long_trials.TRIALS)
def test_a_long_trial(trials, trial):
    trials[trial].result()


def test_a_wrong_password_is_one_line(pbx, installed, tmp_path):
    with running(tmp_path, installed, settings_for("wrong"), wait=False) as appliance:
        assert eventually(appliance.log.read_text, 90)
    (line,) = appliance.log.read_text().splitlines()
    assert "refused the password" in line
    assert "pbx.password" in line
    assert "wrong" not in line


def hold_for_a_minute():
    """In the middle of the greeting, whose end is heard afterwards."""
    with Caller(ADDRESS, EXTENSION, number="holder") as caller:
        assert caller.wait_for_reply()
        caller.offer("sendonly")
        caller.muted = True
        caller.wait(60)
        caller.offer("sendrecv")
        caller.muted = False
        assert caller.listen(1.5)
        assert not caller.over


def call_from_baresip(folder, clips):
    """It cannot listen, so it leaves more time after each line than the agent's reply takes."""
    waits = (2, 5, 4, 5, 11, 14, 4)
    silence = [np.zeros(8000 * seconds, np.float32) for seconds in waits]
    parts = [part for clip, wait in zip(clips, silence[1:], strict=True) for part in (clip.samples, wait)]
    samples = np.concatenate([silence[0], *parts])
    with wave.open(str(folder / "call.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(to_pcm(Audio(samples, 8000).at_rate(16000).samples))
    modules = "".join(f"module {name}.so\n" for name in ("g722", "aufile", "aubridge", "account", "menu"))
    (folder / "config").write_text(
        f"sip_listen 127.0.0.1:5070\nnet_interface 127.0.0.1\nmodule_path /usr/lib/baresip/modules\n{modules}"
        f"audio_source aufile,{folder}/call.wav\naudio_player aubridge,ear\naudio_alert aubridge,ring\n"
    )
    (folder / "accounts").write_text("<sip:baresip@127.0.0.1>;regint=0\n")
    seconds = len(samples) // 8000
    command = ["baresip", "-f", folder, "-e", f"/dial sip:{EXTENSION}@127.0.0.1", "-t", str(seconds)]
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    ).stdout
