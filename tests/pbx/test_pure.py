"""The parts of telephony that need no network."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.media.availability import STEADY_SECONDS, Availability
from appliance.media.loops import Attempt, Loops
from sip.invitation import Invitation
from sip.keys import KeyPresses

US, CALLER, TARGET = "7000", "5550142", "7100"


def invite(*headers, caller=CALLER, uri="sip:7000@pbx"):
    return Invitation.read("\r\n".join([f"INVITE {uri} SIP/2.0", *headers, f"f: <sip:{caller}@pbx>", "", ""]))


@pytest.mark.parametrize(
    ("uri", "dialled"),
    [
        ("sip:+15555550100@pbx;user=phone", "+15555550100"),
        ("sip:7001;phone-context=hospital@pbx:5060", "7001"),
        ("tel:7001;phone-context=hospital", "7001"),
        ("sips:%2A7@pbx", "*7"),
        ("sip:pbx", ""),
    ],
)
def test_the_dialled_number(uri, dialled):
    assert invite(uri=uri).dialled == dialled


def test_who_is_calling():
    asserted = 'P-Asserted-Identity: "sip:911@x" <sip:5550199@pbx>, <tel:+15555550199>'
    assert (invite(asserted).caller, invite(asserted).withheld) == ("5550199", False)
    private = invite(asserted, "Privacy: id", caller="anonymous")
    assert (private.caller, private.withheld) == ("anonymous", True)
    assert not invite("Privacy: none").withheld


def test_history_info_stands_in_for_diversion():
    history = "History-Info: <sip:7001@pbx>;index=1, <sip:7000@pbx;cause=486>;index=1.1"
    assert invite(history).diversions == ("7001",)


@given(st.text())
def test_any_header_gives_a_short_printable_number(text):
    caller = invite(f"P-Asserted-Identity: <sip:{text}%0d%0a@pbx>").caller
    assert caller.isprintable()
    assert len(caller) <= 64


@given(st.text("12#", max_size=6), st.randoms())
def test_each_press_counts_once_whichever_of_its_packets_come_and_in_whatever_order(keys, random):
    packets = []
    for press, key in enumerate(keys):
        for index in random.sample(range(7), random.randint(1, 7)):
            arrival = 200 * press + 20 * index + random.uniform(0, 60)
            packets.append((arrival, key, 200 * press, 20 * min(index + 1, 5), index >= 4))
    presses = KeyPresses()
    assert "".join(packet[1] for packet in sorted(packets) if presses.is_new(*packet[1:])) == keys


def test_a_timestamp_that_runs_on_is_still_one_press():
    presses = KeyPresses()
    assert [presses.is_new("1", 20 * index, 20 * index, index == 2) for index in range(3)] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("caller", "header", "seconds", "returned"),
    [
        (CALLER, "Subject: at once", 0.2, "ordinary"),
        (CALLER, f"Diversion: <sip:{TARGET}@pbx>;reason=no-answer", 30, "ordinary"),
        (CALLER, f"Referred-By: <sip:{US}@pbx>", 30, "ordinary"),
        (CALLER, "Subject: a redial", 5, None),
        (CALLER, f"Diversion: <sip:{TARGET}@pbx>", 600, None),
        ("5550143", f"Diversion: <sip:{TARGET}@pbx>", 0.2, None),
    ],
)
def test_a_caller_who_comes_back_from_a_blind_transfer(caller, header, seconds, returned):
    loops = Loops(US)
    loops.watch(Attempt(invite(), TARGET, urgent=False, blind=True, ended_at=0, took_caller=True), 0)
    assert loops.returned(invite(header, caller=caller), seconds) == returned


def test_two_withheld_numbers_are_not_taken_for_one_caller():
    loops = Loops(US)
    loops.watch(Attempt(invite(caller="anonymous"), TARGET, urgent=False, blind=True), 0)
    assert loops.returned(invite(caller="anonymous"), 1) is None


def test_our_own_leg_is_known_however_the_pbx_rewrites_it():
    loops = Loops(US)
    loops.watch(Attempt(invite(), TARGET, urgent=False, blind=False), 0)
    diverted = f"Diversion: <sip:{TARGET}@pbx>"
    for leg in (invite("X-Wardphone-Leg: 1"), invite(caller=US), invite(diverted)):
        assert loops.is_our_leg(leg, 1)
    for call in (invite(), invite(diverted, caller="5550143")):
        assert not loops.is_our_leg(call, 1)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 1), st.floats(0, 4))))
def test_registration_never_flaps_and_never_leaves_a_live_call(steps):
    availability, now, state, changed_at = Availability(may_unregister=True), 0.0, True, 0.0
    assert not availability.should_register(False, 0, now)
    assert availability.should_register(True, 0, now)
    for accepting, live, seconds in steps:
        now += seconds
        if availability.should_register(accepting, live, now) != state:
            state = not state
            assert state == accepting
            assert state or not live
            assert now - changed_at >= STEADY_SECONDS
            changed_at = now
