"""One call's tools and transfers. They outlive the reply that began them, since the caller may cut that."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Any

from appliance import events as e
from appliance.calls.handover import hand_over
from appliance.calls.services import Services
from appliance.dialogue.facts import UNKNOWN
from appliance.dialogue.moves import Move, Receipt, ToolCall, ToolResult, Transfer
from appliance.dialogue.state import State

JOINED, UNREACHED = "joined", "unreached"


@dataclass
class Errand:
    order: ToolCall | Transfer
    task: asyncio.Task[ToolResult]
    awaited: bool = False  # the caller has been kept waiting for it before

    @property
    def kind(self) -> str:
        return self.order.kind if isinstance(self.order, ToolCall) else "transfer"


def is_protected(move: Move[State]) -> bool:
    return bool(move.transfer or (move.tool and move.tool.kind == "write"))


class Errands:
    def __init__(
        self, call: str, services: Services, note: Callable[[e.Event], None], now: Callable[[], float]
    ) -> None:
        self._call, self._services, self._note, self._now = call, services, note, now
        self._ledger = services.reception.systems.ledger
        self._errands: list[Errand] = []
        self._count = 0
        self._told: dict[Receipt, asyncio.Task[None]] = {}

    def find(self, move: Move[State]) -> Errand | None:
        """A read with the same inputs is the same read. Anything else is only itself."""
        order = move.tool or move.transfer
        return next(
            (x for x in self._errands if x.order is order or (x.kind == "read" and x.order == order)), None
        )

    def start(self, move: Move[State]) -> Errand:
        """Has no await, so a write is protected from the instant that it is chosen."""
        if errand := self.find(move):
            return errand
        self._drop(lambda other: not other.task.done() or is_protected(move))
        self._count += 1
        work: Coroutine[Any, Any, ToolResult]
        if tool := move.tool:
            work = self._services.reception.toolbox.run(self._call, tool)
            self._note(e.ToolStarted(self._now(), self._count, tool.name, tool.kind))
        else:
            assert move.transfer
            work = self._hand_over(move.transfer)
            self._note(e.ToolStarted(self._now(), self._count, "transfer", "transfer"))
            self._note(e.Acted(self._now(), "transfer", move.transfer.targets[0].id))
        errand = Errand(tool or move.transfer, asyncio.create_task(work))  # type: ignore[arg-type]
        errand.task.add_done_callback(partial(self._ended, self._count, errand.order))
        self._errands.append(errand)
        return errand

    def drop_reads(self) -> None:
        """The dialogue has moved on, so their answers are stale or unwanted."""
        self._drop(lambda errand: errand.kind == "read")

    def told(self, receipt: Receipt) -> None:
        if receipt not in self._told:
            self._told[receipt] = asyncio.create_task(self._ledger.told(receipt))

    async def close(self) -> None:
        """A write runs to its end. What the caller did not hear then goes to staff."""
        tasks = [errand.task for errand in self._errands]
        self._drop(lambda _: True)
        await asyncio.gather(*tasks, *self._told.values(), return_exceptions=True)
        if self._errands:
            await self._ledger.call_ended(self._call)

    def _drop(self, unwanted: Callable[[Errand], bool]) -> None:
        for errand in [each for each in self._errands if each.kind != "write" and unwanted(each)]:
            errand.task.cancel()
            self._errands.remove(errand)

    async def _hand_over(self, transfer: Transfer) -> ToolResult:
        joined = await hand_over(self._call, transfer, self._services, self._note, self._now)
        return ToolResult(JOINED if joined else UNREACHED)

    def _ended(self, number: int, order: ToolCall | Transfer, task: asyncio.Task[ToolResult]) -> None:
        at = self._now()
        if task.cancelled() or task.exception():
            return self._note(e.ToolEnded(at, number, "dropped"))
        result = task.result()
        self._note(e.ToolEnded(at, number, result.outcome))
        if patient := result.facts.get("patient"):
            self._note(e.Identified(at, patient.id))
        if isinstance(order, ToolCall):
            tool = self._services.reception.site.tools[order.name]
            if tool.action and result.outcome == tool.outcomes[0]:
                self._note(e.Acted(at, tool.action))
            elif result.outcome == UNKNOWN:
                self._note(e.Acted(at, "unknown_write"))
        return None
