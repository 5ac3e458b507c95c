"""One call: feeds events to the turn machine, and carries out what it decides."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from appliance import events as e
from appliance.calls.ear import Ear
from appliance.calls.errands import JOINED, Errand, Errands, is_protected
from appliance.calls.reply import Ending
from appliance.calls.services import Services, asking
from appliance.calls.trace import Trace
from appliance.calls.turn import Given, Turn
from appliance.dialogue.meaning import Expectation
from appliance.dialogue.moves import Heard, Input, Keyed, Line, Move, Silence, TransferFailed
from appliance.dialogue.state import State
from appliance.dialogue.waiting import overrides, worth_keeping
from appliance.inference.jobs import Priority
from appliance.media import messages as m
from appliance.site.tuning import Tuning
from appliance.turns.machine import TurnMachine
from appliance.turns.policy import TurnPolicy
from appliance.turns.speech import FRAME
from models.tts import Speech

KEYS = {"birth_date": 8, "digits": 20}
# In seconds.
QUICK_READ = 0.1  # one done by then has its reply rendered before the turn ends
UNNOTICED = 0.5  # a wait this short needs neither words nor a sound
REASSURE_IN_SILENCE, REASSURE_OVER_SOUND, REASSURE_RINGING = 4.0, 8.0, 12.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Setup:
    """Fixed for the length of a call."""

    policy: TurnPolicy = field(default_factory=TurnPolicy)
    tuning: Tuning = field(default_factory=Tuning)
    record: bool = False
    llm_delay: float = 0.0


@dataclass(frozen=True)
class _Plan:
    move: Move[State]
    opening: Speech | None = None  # its first line
    meanwhile: Input | None = None  # said during a write, and to be answered after it


class Call:
    def __init__(self, call: str, greeting: Move[State], services: Services, setup: Setup) -> None:
        self.id = call
        self.events: list[e.Event] = []
        self.trace = Trace()
        self._services, self._reception, self._setup = services, services.reception, setup
        self._ear = Ear(call, services, self.events.append, setup.llm_delay)
        self._errands = Errands(call, services, self.events.append, lambda: self._now)
        self._given = Given(greeting)
        self._policy, self._guard = self._step_policy(), e.Guard.EAGER
        self._machine = TurnMachine(self._policy)
        self._turn: Turn | None = Turn(1, 0, self._given, firm=True)
        self._meanwhile: Input | None = None
        self._planned: tuple[object, asyncio.Task[_Plan]] | None = None
        self._tasks: dict[str, asyncio.Task[Any]] = {}
        self._leaving = False
        services.to_media(m.Answer(call, self._policy, setup.record))
        self._start("reply", self._deliver(self._turn, _Plan(greeting)))

    @property
    def step(self) -> str:
        return self._given.move.step

    def frame(self, frame: m.Frame) -> None:
        self._ear.tape.record(frame)
        self.trace.add(frame)
        if (turn := self._turn) and turn.id == frame.reply and turn.reply.played != frame.played:
            turn.reply.played = frame.played
            self._follow_playout(turn)
        for event in frame.events:
            self._ear.tape.mark(event)
            if isinstance(event, e.ReplyFinished) and self._turn and self._turn.id == event.reply:
                self._finish(self._turn)
            self._post(event)
        self._post(e.Tick(self._now))

    async def close(self) -> None:
        """The caller has gone. A write under way still runs to its end, and is recorded."""
        self._leave()
        if self._turn:
            self._end(self._turn)
        await self._errands.close()

    def abandon(self, error: BaseException) -> None:
        """Media apologises and sends the caller to staff. The error's message may quote them, so omit it."""
        if not self._leaving:
            self._leave()
            place = traceback.extract_tb(error.__traceback__)[-1]
            log.error(
                "A call went to staff after %s at %s:%s.", type(error).__name__, place.filename, place.lineno
            )
            self.events.append(e.Acted(self._now, "fault"))
            self._services.to_media(m.Abandon(self.id))

    @property
    def _now(self) -> float:
        return self._ear.tape.now

    @property
    def _expectation(self) -> Expectation:
        return self._given.move.expect or Expectation("open")

    @property
    def _priority(self) -> Priority:
        return Priority.COMMITTED if self._turn else Priority.SPECULATIVE

    def _post(self, event: e.Event) -> None:
        if not isinstance(event, e.Tick):
            self.events.append(event)
        for decision in [] if self._leaving else self._machine.handle(event):
            self.events.append(decision)
            self._carry_out(decision)

    def _carry_out(self, decision: e.Decision) -> None:
        match decision:
            case e.Recognise():
                self._start("recognise", self._recognise(decision))
            case e.ScoreTurn():
                self._start("score", self._score(decision))
            case e.Prepare():
                self._plan("speech", decision.text)
            case e.Commit():
                self._turn = Turn(decision.reply, decision.onset, self._given, decision.firm)
                self._services.inference.promote(self.id)
                self._start("reply", self._respond(self._turn, decision))
            case e.Resume():
                self._services.to_media(m.GoOn(self.id, decision.onset))
            case e.Drop() if self._turn:
                self._services.to_media(m.Forget(self.id, decision.reply))
                self._tasks["reply"].cancel()
                self._cut_short(self._turn)
            case e.GuardChanged():
                self._guard = decision.guard
                self._services.to_media(m.Listen(self.id, self._policy, self._guard))

    async def _recognise(self, look: e.Recognise) -> None:
        words = await self._ear.recognise(look, self._expectation, over_agent=self._turn is not None)
        if self._planned and words.text and self._planned[0] != self._key("speech", words.text):
            self._planned[1].cancel()
        self._post(words)

    async def _score(self, request: e.ScoreTurn) -> None:
        self._post(await self._ear.score(request))

    # Working out a reply. Nothing here has a side effect.

    def _key(self, kind: e.TurnKind, text: str) -> object:
        return kind, text, id(self._given.move), self._given.lines_heard

    def _plan(self, kind: e.TurnKind, text: str) -> "asyncio.Task[_Plan]":
        key = self._key(kind, text)
        if not self._planned or self._planned[0] != key or self._planned[1].cancelling():
            self._planned = key, self._start("plan", self._work_out(kind, text))
        return self._planned[1]

    async def _work_out(self, kind: e.TurnKind, text: str) -> _Plan:
        reception, move, heard = self._reception, self._given.move, self._given.lines_heard
        given: Input
        if kind == "speech":
            given = Heard(await reception.understand(text, self._expectation), heard)
        else:
            given = Keyed(text, heard) if kind == "keys" else Silence(held=kind == "held")
        if is_protected(move) and not overrides(reception.site, move, given):
            return _Plan(move, meanwhile=worth_keeping(given) if move.tool else None)
        move = reception.answer(move.state, given)
        while move.tool and move.tool.kind == "read" and reception.site.tools[move.tool.name].early:
            read = self._errands.start(move).task
            await asyncio.wait([read], timeout=QUICK_READ)
            if not read.done():
                break
            move = reception.dialogue.resume(move.state, read.result(), reception.now())
        if move.tool or not move.lines:
            return _Plan(move)
        return _Plan(move, await self._speech(move.lines[0], move.pace, self._priority))

    # Replying.

    async def _respond(self, turn: Turn, commit: e.Commit) -> None:
        await self._deliver(turn, await asyncio.shield(self._plan(commit.kind, commit.text)))

    async def _deliver(self, turn: Turn, plan: _Plan) -> None:
        move, opening, dialogue = plan.move, plan.opening, self._reception.dialogue
        meanwhile = self._meanwhile = plan.meanwhile or self._meanwhile
        while move.tool or move.transfer:
            move, opening = await self._see_through(turn, move, opening), None
            if meanwhile and not move.tool:
                move, meanwhile = dialogue.catch_up(move, meanwhile, self._reception.now()), None
        await self._say(turn, move, opening, "listen" if move.expect else "leave")

    async def _see_through(self, turn: Turn, move: Move[State], opening: Speech | None) -> Move[State]:
        reception, errands = self._reception, self._errands
        if move.transfer and not errands.find(move):
            await self._say(turn, move, opening)
            await _until(lambda: turn.reply.played_out)
        elif is_protected(move) and not errands.find(move):
            await _until(lambda: self._machine.turn_stands)
            turn.firm = True
            self._take(Given(move, 0))
        errand = errands.start(move)
        if not errand.awaited:
            await asyncio.wait([errand.task], timeout=0 if move.transfer else UNNOTICED)
        if not errand.task.done():
            move = await self._keep_waiting(turn, move, errand)
        result = errand.task.result()
        if result.outcome == JOINED and move.transfer:
            self._leave()
            raise asyncio.CancelledError
        if move.transfer:
            return reception.answer(move.state, TransferFailed())
        return reception.dialogue.resume(move.state, result, reception.now())

    async def _keep_waiting(self, turn: Turn, move: Move[State], errand: Errand) -> Move[State]:
        reception, again = self._reception, errand.awaited
        errand.awaited = True
        self._post(e.ToolAwaited(self._now))
        if tool := move.tool:
            name = self._setup.tuning.sound(move.step, tool.step_sound, tool.name, tool.tool_sound)
            move = reception.dialogue.waiting(move, again, reception.now())
            await self._say(turn, move)
        else:
            name = reception.site.profile.transfers.hold_sound
            if again:
                self._take(Given(move, 0))
                await self._reassure(turn, move)
        sound = reception.sounds.pcm(name)
        patience = REASSURE_OVER_SOUND if move.tool else REASSURE_RINGING
        while not errand.task.done():
            if sound:
                self._services.to_media(m.Fill(self.id, turn.id, turn.onset, name, sound))
            seconds = turn.reply.seconds_left + (patience if sound else REASSURE_IN_SILENCE)
            await asyncio.wait([errand.task], timeout=seconds)
            if not errand.task.done():
                await self._reassure(turn, move)
        return move

    async def _reassure(self, turn: Turn, move: Move[State]) -> None:
        lines = self._reception.dialogue.reassurance(move, self._reception.now())
        turn.reply.lines += lines
        await self._render(turn, move, lines)

    async def _say(
        self, turn: Turn, move: Move[State], opening: Speech | None = None, ending: Ending = None
    ) -> None:
        turn.queue(move)
        self._follow_playout(turn)
        await self._render(turn, move, move.lines, opening, ending)

    async def _render(
        self,
        turn: Turn,
        move: Move[State],
        lines: tuple[Line, ...],
        opening: Speech | None = None,
        ending: Ending = None,
    ) -> None:
        for index, line in enumerate(lines):
            priority = Priority.AHEAD if index else Priority.COMMITTED
            speech = (None if index else opening) or await self._speech(line, move.pace, priority)
            if self._turn is turn:
                clause = turn.reply.add(speech, move.gain, ending)
                self._services.to_media(m.Play(self.id, turn.id, turn.onset, clause))

    async def _speech(self, line: Line, pace: float, priority: Priority) -> Speech:
        asked = self._now
        speech = await self._services.speech(self.id, line, pace, priority)
        if priority is not Priority.AHEAD and self._now > asked:
            self.events.append(e.Synthesised(self._now, round(self._now - asked, 2)))
        return speech

    def _follow_playout(self, turn: Turn) -> None:
        reply = turn.reply
        for line in reply.lines[: reply.lines_heard]:
            if line.tells and not any(
                later.tells == line.tells for later in reply.lines[reply.lines_heard :]
            ):
                self._errands.told(line.tells)
        if self._turn is turn and (move := turn.due()):
            self._take(Given(move, 0))
        if self._turn is turn and (turn.firm or turn.first_line is not None) and turn.part != reply.part:
            turn.part = reply.part
            self._post(e.PartReached(self._now, turn.part))

    def _take(self, given: Given) -> None:
        self._given, self._planned, move = given, None, given.move
        if not move.tool:
            self._meanwhile = None
            self._errands.drop_reads()
        self._policy, expectation = self._step_policy(), self._expectation
        self._services.to_media(m.Listen(self.id, self._policy, self._guard))
        keys = max(expectation.lengths, default=KEYS.get(expectation.kind, 1))
        self._post(e.StepEntered(self._now, move.step, self._policy, keys, move.turn, expectation.kind))

    def _step_policy(self) -> TurnPolicy:
        move = self._given.move
        return self._setup.tuning.policy(self._setup.policy, move.step, move.turn)

    def _finish(self, turn: Turn) -> None:
        self._end(turn)
        self._given = Given(self._given.move)
        if self._given.move.expect is None:
            self._leave()
            self.events.append(e.Acted(self._now, "hangup"))
            self._services.to_media(m.HangUp(self.id))

    def _cut_short(self, turn: Turn) -> None:
        self._end(turn)
        if turn.first_line is None:
            return
        move, wrote = self._given.move, any(line.tells for line in turn.reply.lines)
        if move.action == "hangup" and not wrote:
            self._given = turn.before  # "oh, one more thing" over the goodbye: go on from where it was
        else:
            self._given = Given(move, max(0, turn.reply.lines_heard - turn.first_line))

    def _end(self, turn: Turn) -> None:
        self._turn = None
        if turn.reply.lines:
            self.events.append(e.Said(self._now, turn.id, *turn.reply.transcript()))

    def _leave(self) -> None:
        self._leaving = True
        for task in self._tasks.values():
            task.cancel()

    def _start(self, name: str, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        """Each name has one task at a time: a newer one makes the older pointless."""
        if name in self._tasks:
            self._tasks[name].cancel()
        asking.set(lambda question: self._ear.ask(question, self._priority))
        task = self._tasks[name] = asyncio.create_task(work)
        task.add_done_callback(self._check)
        return task

    def _check(self, task: "asyncio.Task[Any]") -> None:
        if not task.cancelled() and (error := task.exception()):
            self.abandon(error)


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():
        await asyncio.sleep(FRAME / 2)
