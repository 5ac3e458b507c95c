"""`wardphone serve --demo`, called directly over SIP."""

import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest

from appliance.lab.caller import Caller
from appliance.lab.running import free_port, running
from appliance.lab.signalling import CallRefused
from appliance.lab.speaker import Channel
from appliance.media.process import COLLECT_EVERY
from appliance.records.database import open_database
from appliance.records.sessions import add_token

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def appliance(installed, tmp_path_factory):
    with running(tmp_path_factory.mktemp("box"), installed) as appliance:
        yield appliance
    assert appliance.process.returncode == 0
    assert "Traceback" not in appliance.log.read_text()


def child(appliance, name):
    pid = appliance.process.pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return next(int(c) for c in children if Path(f"/proc/{c}/comm").read_text().strip() == f"wp-{name}")


def together(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return [future.result() for future in [pool.submit(call) for call in calls]]


def said(appliance, number, kind="Said", field="heard"):
    return [event[field] for event in appliance.events(number) if event["event"] == kind]


def test_each_codec_and_a_bad_line_carry_a_birth_date(appliance, say):
    clip = say("September fifteenth, nineteen sixty five.")
    channels = [Channel("PCMU"), Channel("PCMA"), Channel("G722"), Channel(echo=0.2, loss=0.03, jitter=0.03)]

    def call(index):
        with Caller(appliance.address, "appointments", channels[index], number=f"codec{index}") as caller:
            caller.wait(1.5 + 0.4 * index)
            caller.say(clip)
            caller.wait_for_reply()
            caller.listen()
        return said(appliance, f"codec{index}")[-1]

    assert all("name" in question for question in together(*(lambda i=i: call(i) for i in range(4))))


def test_the_greeting_is_sent_to_a_peer_that_sends_nothing(appliance):
    with Caller(appliance.address, "main") as caller:
        caller.muted = True
        assert caller.wait_until(lambda: caller.observer.audible_seconds(0, caller.now) > 1, 5)


def test_the_goodbye_is_heard_to_its_end_and_a_refused_transfer_keeps_the_caller(appliance, say):
    goodbye = say("That's all, goodbye.")

    def leave():
        with Caller(appliance.address, "main", number="leaver") as caller:
            caller.wait(1)
            ((_, end),) = caller.say(goodbye)
            caller.wait(15)
            assert caller.over
            assert end < caller.observer.last_sound < caller.now - 0.3

    def ask_for_staff():
        with Caller(appliance.address, "main", number="refused") as caller:
            caller.wait(1)
            caller.press("0")
            assert caller.wait_until(lambda: "INVITE" in caller.dialog.asked, 15)
            assert caller.listen()
            assert not caller.over

    together(leave, ask_for_staff)
    assert said(appliance, "leaver", field="unheard")[-1] == ""
    assert said(appliance, "refused", "ToolEnded", "outcome") == ["unreached"]


def test_audio_goes_only_where_the_call_said(appliance):
    with Caller(appliance.address, "visiting") as caller, socket.socket(type=socket.SOCK_DGRAM) as stranger:
        stranger.setblocking(False)
        caller.muted = True
        for _ in range(30):
            stranger.sendto(caller._stream.audio_packet(np.zeros(160, np.float32)), caller.peer)
            caller.wait(0.02)
        with pytest.raises(BlockingIOError):
            stranger.recv(2048)
        assert caller.observer.packets[-1][0] > caller.now - 0.2


def test_eight_calls_are_taken_and_a_ninth_or_an_unknown_name_is_refused(appliance):
    def refusal(name):
        with pytest.raises(CallRefused) as refused:
            Caller(appliance.address, name)
        return refused.value.code

    assert refusal("nobody") == 404
    with ExitStack() as calls:
        callers = [calls.enter_context(Caller(appliance.address, "main")) for _ in range(8)]
        assert refusal("main") == 503
        assert all(together(*(caller.wait_for_reply for caller in callers)))


def test_a_live_call_outlasts_reused_ids_and_garbage_collection(appliance):
    with Caller(appliance.address, "visiting") as survivor, ThreadPoolExecutor() as pool:
        talking = pool.submit(survivor.wait, COLLECT_EVERY + 1)
        while not talking.done():  # far more calls than pjsua has ids
            with Caller(appliance.address, "main"):
                time.sleep(0.02)
        survivor.wait(0.5)
        assert not survivor.over
        assert survivor.observer.packets[-1][0] > survivor.now - 0.2


def test_health_is_open_and_the_api_needs_a_token(appliance):
    assert appliance.get("/healthz").json() == {"ready": True, "problem": None}
    for path in ("/api/calls", "/api/settings"):
        assert appliance.get(path).status_code == 401
        assert appliance.get(path, {"Authorization": "Bearer guess"}).status_code == 401
    with closing(open_database(appliance.settings)) as database:
        allowed = {"Authorization": f"Bearer {add_token(database, 'test', 'admin')}"}
    with Caller(appliance.address, "main", number="listed") as caller:
        caller.wait(0.2)
    events = appliance.events("listed")
    call = appliance.get("/api/calls", allowed).json()[0]
    assert appliance.get(f"/api/calls/{call['id']}", allowed).json() == events
    assert appliance.get("/api/settings", allowed).json()["turns"]["max_delay"] == 3


@pytest.mark.parametrize("process", ["core", "inference"])
def test_when_a_process_dies_the_caller_goes_to_staff_and_it_comes_back(appliance, say, process):
    clip = say("I need an appointment.")
    with Caller(appliance.address, "main") as caller:
        caller.wait(0.5)
        os.kill(child(appliance, process), signal.SIGKILL)
        ((_, end),) = caller.say(clip)
        caller.wait(20)
        assert caller.observer.audible_seconds(end, caller.now) > 1.5
        assert caller.dialog.transferred_to
        assert caller.over
    appliance.wait_until_ready()
    with Caller(appliance.address, "main") as caller:
        assert caller.wait_for_reply()


def test_sigterm_waits_for_a_live_call_and_a_second_one_hangs_up_and_keeps_its_record(appliance):
    """Last, since it ends the module's appliance."""
    children = [child(appliance, name) for name in ("media", "core", "inference", "admin")]
    with Caller(appliance.address, "visiting", number="last") as caller:
        caller.wait(1)
        appliance.process.terminate()
        assert caller.wait_until(lambda: "Stopping" in appliance.get("/healthz").text, 10)
        with pytest.raises(CallRefused, match="503"):
            Caller(appliance.address, "main")
        caller.wait(0.5)
        assert not caller.over
        appliance.process.terminate()
        caller.wait(5)
        assert caller.over
    assert appliance.process.wait(20) == 0
    assert said(appliance, "last")[0].startswith("Visitors")
    assert not any(Path(f"/proc/{pid}").exists() for pid in children)


@pytest.mark.parametrize(
    "fault", ["sip port", "admin port", "no cache", "damaged model", "setting", "authority", "no pbx"]
)
def test_a_fault_at_start_is_one_line(installed, tmp_path, fault):
    with socket.socket(type=socket.SOCK_DGRAM) as udp, socket.create_server(("127.0.0.1", 0)) as tcp:
        udp.bind(("127.0.0.1", 0))
        (tmp_path / "model.gguf").write_text("rubbish")
        variables, cure = {
            "sip port": (
                {"SIP__PORT": udp.getsockname()[1]},
                "is in use; free it, or choose another with --sip-port",
            ),
            "admin port": ({"ADMIN__PORT": tcp.getsockname()[1]}, "--admin-port"),
            "no cache": ({"CACHE_DIR": tmp_path}, "run `wardphone setup`"),
            "damaged model": ({"MODELS__LLM": tmp_path}, "model.gguf"),
            "setting": ({"TURNS__PRESET": "slow"}, "'balanced', 'quick' or 'patient'"),
            "authority": ({"SIP__TRANSPORT": "tls", "SIP__CA_FILE": tmp_path / "model.gguf"}, "sip.ca_file"),
            "no pbx": ({}, "add [pbx]"),
        }[fault]
        ports = {"SIP__PORT": free_port(socket.SOCK_DGRAM), "ADMIN__PORT": free_port(socket.SOCK_STREAM)}
        environment = os.environ | {
            f"WARDPHONE_{name}": str(value) for name, value in (ports | variables).items()
        }
        command = [sys.executable, "-m", "appliance", "serve", "--state-dir", tmp_path / "state"]
        command += [] if fault == "no pbx" else ["--demo"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert (done.returncode, cure in line) == (1, True), line
