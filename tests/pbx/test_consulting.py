"""Media's side of a transfer, on a real Asterisk, under a fake core."""

import itertools
import time
from contextlib import contextmanager
from threading import Event, Thread

import pytest

from appliance.events import KeyPressed
from appliance.lab.caller import Caller
from appliance.lab.signalling import CallRefused, options
from appliance.media import messages as m
from tests.pbx.asterisk import ADDRESS, EXTENSION, PASSWORD, asterisk, eventually
from tests.pbx.fake_core import media

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("head_start")]
STAFF, BUSY, RINGS, UNKNOWN, LEAVES, KEYS, BACK_TO_US, ANSWERED_AND_BACK = map(str, range(2001, 2009))
STAFF_HZ = 440
NO_REFER = "6002"
NUMBERS = [str(number) for number in range(5550100, 5550140)]
PJSIP = f"""
[{EXTENSION}](+type=endpoint)
trust_id_inbound=yes

[{NO_REFER}](phone)
aors={NO_REFER}
allow_transfer=no

[{NO_REFER}]
type=aor
max_contacts=1
""" + "".join(f"[{number}](phone)\n" for number in NUMBERS)
DIALPLAN = f"""
exten => {NO_REFER},1,Dial(PJSIP/{NO_REFER},20)
exten => {STAFF},1,Verbose(0,Staff see ${{CALLERID(all)}})
 same => n,Dial(Local/phone@hospital/n)
exten => phone,1,Answer()
 same => n,PlayTones({STAFF_HZ})
 same => n,Wait(30)
exten => {BUSY},1,Busy()
exten => {RINGS},1,Ringing()
 same => n,Wait(30)
exten => {UNKNOWN},1,Hangup(1)
exten => {LEAVES},1,Answer()
 same => n,Wait(1)
 same => n,Hangup()
exten => {KEYS},1,Answer()
 same => n,Wait(0.5)
 same => n,SendDTMF(1)
 same => n,Wait(30)
exten => {BACK_TO_US},1,Dial(PJSIP/{EXTENSION},20)
 same => n,Hangup()
exten => {ANSWERED_AND_BACK},1,Answer()
 same => n,Dial(PJSIP/{EXTENSION},20)
 same => n,Hangup()
"""
numbers, legs = iter(NUMBERS), (f"leg{index}" for index in itertools.count())


@pytest.fixture(scope="module")
def pbx(pbx_root):
    with asterisk(pbx_root, PJSIP, DIALPLAN) as pbx:
        yield pbx


def registered(installed, extension, **sip):
    return media(installed, pbx={"host": "127.0.0.1", "extension": extension, "password": PASSWORD}, sip=sip)


@pytest.fixture(scope="module")
def core(pbx, installed):
    with registered(installed, EXTENSION) as core:
        yield core
    ended = [message.call for message in core.told if isinstance(message, m.LegEnded | m.Ended)]
    assert len(ended) == len(set(ended)), "nothing ends twice"


@pytest.fixture(autouse=True)
def no_call_is_left(pbx):
    yield
    assert eventually(lambda: "\n0 active channels" in pbx.ask("core show channels"))


@contextmanager
def on_the_line(core, extension=EXTENSION, number=None):
    """A caller who listens in the background, and media's id for the call."""
    number, done, before = number or next(numbers), Event(), len(core.heard(m.Incoming))
    with Caller(ADDRESS, extension, number=number) as caller:
        listening = Thread(target=caller.wait_until, args=(done.is_set, 60))
        listening.start()
        try:
            caller.number = number
            yield caller, core.heard(m.Incoming)[before].call
        finally:
            done.set()
            listening.join()


def consult(core, call, number):
    core.send(m.Consult(call, leg := next(legs), number))
    return leg


def is_audible(caller):
    return caller.observer.audible_seconds(caller.now - 0.5, caller.now) > 0.3


def end_the_greeting(core, caller, call):
    assert eventually(lambda: caller.observer.sounds)
    core.send(m.Forget(call, 1))
    assert eventually(lambda: caller.now - caller.observer.last_sound > 0.3)


def test_staff_are_consulted_in_private_and_then_given_the_caller(pbx, core):
    with on_the_line(core) as (caller, call):
        end_the_greeting(core, caller, call)
        since, leg = caller.now, consult(core, call, STAFF)
        core.wait_for(m.LegAnswered, call=leg)
        core.play(leg, 1000)
        assert eventually(lambda: core.hears(leg, STAFF_HZ) and core.frames[leg][-1].played > 4000)
        assert not caller.observer.audible_seconds(since, caller.now)
        assert f'Staff see "Via Wardphone" <{caller.number}>' in pbx.log.read_text()
        core.send(m.Join(call, leg))
        ended = core.wait_for(m.Ended, call=call)
        assert core.told.index(m.LegEnded(leg, True, 200)) < core.told.index(ended)
        assert eventually(lambda: f"PJSIP/{EXTENSION}-" not in pbx.ask("core show channels concise"))
        assert eventually(lambda: is_audible(caller))
        assert not caller.over


