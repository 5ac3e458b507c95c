"""Admits or refuses each call, and carries out core's orders."""

import queue
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING

from appliance.media import messages as m
from appliance.media.line import FALLBACK_LEG, Line
from appliance.media.loops import LEG_HEADER, LEG_NAME, Attempt, Loops
from appliance.media.session import GIVEN_UP, NO_ANSWER, Leg, Session
from appliance.site.sections.telephony import Sip
from models.vad import Vad
from sip.invitation import Invitation

if TYPE_CHECKING:
    from sip.call import Call
    from sip.endpoint import Endpoint

SIGNALLING = (m.Answer, m.HangUp, m.Transfer, m.Consult, m.Join, m.Abandon)


class Switchboard:
    def __init__(
        self, settings: Sip, endpoint: "Endpoint", own_number: str, vad: Vad, send: Callable[[object], None]
    ) -> None:
        self.fallback: m.Fallback | None = None
        self._settings, self._endpoint, self._vad, self._send = settings, endpoint, vad, send
        self._loops = Loops(own_number)
        self._sessions: dict[str, Session] = {}
        self._lines: dict[str, Line] = {}  # of callers and of legs
        self._orders: queue.SimpleQueue[m.ForCall] = queue.SimpleQueue()

    @property
    def live(self) -> int:
        return len(self._sessions)

    @property
    def full(self) -> bool:
        return self.live >= self._settings.max_calls

    def deliver(self, message: m.ForCall) -> None:
        """On any thread. It does not touch SIP."""
        if line := self._lines.get(message.call):
            line.inbox.append(message)
        if isinstance(message, SIGNALLING):
            self._orders.put(message)

    def abandon_all(self) -> None:
        """On any thread."""
        for call, session in self._sessions.copy().items():
            if not (session.abandoned or session.released):
                self._orders.put(m.Abandon(call))

    def arrive(self, call: "Call", invitation: Invitation, accepting: bool, now: float) -> None:
        if self._loops.is_our_leg(invitation, now):
            return call.end(NO_ANSWER)
        if self.full or not accepting:
            return self._refuse(call)
        line = self._new_line(uuid.uuid4().hex)
        self._sessions[line.call] = Session(call, invitation, line, self._send)
        call.ring()
        lab, returned = invitation.headers[m.LAB_HEADER], self._loops.returned(invitation, now)
        first_dialled = next(iter(invitation.diversions), "")
        return self._send(
            m.Incoming(line.call, invitation.dialled, invitation.caller, lab, returned, first_dialled)
        )

    def tend(self, now: float) -> None:
        while not self._orders.empty():
            self._obey(self._orders.get(), now)
        for session in self._sessions.values():
            session.tend(now)
        self._sessions = {call: session for call, session in self._sessions.items() if not session.over}
        listening = {id for call, s in self._sessions.items() if not s.released for id in (call, *s.legs)}
        self._lines = {id: line for id, line in self._lines.items() if id in listening}

    def _obey(self, order: m.ForCall, now: float) -> None:
        session = self._sessions.get(order.call)
        ours = isinstance(order, m.Transfer) and order.leg == FALLBACK_LEG
        if session and (session.released or session.call.over or (session.abandoned and not ours)):
            session = None  # no longer core's to command
        match order:
            case m.Transfer() | m.Consult() if session:
                self._try(session, order, now)
            case m.Transfer() | m.Consult():
                self._send(m.LegEnded(order.leg, False, GIVEN_UP))
            case m.Join() if session and order.leg in session.legs:
                session.legs[order.leg].wanted = True
            case m.Answer() if session:
                session.answer()
            case m.Abandon() if session and session.call.answered and self.fallback:
                session.abandon(self.fallback)
            case m.HangUp(code=int(code)) if session:
                session.call.end(code)
            case m.HangUp() | m.Abandon() if session:
                self._refuse(session.call)
            case m.HangUp():
                for owner in self._sessions.values():
                    if leg := owner.legs.get(order.call):
                        owner.give_up(leg, now)

    def _try(self, session: Session, order: m.Transfer | m.Consult, now: float) -> None:
        caller, blind = session.invitation, isinstance(order, m.Transfer)
        leg = session.legs[order.leg] = Leg(order.leg, Attempt(caller, order.number, order.urgent, blind))
        self._loops.watch(leg.attempt, now)
        if blind:
            leg.wanted = True
            return
        headers = {LEG_HEADER: "1"} | ({"Priority": "emergency"} if order.urgent else {})
        if self._settings.present_caller and not caller.withheld:
            headers["P-Asserted-Identity"] = f'"{LEG_NAME}" {session.call.peer.identity(caller.caller)}'
        leg.line = self._new_line(leg.id)
        leg.call = self._endpoint.dial(session.call, order.number, LEG_NAME, headers)

    def _refuse(self, call: "Call") -> None:
        call.end(self._settings.refuse_with, self._settings.redirect_to)

    def _new_line(self, id: str) -> Line:
        line = self._lines[id] = Line(id, self._vad.stream(), self._send, self._orders.put)
        return line
