"""Knows a call that has come back from one of our own transfers."""

from dataclasses import dataclass

from appliance.dialogue.moves import Returned
from sip.invitation import Invitation

LEG_HEADER = "X-Wardphone-Leg"
LEG_NAME = "Via Wardphone"  # staff see it; and a PBX that drops our header still passes it on
AT_ONCE = 1.5  # seconds after a transfer in which nobody could hang up and dial again
REMEMBERED = 120.0  # seconds that a target may ring before it forwards


@dataclass
class Attempt:
    """One try at a target."""

    caller: Invitation
    number: str
    urgent: bool
    blind: bool
    ended_at: float = float("inf")
    took_caller: bool = False
    came_back: bool = False


class Loops:
    def __init__(self, own_number: str) -> None:
        self._own_number = own_number
        self._attempts: list[Attempt] = []

    def watch(self, attempt: Attempt, now: float) -> None:
        self._attempts = [a for a in self._attempts if now - a.ended_at < REMEMBERED] + [attempt]

    def is_our_leg(self, call: Invitation, now: float) -> bool:
        """Also true of a leg from another appliance, which is looking for a person and not for us."""
        ringing = [a for a in self._attempts if not a.blind and a.ended_at > now]
        forwarded = [a for a in ringing if a.number in call.diversions]
        names = "".join(str(call.headers.get(name, "")) for name in ("From", "P-Asserted-Identity"))
        ours = (
            LEG_HEADER in call.headers
            or LEG_NAME in names
            or (bool(ringing) and call.caller == self._own_number)
            or any(a.caller.caller == call.caller and not call.withheld for a in forwarded)
        )
        if ours:
            for attempt in forwarded or (ringing if len(ringing) == 1 else []):
                attempt.came_back = True
        return ours

    def returned(self, call: Invitation, now: float) -> Returned | None:
        """A caller who dials again comes later, and without the PBX's word that the call was passed on."""
        for attempt in reversed(self._attempts):
            since = now - attempt.ended_at
            if not attempt.blind or attempt.came_back or attempt.caller.caller != call.caller:
                continue
            passed_on = attempt.number in call.diversions or call.referrer == self._own_number
            too_soon = since < (AT_ONCE if attempt.took_caller else 0) and not call.withheld
            if too_soon or (passed_on and since < REMEMBERED):
                attempt.came_back = True
                return "urgent" if attempt.urgent else "ordinary"
        return None
