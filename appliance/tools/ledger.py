"""Sees each write through to a known result, past time-outs, hang-ups and restarts."""

import asyncio
import logging
import time
import uuid
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from appliance.dialogue.facts import FAILED, UNKNOWN
from appliance.dialogue.moves import Receipt, ToolResult
from appliance.records import writes
from appliance.records.database import DatabaseError
from appliance.records.store import Store
from appliance.records.writes import Write
from appliance.tools.attempt import Attempt, Refused, Unavailable, Undecided

# In seconds.
SEND_FOR = 120  # any later, staff may be doing the same thing by hand
LOOK_FOR = 3600
OVERDUE = 600  # no live call leaves a write open for so long
FIRST_RETRY, LONGEST_RETRY = 0.25, 60.0
UNSENT_TRIES = 3

Send = Callable[[Write, Attempt], Awaitable[ToolResult]]

log = logging.getLogger(__name__)


class Ledger:
    def __init__(self, store: Store, owner: str, clock: Callable[[], float] = time.time) -> None:
        self._store, self._owner, self._clock = store, owner, clock
        self._pursuits: dict[str, asyncio.Task[ToolResult]] = {}

    def draft(
        self, call: str, tool: str, patient: str, payload: Mapping[str, Any], details: Mapping[str, str]
    ) -> Write:
        return Write(uuid.uuid4().hex, call, self._clock(), tool, patient, payload, details)

    async def perform(self, write: Write, send: Send, timeout: float) -> ToolResult:
        """What the caller may truthfully be told after `timeout`. An unknown result is pursued further."""
        if not await self._note(writes.record, write, self._owner):
            return ToolResult(FAILED)
        attempt = self._pursue(write, send)
        pursuit = self._pursuits[write.key]
        await asyncio.wait([pursuit], timeout=timeout)
        if pursuit.done():
            result = pursuit.result()
        elif attempt.sent:
            result = ToolResult(UNKNOWN)
            await self._note(writes.conclude, write.key, None)
        else:
            pursuit.cancel()
            result = ToolResult(FAILED)
            # Unless this is on disk, a restart could yet send what the caller was told had failed.
            if not await self._note(writes.conclude, write.key, FAILED):
                result = ToolResult(UNKNOWN)
        return replace(result, receipt=Receipt(write.key, result.outcome))

    async def told(self, receipt: Receipt) -> None:
        await self._note(writes.mark_told, receipt.key, receipt.outcome)

    async def call_ended(self, call: str) -> None:
        await self._note(writes.mark_gone, call)

    async def resume(self, send: Send, starting: bool = False) -> None:
        """Takes up what a dead process left. Call it on starting, and then every minute or so."""
        try:
            left = await self._store.run(
                writes.adopt, self._owner if starting else None, self._clock() - OVERDUE
            )
        except DatabaseError as error:
            return log.error("The ledger cannot be brought up to date (%s); check the disk.", error)
        for write in left:
            if write.key not in self._pursuits:
                self._pursue(write, send)
        return None

    async def stop(self) -> None:
        """What is still pursued stays on disk, for the next start."""
        for pursuit in self._pursuits.values():
            pursuit.cancel()
        await asyncio.gather(*self._pursuits.values(), return_exceptions=True)

    def _pursue(self, write: Write, send: Send) -> Attempt:
        def may_send() -> bool:
            return self._clock() < write.created + SEND_FOR

        attempt = Attempt(write.key, write.sent, may_send, partial(self._save_steps, write.key))
        pursuit = self._pursuits[write.key] = asyncio.create_task(self._settle(write, attempt, send))
        pursuit.add_done_callback(lambda _: self._pursuits.pop(write.key))
        return attempt

    async def _save_steps(self, key: str, steps: set[str]) -> None:
        await self._store.run(writes.mark_sent, key, frozenset(steps))

    async def _settle(self, write: Write, attempt: Attempt, send: Send) -> ToolResult:
        result, note = await self._run_until_known(write, attempt, send)
        if note:
            log.error("The write %s (%s) ended as %s: %s.", write.key, write.tool, result.outcome, note)
        saved = await self._note(writes.conclude, write.key, result.outcome, note)
        return result if saved or result.outcome != FAILED else ToolResult(UNKNOWN)

    async def _run_until_known(self, write: Write, attempt: Attempt, send: Send) -> tuple[ToolResult, str]:
        tries, delay = 0, FIRST_RETRY
        while True:
            in_doubt, tries = bool(attempt.sent), tries + 1
            try:
                return await send(write, attempt), ""
            except Undecided as fault:
                return ToolResult(UNKNOWN), str(fault)
            except Refused as fault:
                if not in_doubt:  # else an earlier request may yet take effect
                    return ToolResult(FAILED), str(fault)
                cause = str(fault)
            except (Unavailable, DatabaseError) as fault:
                cause = str(fault)
            except Exception as error:  # noqa: BLE001 (the caller is owed the truth even after a bug)
                return ToolResult(UNKNOWN if attempt.sent else FAILED), type(error).__name__
            if not attempt.sent and tries >= UNSENT_TRIES:
                return ToolResult(FAILED), cause
            if attempt.sent and self._clock() > write.created + LOOK_FOR:
                return ToolResult(UNKNOWN), cause
            await asyncio.sleep(delay)
            delay = min(2 * delay, LONGEST_RETRY)

    async def _note(self, change: Callable[..., None], *arguments: Any) -> bool:
        try:
            await self._store.run(change, *arguments)
        except DatabaseError as error:
            log.error("The ledger refused a write (%s); check the disk.", error)
            return False
        return True
