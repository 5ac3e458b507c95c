"""Tries a transfer's targets in turn."""

import asyncio
import uuid
from collections.abc import Callable

from appliance import events as e
from appliance.calls.services import Services
from appliance.dialogue.moves import Transfer
from appliance.media import messages as m


async def hand_over(
    call: str,
    transfer: Transfer,
    services: Services,
    note: Callable[[e.Event], None],
    now: Callable[[], float],
) -> bool:
    """Whether staff have the caller. It is cancelled if the caller hangs up, or an emergency comes first."""
    for target in transfer.targets:
        leg, inbox = uuid.uuid4().hex, asyncio.Queue[m.ForCall]()
        services.legs[leg] = inbox.put_nowait
        try:
            services.to_media(m.Transfer(call, leg, target.number, transfer.urgent))
            ended = await inbox.get()
        finally:
            del services.legs[leg]
        took_caller = isinstance(ended, m.LegEnded) and ended.took_caller
        note(e.TargetTried(now(), target.id, "joined" if took_caller else "refused"))
        if took_caller:
            return True
    return False
