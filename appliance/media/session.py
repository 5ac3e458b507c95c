"""One caller, from the first ring until both they and we are free: their line, and each try at a transfer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from appliance.media import messages as m
from appliance.media.bridge import bridge
from appliance.media.line import FALLBACK_LEG, Line
from appliance.media.loops import Attempt
from sip.invitation import Invitation

if TYPE_CHECKING:
    from sip.call import Call

OK, TIMED_OUT, NO_ANSWER, GIVEN_UP = 200, 408, 480, 487
BLIND_SECONDS, JOIN_SECONDS = 40, 5  # for the PBX to say how a REFER went
LINGER_SECONDS = 2  # a BYE from us could undo a join that the PBX is still making


@dataclass
class Leg:
    id: str
    attempt: Attempt
    call: "Call | None" = None  # a blind transfer has neither call nor line
    line: Line | None = None
    announced: bool = False
    wanted: bool = False  # it is to have the caller


class Session:
    """`tend` acts on how the calls stand, not on what happened, so the order of events cannot matter."""

    def __init__(
        self, call: "Call", invitation: Invitation, line: Line, send: Callable[[object], None]
    ) -> None:
        self.call, self.invitation, self.line = call, invitation, line
        self.legs: dict[str, Leg] = {}
        self.released = False  # core has been told that the call is over
        self._send = send
        self._referred: Leg | None = None
        self._refer_deadline = 0.0
        self._bridged: Call | None = None
        self._fallback: m.Fallback | None = None
        self._apologising = False

    @property
    def over(self) -> bool:
        return self.released and self.call.over and not self._bridged

    @property
    def abandoned(self) -> bool:
        return self._fallback is not None

    def answer(self) -> None:
        self.call.accept()
        self.call.connect(self.line)

    def abandon(self, fallback: m.Fallback) -> None:
        """The caller gets an apology and the operator, unless a transfer that is under way takes them."""
        self._fallback = self._fallback or fallback

    def give_up(self, leg: Leg, now: float) -> None:
        if leg is self._referred and leg.call:
            leg.call.end()  # the PBX may have joined them already, so its word is still awaited
        else:
            self._end_leg(leg, False, OK if leg.announced else GIVEN_UP, now)

    def tend(self, now: float) -> None:
        if self.released:
            return self._tend_bridge()
        _pass_on(self.call, self.line)
        self._tend_referral(now)
        for leg in list(self.legs.values()):
            self._tend_leg(leg, now)
        if self._fallback and not (self._apologising or self._referred or self._bridged):
            self._apologise(self._fallback, now)
        if self.call.over or self._bridged:
            for leg in list(self.legs.values()):
                self._end_leg(leg, False, OK if leg.announced else GIVEN_UP, now)
            self.released = True
            self._send(m.Ended(self.line.call))
        return None

    def _tend_leg(self, leg: Leg, now: float) -> None:
        if leg.call and leg.line:
            if leg.call.answered and not leg.announced:
                leg.announced = True
                self._send(m.LegAnswered(leg.id))
                leg.call.connect(leg.line)
            _pass_on(leg.call, leg.line)
            if leg.call.over and leg is not self._referred:
                code = OK if leg.announced else NO_ANSWER if leg.attempt.came_back else leg.call.code
                return self._end_leg(leg, False, code, now)
        ready = leg.announced or not leg.call
        if leg.wanted and ready and not (self._referred or self._bridged or self.call.over):
            self._referred = leg
            self._refer_deadline = now + (JOIN_SECONDS if leg.call else BLIND_SECONDS)
            self.call.refer(leg.call or leg.attempt.number)
        return None

    def _tend_referral(self, now: float) -> None:
        leg, referral = self._referred, self.call.referral
        code = referral.code or (TIMED_OUT if now > self._refer_deadline else None)
        if referral.code is None and self.call.over:
            code = OK if referral.promised else GIVEN_UP  # some PBXs say BYE in place of the last NOTIFY
        taken = code is not None and code // 100 == 2
        if leg and code:
            if leg.call and not (taken or leg.call.over or self.call.over):
                self._bridge(leg.call)
                self._end_leg(leg, True, OK, now)
            else:
                self._end_leg(leg, taken, OK if leg.call else code, now)
        if taken:  # even if we had stopped waiting for it
            self.call.end()

    def _apologise(self, fallback: m.Fallback, now: float) -> None:
        self._apologising = True
        for leg in list(self.legs.values()):
            self.give_up(leg, now)
        self.line.inbox.append(fallback)

    def _bridge(self, staff: "Call") -> None:
        self._bridged = staff
        for call, end in zip((self.call, staff), bridge(), strict=True):
            call.connect(end)

    def _tend_bridge(self) -> None:
        if not (staff := self._bridged):
            return
        for source, sink in ((self.call, staff), (staff, self.call)):
            while source.keys:
                sink.press(source.keys.popleft())
        if self.call.over or staff.over:
            self.call.end()
            staff.end()
            self._bridged = None

    def _end_leg(self, leg: Leg, took_caller: bool, code: int, now: float) -> None:
        del self.legs[leg.id]
        leg.attempt.ended_at, leg.attempt.took_caller = now, took_caller
        if leg is self._referred:
            self._referred = None
        if leg.call and not took_caller:
            leg.call.end()
        elif leg.call and leg.call is not self._bridged:
            leg.call.end_within(LINGER_SECONDS)
        if leg.id == FALLBACK_LEG:
            self.call.end()
        else:
            self._send(m.LegEnded(leg.id, took_caller, code))


def _pass_on(call: "Call", line: Line) -> None:
    line.held = call.held
    while call.keys:
        key = call.keys.popleft()
        if not call.held:
            line.key_pressed(key)
