"""What a PBX may do to a call, done by the lab's caller to the media process, under a fake core."""

import itertools
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from appliance.events import HoldChanged, KeyPressed
from appliance.lab.caller import Caller
from appliance.lab.signalling import CallRefused, Dialog, describe_media, options
from appliance.lab.speaker import Channel
from appliance.media import messages as m
from appliance.supervisor import DRAIN
from tests.pbx.asterisk import eventually
from tests.pbx.fake_core import OPERATOR, media, tone

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("head_start")]
RTP_PORTS = (30000, 30099)
DEAD_MEDIA = 2
numbers = map(str, itertools.count(5550100))


@pytest.fixture(scope="module")
def core(installed):
    with media(installed, sip={"rtp_ports": RTP_PORTS, "dead_media": DEAD_MEDIA}) as core:
        yield core


@contextmanager
def call_to(core, *arguments, **options):
    number = next(numbers)
    with Caller(core.address, "main", *arguments, number=number, **options) as caller:
        yield caller, core.wait_for(m.Incoming, caller=number).call


def refusal(core):
    dialog = Dialog("127.0.0.1", core.address, "main", "refused")
    with dialog.socket:
        offer = describe_media(("127.0.0.1", 9), "PCMU")
        code, response = dialog.ask("INVITE", {"Content-Type": "application/sdp"}, offer)
        return code, response["Contact"]


def keys(core, call):
    return "".join(event.key for event in core.events(call, KeyPressed))


@pytest.mark.parametrize("channel", [Channel(), Channel(loss=0.1, jitter=0.06)], ids=["clean", "bad"])
def test_keys_without_marker_bits_all_arrive(core, channel):
    with call_to(core, channel) as (caller, call):
        caller.wait(0.2)
        caller.press("1122#", marked=False)
        caller.wait_until(lambda: len(keys(core, call)) >= 5, 5)
        assert keys(core, call) == "1122#"


def test_keys_by_info(core):
    with call_to(core) as (caller, call):
        for key in "11*#":
            body = f"Signal={key}\r\nDuration=160\r\n"
            assert caller.dialog.ask("INFO", {"Content-Type": "application/dtmf-relay"}, body)[0] == 200
        assert caller.wait_until(lambda: keys(core, call) == "11*#", 5)


@pytest.mark.parametrize(("method", "direction"), [("INVITE", "sendonly"), ("UPDATE", "inactive")])
def test_on_hold_the_clock_stands_still_and_music_is_not_the_caller(core, method, direction):
    with call_to(core) as (caller, call):
        caller.wait(0.3)
        caller.offer(direction, method)
        assert caller.wait_until(lambda: core.events(call, HoldChanged), 5)
        frames = list(core.frames[call])
        for frame in tone(440, 0.4).reshape(-1, 160):
            caller._pass(frame)
        caller.muted = True
        caller.wait(DEAD_MEDIA + 1 if method == "INVITE" else 0.2)
        assert core.frames[call] == frames
        caller.muted, resumed = False, caller.now
        caller.offer("sendrecv", method)
        assert caller.wait_until(lambda: caller.observer.audible_seconds(resumed, caller.now) > 0.2, 5)
        held, back = core.events(call, HoldChanged)
        assert (held.held, back.held, back.at - held.at) == (True, False, pytest.approx(0.02))
        assert core.frames[call][len(frames)].played - frames[-1].played <= 320
        assert max(frame.level for frame in core.frames[call]) < -40


def test_dead_media_frees_the_line(core):
    with call_to(core) as (caller, call):
        caller.wait(0.2)
        caller.muted, since = True, caller.now
        caller.wait(20)
        assert caller.over
        assert caller.now - since > DEAD_MEDIA - 0.1
        core.wait_for(m.Ended, call=call)


def test_the_asserted_caller_and_the_number_first_dialled_reach_core(core):
    headers = {
        "P-Asserted-Identity": '"Zoë" <tel:+15555550142>',
        "Diversion": "<sip:7002@pbx>;reason=no-answer, <sip:7001@pbx>;reason=unconditional",
    }
    with Caller(core.address, "main", headers=headers):
        assert core.wait_for(m.Incoming, caller="+15555550142").diverted_from == "7001"


