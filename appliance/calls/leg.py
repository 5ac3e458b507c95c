"""One try at one transfer target, as core sees it."""

import asyncio
import uuid
from typing import Self

from appliance.calls.services import Services
from appliance.media import messages as m


class LegOver(Exception):
    """Media has ended the leg; `Leg.end` says how."""


class Leg:
    """Leaving the block, for whatever reason, hangs up on a target that has not taken the caller."""

    def __init__(self, services: Services) -> None:
        self.id = uuid.uuid4().hex
        self.end: m.LegEnded | None = None
        self._services = services
        self._inbox = asyncio.Queue[m.ForCall]()

    def __enter__(self) -> Self:
        self._services.legs[self.id] = self._receive
        return self

    def __exit__(self, *_: object) -> None:
        del self._services.legs[self.id]
        if not self.end:
            self._services.to_media(m.HangUp(self.id))

    @property
    def took_caller(self) -> bool:
        return bool(self.end and self.end.took_caller)

    @property
    def caught_up(self) -> bool:
        return self._inbox.empty()

    async def answered(self) -> None:
        while not isinstance(await self._next(), m.LegAnswered):
            pass

    async def frame(self) -> m.Frame:
        while not isinstance(message := await self._next(), m.Frame):
            pass
        return message

    async def ended(self) -> None:
        while not self.end:
            await self._inbox.get()

    async def _next(self) -> m.ForCall:
        message = self.end or await self._inbox.get()
        if self.end:
            raise LegOver
        return message

    def _receive(self, message: m.ForCall) -> None:
        if isinstance(message, m.LegEnded):
            self.end = message
        self._inbox.put_nowait(message)
