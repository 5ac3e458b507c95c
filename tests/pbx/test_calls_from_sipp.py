"""SIPp against the media process, under a fake core."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import pairwise

import pytest

from appliance.events import HoldChanged
from appliance.lab.caller import Caller
from appliance.media import messages as m
from tests.pbx import sipp
from tests.pbx.asterisk import eventually
from tests.pbx.fake_core import media
from tests.pbx.sipp import PROGRESS, TRYING, goodbye, pause, receive, refused, sdp, send

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("head_start")]
CAPACITY = 8


@pytest.fixture(scope="module")
def core(pbx_root, installed):
    with media(installed) as core:
        yield core


@pytest.fixture
def run(pbx_root, core):
    yield partial(sipp.run, pbx_root, core.address)
    assert eventually(lambda: len(core.heard(m.Incoming)) == len(core.heard(m.Ended))), "every line is freed"


def last_call(core):
    return core.heard(m.Incoming)[-1].call


def test_a_late_offer_and_a_later_one_without_sdp(run, core):
    offer = partial(receive, 200, "m=audio [0-9]+ RTP/AVP 0 8 9")
    first = [send("INVITE", 1), PROGRESS, offer(), send("ACK", 1, sdp()), pause(0.3)]
    again = [send("INVITE", 2), TRYING, receive(200, "m=audio"), send("ACK", 2, sdp()), pause(0.3)]
    run([*first, *again, goodbye(3)])
    assert core.frames[last_call(core)][-1].played
    assert not core.events(last_call(core), HoldChanged)


def test_ringing_is_sent_reliably_when_that_is_required(run):
    invite = send("INVITE", 1, sdp(), ["Require: 100rel"])
    prack = send("PRACK", 2, headers=["RAck: [$found] 1 INVITE"])
    ringing = [invite, TRYING, receive(180, "[0-9]+", "RSeq"), prack, receive(200)]
    cancel = [
        send("CANCEL", 1, same_branch=True),
        receive(200),
        receive(487),
        send("ACK", 1, same_branch=True),
    ]
    run([*ringing, *cancel], "ringing")


@pytest.mark.parametrize(
    "hold", [sdp("sendonly", 2), sdp("inactive", 2), sdp(version=2, address="0.0.0.0")], ids=range(3)
)
def test_hold_and_resume(run, core, hold):
    steps = []
    for sequence, offer in enumerate((sdp(), hold, sdp(version=3)), 1):
        steps += [send("INVITE", sequence, offer), PROGRESS, receive(200), send("ACK", sequence), pause(0.3)]
    run([*steps, goodbye(4)])
    assert [event.held for event in core.events(last_call(core), HoldChanged)] == [True, False]


def test_resuming_without_sdp_as_cucm_does(run, core):
    steps = []
    for sequence, offer in enumerate((sdp(), sdp("inactive", 2, "0.0.0.0")), 1):
        steps += [send("INVITE", sequence, offer), PROGRESS, receive(200), send("ACK", sequence), pause(0.2)]
    for sequence, direction in ((3, "sendonly"), (4, "sendrecv")):  # its music, and then the caller again
        steps += [send("INVITE", sequence), TRYING, receive(200, "a=sendrecv")]
        steps += [send("ACK", sequence, sdp(direction, sequence)), pause(0.2)]
    run([*steps, goodbye(5)])
    assert [event.held for event in core.events(last_call(core), HoldChanged)] == [True, False]


def test_cancel_while_ringing(run, core):
    cancel = [
        send("CANCEL", 1, same_branch=True),
        receive(200),
        receive(487),
        send("ACK", 1, same_branch=True),
    ]
    run([send("INVITE", 1, sdp()), TRYING, receive(180), *cancel], "ringing", calls=4)
    assert not core.frames[last_call(core)]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("This is not SDP.\n", 400),
        ("v=0\nm=audio\n", 400),
        (sdp().replace("[media_port]", "port"), 400),
        (sdp().replace("c=IN IP4 [media_ip]\n", ""), 400),
        (sdp().replace("AVP 0", "AVP 18").replace("0 PCMU", "18 G729"), 488),
        (sdp().replace("m=audio", "m=video"), 488),
    ],
    ids=["prose", "cut short", "bad port", "no address", "no codec of ours", "no audio"],
)
def test_sdp_that_is_malformed_or_of_no_use_is_refused(run, core, body, code):
    before = core.heard(m.Incoming)
    run(refused(code, body))
    assert core.heard(m.Incoming) == before
    run([send("INVITE", 1, sdp()), PROGRESS, receive(200), send("ACK", 1), goodbye(2)])


def test_a_bad_offer_in_a_call_leaves_the_call_as_it_was(run, core):
    answered = [send("INVITE", 1, sdp()), PROGRESS, receive(200), send("ACK", 1)]
    bad = [send("INVITE", 2, "v=0\nm=audio\n"), TRYING, receive(415), send("ACK", 2, same_branch=True)]
    run([*answered, *bad, pause(0.2), goodbye(3)])
    assert not core.events(last_call(core), HoldChanged)


def test_at_twice_the_capacity_the_extra_calls_are_refused_and_the_live_ones_unharmed(run, core):
    with ExitStack() as calls, ThreadPoolExecutor(CAPACITY + 1) as pool:
        callers = [calls.enter_context(Caller(core.address, "main")) for _ in range(CAPACITY)]
        live = [incoming.call for incoming in core.heard(m.Incoming)[-CAPACITY:]]
        assert eventually(lambda: all(core.frames[call] for call in live))
        extra = pool.submit(run, refused(503, sdp()), calls=CAPACITY)
        list(pool.map(lambda caller: (caller.wait_until(extra.done, 60), caller.wait(0.5)), callers))
        extra.result()
        assert last_call(core) == live[-1]
        for caller, call in zip(callers, live, strict=True):
            assert not caller.over
            assert caller.observer.audible_seconds(caller.now - 0.5, caller.now)
            played = [frame.played for frame in core.frames[call] if frame.played]
            assert {after - before for before, after in pairwise(played)} == {160}
