"""One call: feeds events to the turn machine, and carries out what it decides."""

import asyncio
import logging
import traceback
from collections.abc import Coroutine
from dataclasses import dataclass, field, replace
from typing import Any

from appliance import events as e
from appliance.calls.delivery import Delivery
from appliance.calls.ear import Ear
from appliance.calls.errands import Errands, is_protected
from appliance.calls.services import Services, asking
from appliance.calls.speaking import speaking
from appliance.calls.trace import Trace
from appliance.calls.turn import Given, Turn
from appliance.dialogue.meaning import Expectation
from appliance.dialogue.moves import Heard, Input, Keyed, Line, Move, Overdue, Silence
from appliance.dialogue.state import State
from appliance.dialogue.waiting import overrides, worth_keeping
from appliance.inference.jobs import Priority
from appliance.media import messages as m
from appliance.site.tuning import Tuning
from appliance.turns.machine import TurnMachine
from appliance.turns.policy import TurnPolicy
from models.tts import Speech

KEYS = {"birth_date": 8, "digits": 20}
QUICK_READ = 0.1  # seconds; one done by then has its reply rendered before the turn ends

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
        self.trace, self.tuning = Trace(), setup.tuning
        self.services, self._setup = speaking(services, greeting.state.language), setup
        self._ear = Ear(call, self.services, self.events.append, setup.llm_delay)
        self.errands = Errands(call, services, self.events.append, lambda: self.now)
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
            self.follow_playout(turn)
        for event in frame.events:
            self._ear.tape.mark(event)
            if isinstance(event, e.ReplyFinished) and self._turn and self._turn.id == event.reply:
                self._finish(self._turn)
            self.post(event)
        self.post(e.Tick(self.now))

    async def close(self) -> None:
        """The caller has gone. A write under way still runs to its end, and is recorded."""
        self.leave()
        if self._turn:
            self._end(self._turn)
        await self.errands.close()

    def abandon(self, error: BaseException) -> None:
        """Media apologises and sends the caller to staff. The error's message may quote them, so omit it."""
        if not self._leaving:
            self.leave()
            place = traceback.extract_tb(error.__traceback__)[-1]
            log.error(
                "A call went to staff after %s at %s:%s.", type(error).__name__, place.filename, place.lineno
            )
            self.events.append(e.Acted(self.now, "fault"))
            self.services.to_media(m.Abandon(self.id))

    @property
    def now(self) -> float:
        return self._ear.tape.now

    @property
    def turn_stands(self) -> bool:
        return self._machine.turn_stands

    @property
    def _expectation(self) -> Expectation:
        return self._given.move.expect or Expectation("open")

    @property
    def _priority(self) -> Priority:
        return Priority.COMMITTED if self._turn else Priority.SPECULATIVE

    def post(self, event: e.Event) -> None:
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
                self.services.inference.promote(self.id)
                self._start("reply", self._respond(self._turn, decision))
            case e.Resume():
                self.services.to_media(m.GoOn(self.id, decision.onset))
            case e.Drop() if self._turn:
                self.services.to_media(m.Forget(self.id, decision.reply))
                self._tasks["reply"].cancel()
                self._cut_short(self._turn)
            case e.GuardChanged():
                self._guard = decision.guard
                self.services.to_media(m.Listen(self.id, self._policy, self._guard))

    async def _recognise(self, look: e.Recognise) -> None:
        words = await self._ear.recognise(look, self._expectation, over_agent=self._turn is not None)
        words = replace(words, text=self.services.reception.mask(words.text))
        if self._planned and words.text and self._planned[0] != self._key("speech", words.text):
            self._planned[1].cancel()
        self.post(words)

    async def _score(self, request: e.ScoreTurn) -> None:
        self.post(await self._ear.score(request))

    # Working out a reply. Nothing here has a side effect.

    def _key(self, kind: e.TurnKind, text: str) -> object:
        return kind, text, id(self._given.move), self._given.lines_heard

    def _plan(self, kind: e.TurnKind, text: str) -> "asyncio.Task[_Plan]":
        key = self._key(kind, text)
        if not self._planned or self._planned[0] != key or self._planned[1].cancelling():
            self._planned = key, self._start("plan", self._work_out(kind, text))
        return self._planned[1]

    async def _work_out(self, kind: e.TurnKind, text: str) -> _Plan:
        reception, move, heard = self.services.reception, self._given.move, self._given.lines_heard
        given: Input
        if kind == "speech":
            given = Heard(await reception.understand(text, self._expectation), heard)
        else:
            given = Keyed(text, heard) if kind == "keys" else Silence(held=kind == "held")
        if not overrides(reception.site, move, given):
            if is_protected(move):
                return _Plan(move, meanwhile=worth_keeping(given) if move.tool else None)
            if self.now > 60 * reception.site.profile.longest_call_minutes:
                given = Overdue()
        move = reception.answer(move.state, given)
        while move.tool and move.tool.kind == "read" and reception.site.tools[move.tool.name].early:
            read = self.errands.start(move).task
            await asyncio.wait([read], timeout=QUICK_READ)
            if not read.done():
                break
            move = reception.dialogue.resume(move.state, read.result(), reception.now())
        if move.tool or move.thought or not move.lines:
            return _Plan(move)
        return _Plan(move, await self.speech(move.lines[0], move.pace, self._priority))

    # Replying.

    async def _respond(self, turn: Turn, commit: e.Commit) -> None:
        await self._deliver(turn, await asyncio.shield(self._plan(commit.kind, commit.text)))

    async def _deliver(self, turn: Turn, plan: _Plan) -> None:
        self._meanwhile = plan.meanwhile or self._meanwhile
        await Delivery(self, turn).run(plan.move, plan.opening, self._meanwhile)

    async def speech(self, line: Line, pace: float, priority: Priority) -> Speech:
        asked = self.now
        speech = await speaking(self.services, line.language).speech(self.id, line, pace, priority)
        if priority is not Priority.AHEAD and self.now > asked:
            self.events.append(e.Synthesised(self.now, round(self.now - asked, 2)))
        return speech

    def follow_playout(self, turn: Turn) -> None:
        reply = turn.reply
        for line in reply.lines[: reply.lines_heard]:
            if line.tells and not any(
                later.tells == line.tells for later in reply.lines[reply.lines_heard :]
            ):
                self.errands.told(line.tells)
        if self._turn is turn and (move := turn.due()):
            self.take(Given(move, 0))
        if self._turn is turn and (turn.firm or turn.first_line is not None) and turn.part != reply.part:
            turn.part = reply.part
            self.post(e.PartReached(self.now, turn.part))

    def take(self, given: Given) -> None:
        self._given, self._planned, move = given, None, given.move
        self._listen_in(move.state.language)
        if not move.tool:
            self._meanwhile = None
            self.errands.drop_reads()
        self._policy, expectation = self._step_policy(), self._expectation
        self.services.to_media(m.Listen(self.id, self._policy, self._guard))
        keys = max(expectation.lengths, default=KEYS.get(expectation.kind, 1))
        self.post(e.StepEntered(self.now, move.step, self._policy, keys, move.turn, expectation.kind))

    def _listen_in(self, language: str) -> None:
        if (services := speaking(self.services, language)) is not self.services:
            self.services, tape = services, self._ear.tape
            self._ear = Ear(self.id, services, self.events.append, self._setup.llm_delay)
            self._ear.tape = tape

    def _step_policy(self) -> TurnPolicy:
        move = self._given.move
        return self.tuning.policy(self._setup.policy, move.step, move.turn)

    def _finish(self, turn: Turn) -> None:
        self._end(turn)
        self._given = Given(self._given.move)
        if self._given.move.expect is None:
            self.leave()
            self.events.append(e.Acted(self.now, "hangup"))
            self.services.to_media(m.HangUp(self.id))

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
        self._turn, turn.over = None, True
        if turn.reply.lines:
            self.events.append(e.Said(self.now, turn.id, *turn.reply.transcript()))

    def leave(self) -> None:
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