def test_packets_are_marked_and_rtp_keeps_to_its_ports(core):
    def dscp(receiver):
        receiver.setsockopt(socket.IPPROTO_IP, socket.IP_RECVTOS, 1)
        receiver.settimeout(5)
        return next(data[0] >> 2 for _, kind, data in receiver.recvmsg(4096, 256)[1] if kind == socket.IP_TOS)

    with call_to(core) as (caller, _):
        assert RTP_PORTS[0] <= caller.peer[1] < RTP_PORTS[1]
        assert dscp(caller.rtp) == 46
        caller.dialog.hang_up()
        assert dscp(caller.dialog.socket) == 24


def test_session_timers_are_agreed_and_a_check_on_the_call_is_answered(core):
    with pytest.raises(CallRefused, match="422"):
        Caller(core.address, "main", headers={"Supported": "timer", "Session-Expires": "30"})
    timer = {"Supported": "timer", "Session-Expires": "600;refresher=uac"}
    with call_to(core, headers=timer) as (caller, _):
        code, response = caller.dialog.ask("UPDATE", timer)
        assert (code, response["Session-Expires"]) == (200, "600;refresher=uac")
        assert caller.dialog.ask("OPTIONS")[0] == 200


def test_we_dial_nowhere_at_a_callers_request_and_a_leg_with_no_pbx_fails_at_once(core):
    with call_to(core) as (caller, call):
        assert caller.dialog.ask("REFER", {"Refer-To": "<sip:5550199@127.0.0.1:9>"})[0] == 603
        core.send(m.Consult(call, "direct", "7100"))
        assert caller.wait_until(lambda: core.heard(m.LegEnded, call="direct"), 5)
        assert core.heard(m.LegEnded, call="direct") == [m.LegEnded("direct", False, 480)]
        assert not caller.over


@pytest.mark.parametrize(
    ("outcome", "code"), [("486 Busy Here", 486), ("404 Not Found", 404), ("200 OK", 200)]
)
def test_a_blind_transfer_ends_with_the_code_of_its_last_notify(core, outcome, code):
    with call_to(core) as (caller, call):
        caller.dialog.transfer_outcome = outcome
        core.send(m.Transfer(call, outcome, "7100"))
        caller.wait_until(lambda: core.heard(m.LegEnded, call=outcome), 5)
        assert core.wait_for(m.LegEnded, call=outcome) == m.LegEnded(outcome, code == 200, code)
        caller.wait(5 if code == 200 else 0.2)
        assert (caller.dialog.transferred_to, caller.over) == (["7100"], code == 200)


@pytest.mark.parametrize("sip", [{}, {"refuse_with": 486}, {"refuse_with": 302, "redirect_to": "7100"}])
def test_when_full_or_switched_off_calls_get_the_configured_code_and_options_gets_503(installed, sip):
    def is_refusing():
        assert eventually(lambda: options(core.address) == 503)
        code, contact = refusal(core)
        return code == sip.get("refuse_with", 503) and (code != 302 or "sip:7100@127.0.0.1" in contact)

    with media(installed, sip={"max_calls": 1, **sip}) as core:
        assert eventually(lambda: options(core.address) == 200)
        with call_to(core):
            assert is_refusing()
        assert eventually(lambda: options(core.address) == 200)
        core.accepting = False
        assert is_refusing()
        assert len(core.heard(m.Incoming)) == 1


def test_a_drain_refuses_new_calls_and_at_its_limit_sends_the_last_caller_to_staff(installed):
    with media(installed, sip={"drain": 1}) as core, call_to(core) as (caller, _):
        core.media.process.send_signal(DRAIN)
        since = caller.now
        assert caller.wait_until(lambda: "Stopping" in (core.fault or ""), 5)
        assert refusal(core)[0] == options(core.address) == 503
        caller.wait(20)
        assert (caller.dialog.transferred_to, caller.over) == ([OPERATOR], True)
        assert caller.now - since > 1
        assert core.media.process.wait(20) == 0


def test_a_port_may_be_dropped_in_the_middle_of_a_frame():
    churn = subprocess.run([sys.executable, "-m", "tests.pbx.port_churn"], capture_output=True, timeout=120)
    assert (churn.returncode, churn.stderr) == (0, b"")
