"""Tries a transfer's targets in turn."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from appliance import events as e
from appliance.calls.briefing import Briefing, Rendered, render
from appliance.calls.leg import Leg, LegOver
from appliance.calls.services import Services
from appliance.calls.speaking import speaking
from appliance.dialogue.moves import Target, Transfer
from appliance.media import messages as m

# In seconds.
JOIN_WITHIN = 60.0  # longer than media waits for the PBX, so this only guards against a lost message
CALLER_GONE = 0.1  # media ends the legs of a caller who has left, and says why just after
URGENT_ROUND = 4.0  # the least that a try at all of an emergency's targets takes

REFUSALS = {
    **dict.fromkeys((486, 600), "busy"),
    **dict.fromkeys((404, 410, 484, 604), "unknown_number"),
    **dict.fromkeys((408, 487), "no_answer"),
    480: "unavailable",
    603: "declined",
}


async def hand_over(
    call: str,
    transfer: Transfer,
    services: Services,
    note: Callable[[e.Event], None],
    now: Callable[[], float],
) -> bool:
    """Whether staff have the caller. It is cancelled if the caller hangs up, or an emergency comes first."""
    services = speaking(services, services.reception.site.profile.language)  # as staff do
    clock = asyncio.get_running_loop().time
    began, warm = clock(), not all(target.blind for target in transfer.targets)
    details = asyncio.create_task(render(services, call, transfer.briefing if warm else ()))  # while it rings
    try:
        for target in transfer.targets:
            outcome = "cancelled"
            with Leg(services) as leg:
                try:
                    failure = await _try(call, leg, target, services, None if transfer.urgent else details)
                    if leg.end and not leg.took_caller:
                        await asyncio.sleep(CALLER_GONE)
                    outcome = failure
                finally:
                    note(e.TargetTried(now(), target.id, "joined" if leg.took_caller else outcome))
            if leg.took_caller:
                return True
    finally:
        details.cancel()
    if transfer.urgent:  # the dialogue tries again at once, and a PBX may refuse in a millisecond
        await asyncio.sleep(began + URGENT_ROUND - clock())
    return False


async def _try(
    call: str, leg: Leg, target: Target, services: Services, details: Awaitable[Rendered] | None
) -> str:
    """Returns why it failed, if it did. With no `details` it is urgent, and any answer will do."""
    urgent = details is None
    if target.blind:
        services.to_media(m.Transfer(call, leg.id, target.number, urgent))
        await _ending(leg)
        return _refusal(leg)
    services.to_media(m.Consult(call, leg.id, target.number, urgent))
    try:
        async with asyncio.timeout(services.reception.site.profile.transfers.ring_seconds):
            await leg.answered()
    except (TimeoutError, LegOver):
        return _refusal(leg)
    try:
        if details and (verdict := await Briefing(leg, services, details).run()) != "accepted":
            return verdict
    except TimeoutError:
        return "unconfirmed"
    except LegOver:
        return "hung_up"
    services.to_media(m.Join(call, leg.id))
    await _ending(leg)
    return "join_failed"


async def _ending(leg: Leg) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(JOIN_WITHIN):
            await leg.ended()


def _refusal(leg: Leg) -> str:
    if leg.end is None:
        return "no_answer"
    return "hung_up" if leg.end.code == 200 else REFUSALS.get(leg.end.code, f"refused_{leg.end.code}")
