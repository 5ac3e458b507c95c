"""Whatever core and the far ends do, in whatever order, nobody is left on the line. SIP is fake."""

from collections import Counter, deque
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.media import messages as m
from appliance.media.switchboard import Switchboard
from appliance.site.sections.telephony import Sip
from appliance.turns.policy import TurnPolicy
from sip.config import Peer
from sip.invitation import Invitation

STEPS = """consult blind join give_up abandon hang_up answers leaves caller_leaves
promised taken refused time_passes""".split()  # noqa: SIM905


class FakeCall:
    peer = Peer("pbx", 5060)

    def __init__(self):
        self.answered = self.held = self.over = self.lingering = False
        self.code, self.keys, self.referred = 0, deque(), False
        self.referral = SimpleNamespace(promised=False, code=None)

    def ring(self):
        pass

    def connect(self, frames):
        pass

    def accept(self):
        self.answered = True

    def refer(self, target):
        assert not self.over
        assert isinstance(target, str) or target.answered
        self.referred, self.referral = True, SimpleNamespace(promised=False, code=None)

    def end(self, code=486, redirect_to=None):
        self.over, self.code = True, code

    def end_within(self, seconds):
        self.lingering = True


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.booleans()), max_size=14))
def test_each_leg_ends_once_and_every_call_is_freed(steps):
    told, staff, legs, caller, now = [], [], [], FakeCall(), 0.0

    def dial(*_):
        staff.append(FakeCall())
        return staff[-1]

    fake_vad = SimpleNamespace(stream=lambda: None)
    board = Switchboard(Sip(), SimpleNamespace(dial=dial), "7000", fake_vad, told.append)
    board.fallback = m.Fallback(b"", "9000")
    board.arrive(caller, Invitation.read("INVITE sip:7000@pbx SIP/2.0\r\nFrom: <sip:1@pbx>\r\n"), True, now)
    call = told[0].call
    board.deliver(m.Answer(call, TurnPolicy()))
    for step, noticed_at_once in [*steps, ("caller_leaves", True), ("time_passes", True)]:
        match step:
            case "consult" | "blind":
                legs.append(f"leg{len(legs)}")
                board.deliver((m.Consult if step == "consult" else m.Transfer)(call, legs[-1], "7100"))
            case "join" | "give_up" if legs:
                board.deliver(m.Join(call, legs[-1]) if step == "join" else m.HangUp(legs[-1]))
            case "abandon" | "hang_up":
                board.deliver((m.Abandon if step == "abandon" else m.HangUp)(call))
            case "answers" if staff and not staff[-1].over:
                staff[-1].accept()
            case "leaves" if staff:
                staff[-1].end()
            case "caller_leaves":
                caller.end()
            case "promised" if caller.referred:
                caller.referral.promised = True
            case "taken" | "refused" if caller.referred:
                caller.referral.code = 200 if step == "taken" else 603
            case "time_passes":
                now += 60
        if noticed_at_once:
            board.tend(now)
    ended = [message for message in told if isinstance(message, m.LegEnded)]
    assert Counter(message.call for message in ended) == Counter(legs)
    assert told.count(m.Ended(call)) == 1
    takers = [told.index(message) for message in ended if message.took_caller]
    assert len(takers) <= 1
    assert all(index < told.index(m.Ended(call)) for index in takers)
    assert all(leg.over or leg.lingering for leg in staff)
    assert not board.live
