"""Gives one turn's reply, running whatever tools, transfers or thinking it waits for on the way."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import Any, Protocol

from appliance import events as e
from appliance.calls.errands import JOINED, Errand, Errands, is_protected
from appliance.calls.reply import Ending
from appliance.calls.services import Services
from appliance.calls.turn import Given, Turn
from appliance.dialogue.moves import Input, Line, Move, TransferFailed
from appliance.dialogue.state import State
from appliance.inference.jobs import Priority
from appliance.media import messages as m
from appliance.site.tuning import Tuning
from appliance.turns.speech import FRAME
from models.tts import Speech

# In seconds.
UNNOTICED = 0.5  # a wait this short needs neither words nor a sound
REASSURE_IN_SILENCE, REASSURE_OVER_SOUND, REASSURE_RINGING = 4.0, 8.0, 12.0


class Host(Protocol):
    """The call, as its replies see it."""

    id: str
    services: Services
    errands: Errands
    tuning: Tuning

    @property
    def now(self) -> float: ...

    @property
    def turn_stands(self) -> bool: ...

    def post(self, event: e.Event) -> None: ...

    def take(self, given: Given) -> None: ...

    def follow_playout(self, turn: Turn) -> None: ...

    def leave(self) -> None: ...

    async def speech(self, line: Line, pace: float, priority: Priority) -> Speech: ...


class Delivery:
    """It is cancelled when the caller cuts in. Errands go on without it."""

    def __init__(self, call: Host, turn: Turn) -> None:
        self._call, self._turn = call, turn
        self._reception, self._dialogue = call.services.reception, call.services.reception.dialogue

    async def run(self, move: Move[State], opening: Speech | None, meanwhile: Input | None) -> None:
        """`opening` is the first line, if it is rendered already. `meanwhile` was said during a write."""
        while True:
            for refusal in move.refused:
                self._call.post(e.LlmRefused(self._call.now, *refusal))
            if not (move.tool or move.transfer or move.thought):
                break
            if move.transfer:
                if await self._hand_over(move, opening):
                    return self._call.leave()
                move = self._reception.answer(move.state, TransferFailed())
            else:
                move = await (self._use_tool(move) if move.tool else self._think(move))
            opening = None
            if meanwhile and not move.tool:
                move, meanwhile = self._dialogue.catch_up(move, meanwhile, self._reception.now()), None
        await self._say(move, opening, "listen" if move.expect else "leave")
        if not move.lines:
            self._play(self._turn.reply.close())
        return None

    async def _use_tool(self, move: Move[State]) -> Move[State]:
        call, tool = self._call, move.tool
        assert tool
        if is_protected(move) and not call.errands.find(move):
            await _until(lambda: call.turn_stands)
            self._turn.firm = True
            call.take(Given(move, 0))
        errand = call.errands.start(move)
        if not errand.awaited:
            await asyncio.wait([errand.task], timeout=UNNOTICED)
        if not errand.task.done():
            move = self._dialogue.waiting(move, _note_wait(errand), self._reception.now())
            call.post(e.ToolAwaited(call.now))
            await self._say(move)
            sound = call.tuning.sound(move.step, tool.step_sound, tool.name, tool.tool_sound)
            await self._keep_company(move, errand.task, sound, REASSURE_OVER_SOUND)
        return self._dialogue.resume(move.state, errand.task.result(), self._reception.now())

    async def _hand_over(self, move: Move[State], opening: Speech | None) -> bool:
        call = self._call
        if not call.errands.find(move):
            await self._say(move, opening)
            await _until(lambda: self._turn.reply.played_out)
        errand = call.errands.start(move)
        if not errand.task.done():
            call.post(e.ToolAwaited(call.now))
            if _note_wait(errand):
                call.take(Given(move, 0))
                await self._reassure(move)
            sound = self._reception.site.profile.transfers.hold_sound
            await self._keep_company(move, errand.task, sound, REASSURE_RINGING)
        return errand.task.result().outcome == JOINED

    async def _think(self, move: Move[State]) -> Move[State]:
        """Says each clause as the LLM finishes it. Returns the first move that is more than a clause."""
        call, thought = self._call, move.thought
        assert thought
        sound = call.tuning.sound(move.step, thought.sound, "converse", None)
        talker = call.services.talker(call.id)
        async with aclosing(self._reception.think(move, talker, call.post, lambda: call.now)) as moves:
            while move.thought is thought:
                if move.lines:
                    await self._say(move)
                coming = asyncio.ensure_future(anext(moves))
                try:
                    await asyncio.wait([coming], timeout=UNNOTICED)
                    if not coming.done():
                        call.post(e.ToolAwaited(call.now))
                        await self._keep_company(move, coming, sound, REASSURE_OVER_SOUND)
                finally:
                    coming.cancel()
                    await asyncio.wait([coming])
                move = coming.result()
        return move

    async def _keep_company(
        self, move: Move[State], work: "asyncio.Future[Any]", name: str, patience: float
    ) -> None:
        turn, sound = self._turn, self._reception.sounds.pcm(name)
        while not work.done():
            if sound:
                self._call.services.to_media(m.Fill(self._call.id, turn.id, turn.onset, name, sound))
            seconds = turn.reply.seconds_left + (patience if sound else REASSURE_IN_SILENCE)
            await asyncio.wait([work], timeout=seconds)
            if not work.done():
                await self._reassure(move)

    async def _reassure(self, move: Move[State]) -> None:
        lines = self._dialogue.reassurance(move, self._reception.now())
        self._turn.reply.lines += lines
        await self._render(move, lines)

    async def _say(self, move: Move[State], opening: Speech | None = None, ending: Ending = None) -> None:
        self._turn.queue(move)
        self._call.follow_playout(self._turn)
        await self._render(move, move.lines, opening, ending)

    async def _render(
        self, move: Move[State], lines: tuple[Line, ...], opening: Speech | None = None, ending: Ending = None
    ) -> None:
        for index, line in enumerate(lines):
            priority = Priority.AHEAD if index else Priority.COMMITTED
            speech = (None if index else opening) or await self._call.speech(line, move.pace, priority)
            self._play(self._turn.reply.add(speech, move.gain, ending))

    def _play(self, clause: m.Clause) -> None:
        if not self._turn.over:
            self._call.services.to_media(m.Play(self._call.id, self._turn.id, self._turn.onset, clause))


def _note_wait(errand: Errand) -> bool:
    """Whether the caller has been kept waiting for it before."""
    again, errand.awaited = errand.awaited, True
    return again


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():
        await asyncio.sleep(FRAME / 2)