def test_each_way_for_a_leg_to_fail_keeps_the_caller(core):
    with on_the_line(core) as (caller, call):
        for number, code in {BUSY: 486, UNKNOWN: 404, BACK_TO_US: 480, LEAVES: 200}.items():
            leg = consult(core, call, number)
            assert core.wait_for(m.LegEnded, call=leg) == m.LegEnded(leg, False, code)
        ringing, keyed = consult(core, call, RINGS), consult(core, call, KEYS)
        assert eventually(lambda: [key.key for key in core.events(keyed, KeyPressed)] == ["1"])
        for leg, code in {ringing: 487, keyed: 200}.items():
            core.send(m.HangUp(leg))
            assert core.wait_for(m.LegEnded, call=leg) == m.LegEnded(leg, False, code)
        assert core.heard(m.Incoming)[-1].call == call, "our own leg was not taken for a caller"
        assert not core.events(call, KeyPressed)
        assert not (caller.over or core.heard(m.Ended, call=call))


@pytest.mark.parametrize(("number", "join"), [(RINGS, False), (STAFF, False), (STAFF, True)])
def test_a_leg_ends_when_the_caller_leaves(core, number, join):
    with on_the_line(core) as (_, call):
        leg = consult(core, call, number)
        if number == STAFF:
            core.wait_for(m.LegAnswered, call=leg)
    if join:
        core.send(m.Join(call, leg))
    core.wait_for(m.LegEnded, call=leg)
    core.wait_for(m.Ended, call=call)
    assert not core.wait_for(m.LegEnded, call=consult(core, call, STAFF)).took_caller


def test_when_core_falls_silent_the_leg_is_dropped_and_the_operator_gets_the_caller(pbx, core):
    with on_the_line(core) as (caller, call):
        leg = consult(core, call, RINGS)
        core.beating = False
        try:
            assert not core.wait_for(m.LegEnded, call=leg).took_caller
            core.wait_for(m.Ended, call=call)
        finally:
            core.beating = True
        assert "Staff answered on 9000" in pbx.log.read_text()
        assert not caller.over
    assert eventually(lambda: options(core.address) == 200)


def test_asterisk_lets_go_of_the_caller_even_in_a_blind_transfer_that_fails(core):
    """Which is why a blind transfer is only for queues."""
    with on_the_line(core) as (caller, call):
        core.send(m.Transfer(call, leg := next(legs), BUSY))
        assert core.wait_for(m.LegEnded, call=leg) == m.LegEnded(leg, False, 486)
        assert eventually(lambda: caller.over or not is_audible(caller))
        core.send(m.HangUp(call))


@pytest.mark.parametrize("number", [BACK_TO_US, ANSWERED_AND_BACK])
def test_a_caller_who_comes_back_from_a_blind_transfer_is_known_and_a_redial_is_not(core, number):
    with on_the_line(core) as (caller, call):
        core.send(m.Transfer(call, next(legs), number, urgent=True))
        assert core.wait_for(m.Incoming, caller=caller.number, returned="urgent").call != call
        core.wait_for(m.Ended, call=call)
    with on_the_line(core, number=caller.number):
        assert core.heard(m.Incoming)[-1].returned is None


@pytest.mark.parametrize("first_to_leave", ["caller", "staff"])
def test_where_refer_is_refused_we_bridge_the_two_and_it_takes_a_line(pbx, installed, first_to_leave):
    with registered(installed, NO_REFER, max_calls=1) as core, on_the_line(core, NO_REFER) as (caller, call):
        core.send(m.Transfer(call, blind := next(legs), STAFF))
        assert core.wait_for(m.LegEnded, call=blind) == m.LegEnded(blind, False, 603)
        end_the_greeting(core, caller, call)
        core.send(m.Join(call, leg := consult(core, call, STAFF)))
        core.wait_for(m.Ended, call=call)
        assert core.heard(m.LegEnded, call=leg) == [m.LegEnded(leg, True, 200)]
        core.send(m.HangUp(call))
        core.send(m.Abandon(call))
        time.sleep(0.3)
        assert eventually(lambda: is_audible(caller))
        with pytest.raises(CallRefused, match="503"):
            Caller(core.address, "main")
        if first_to_leave == "staff":
            channels = pbx.ask("core show channels concise").splitlines()
            pbx.ask("channel request hangup " + next(c for c in channels if "!Wait!" in c).split("!")[0])
            assert eventually(lambda: caller.over)
        caller.dialog.hang_up()
        assert eventually(lambda: "\n0 active channels" in pbx.ask("core show channels"))
