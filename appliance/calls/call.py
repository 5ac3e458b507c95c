"""One call: feeds events to the turn machine, and carries out what it decides."""

import asyncio
import logging
import traceback
from collections.abc import Coroutine
from dataclasses import dataclass, field, replace
from typing import Any

from appliance import events as e
from appliance.calls.reply import Reply
from appliance.calls.services import Services, asking
from appliance.calls.tape import AFTER, Tape
from appliance.dialogue.meaning import Expectation, Meaning
from appliance.dialogue.moves import Heard, Input, Keyed, Line, Move, Silence, TransferFailed
from appliance.dialogue.state import State
from appliance.inference.jobs import Priority, Score, Transcribe
from appliance.inference.loading import bias_for
from appliance.media import messages as m
from appliance.turns.evidence import Completeness, Cue
from appliance.turns.machine import TurnMachine
from appliance.turns.policy import TurnPolicy, resolve
from models.audio import TELEPHONE_RATE
from models.llm import Answer, Question
from models.tts import Speech

TAKEN = TELEPHONE_RATE * 2 // 5  # samples of a reply after which the dialogue has moved on
OUTCOMES = ("booked", "rescheduled", "cancelled", "callback")
KEYS = {"birth_date": 8, "digits": 20}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Plan:
    move: Move[State]
    opening: Speech | None = None  # its first line


@dataclass
class _Turn:
    """Our turn, from the commit until its reply has ended."""

    id: int
    onset: int
    before: Move[State]
    before_heard: int | None
    move: Move[State] | None = None
    reply: Reply = field(default_factory=lambda: Reply(()))
    owed: int = 0  # lines of an earlier reply put in front of this one's
    taken: bool = False
    wrote: bool = False
    part: e.Part = "statement"


class Call:
    def __init__(
        self, call: str, greeting: Move[State], services: Services, policy: TurnPolicy, llm_delay: float = 0.0
    ) -> None:
        self.id = call
        self.events: list[e.Event] = []
        self._services, self._reception = services, services.reception
        self._site_policy, self._llm_delay = policy, llm_delay
        self._policy, self._guard = resolve(policy, greeting.turn), e.Guard.EAGER
        self._machine = TurnMachine(self._policy)
        self._tape = Tape()
        self._move = greeting  # the last that the caller has been given
        self._lines_heard: int | None = None
        self._owed: tuple[Line, ...] = ()
        self._turn: _Turn | None = _Turn(1, 0, greeting, None)
        self._planned: tuple[object, asyncio.Task[_Plan]] | None = None
        self._writing: asyncio.Task[Move[State]] | None = None
        self._tasks: dict[str, asyncio.Task[Any]] = {}
        self._leaving = False
        services.to_media(m.Answer(call, self._policy))
        self._start("reply", self._speak(self._turn, _Plan(greeting), firm=True))

    def frame(self, frame: m.Frame) -> None:
        self._tape.record(frame.pcm, frame.score)
        if (turn := self._turn) and turn.id == frame.reply and turn.reply.played != frame.played:
            turn.reply.played = frame.played
            self._follow_playout(turn)
        for event in frame.events:
            self._tape.mark(event)
            if isinstance(event, e.ReplyFinished) and self._turn and self._turn.id == event.reply:
                self._finish(self._turn)
            self._post(event)
        self._post(e.Tick(self._tape.now))

    async def close(self) -> None:
        """The caller has gone. A write under way still runs to its end, and is recorded."""
        self._leaving = True
        for task in self._tasks.values():
            task.cancel()
        if self._turn:
            self._end(self._turn)
        if self._writing:
            await asyncio.wait([self._writing])

    def _post(self, event: e.Event) -> None:
        if not isinstance(event, e.Tick):
            self.events.append(event)
        for decision in self._machine.handle(event):
            self.events.append(decision)
            self._carry_out(decision)

    def _carry_out(self, decision: e.Decision) -> None:
        match decision:
            case e.Recognise():
                self._start("recognise", self._recognise(decision))
            case e.ScoreTurn():
                self._start("score", self._score(decision))
            case e.Prepare() if not self._leaving:
                self._plan("speech", decision.text)
            case e.Commit() if not self._leaving or decision.kind == "refusal":
                self._leaving = False
                self._turn = _Turn(decision.reply, decision.onset, self._move, self._lines_heard)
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

    # Listening.

    @property
    def _expectation(self) -> Expectation:
        return self._move.expect or Expectation("open")

    async def _recognise(self, look: e.Recognise) -> None:
        reception, expectation = self._reception, self._expectation
        earlier, audio = self._tape.speech_for(look)
        bias = bias_for(reception.understander, expectation)
        if not self._turn:  # with nothing to stop, a doubtful "stop" is more likely a sneeze
            bias = replace(bias, stop_words=())
        work = Transcribe(audio, bias, self._tape.surely_speech(look))
        text = f"{earlier} {await self._services.inference.run(self.id, work, self._priority)}".strip()
        self._tape.recognised(look, text)
        meaning = reception.understander.read(text, expectation, reception.now())
        # Words that may be set aside, or left to wait for long, could be an emergency that only the LLM sees.
        if not meaning.settled and (look.thorough or meaning.completeness is Completeness.HOLD):
            meaning = await reception.understand(text, expectation)
        if self._planned and text and self._planned[0] != self._key("speech", text):
            self._planned[1].cancel()
        self._post(_transcribed(self._tape.now, look.look, text, meaning, expectation))

    async def _score(self, request: e.ScoreTurn) -> None:
        audio = self._tape.between(max(request.start - 0.5, request.end - 8), request.end + AFTER)
        finished = await self._services.inference.run(self.id, Score(audio), Priority.SPECULATIVE)
        self._post(e.TurnScored(self._tape.now, request.look, round(finished, 3)))

    async def _ask(self, question: Question) -> Answer:
        asked = self._tape.now
        if self._llm_delay:
            await asyncio.sleep(self._llm_delay)
        answer: Answer = await self._services.inference.run(self.id, question, self._priority)
        self.events.append(e.LlmAnswered(self._tape.now, question.text, round(self._tape.now - asked, 2)))
        return answer

    @property
    def _priority(self) -> Priority:
        return Priority.COMMITTED if self._turn else Priority.SPECULATIVE

    # Working out a reply. Nothing here has a side effect.

    def _key(self, kind: e.TurnKind, text: str) -> object:
        return kind, text, id(self._move), self._lines_heard

    def _plan(self, kind: e.TurnKind, text: str) -> "asyncio.Task[_Plan]":
        key = self._key(kind, text)
        if not self._planned or self._planned[0] != key or self._planned[1].cancelling():
            self._planned = key, self._start("plan", self._work_out(kind, text))
        return self._planned[1]

    async def _work_out(self, kind: e.TurnKind, text: str) -> _Plan:
        if self._writing:
            await asyncio.shield(self._writing)
        given: Input
        if kind == "speech":
            given = Heard(await self._reception.understand(text, self._expectation), self._lines_heard)
        elif kind == "keys":
            given = Keyed(text, self._lines_heard)
        else:
            given = TransferFailed() if kind == "refusal" else Silence(held=kind == "held")
        move = await self._reception.answer(self._move.state, given)
        if move.tool or not move.lines:
            return _Plan(move)
        return _Plan(move, await self._services.speech(self.id, move.lines[0], move.pace, self._priority))

    # Replying.

    async def _respond(self, turn: _Turn, commit: e.Commit) -> None:
        plan = await asyncio.shield(self._plan(commit.kind, commit.text))
        if plan.move.tool:
            # No await lies between choosing the write and protecting it.
            turn.wrote, self._writing = True, asyncio.create_task(self._write(plan.move))
            self._announce_step()
            plan = _Plan(await asyncio.shield(self._writing))
        await self._speak(turn, plan, firm=commit.firm or turn.wrote)

    async def _write(self, move: Move[State]) -> Move[State]:
        self._move = move = await self._reception.settle(move)
        self._lines_heard = 0
        if move.action in OUTCOMES:
            self.events.append(e.Acted(self._tape.now, move.action))
            self._owed = move.lines[:1]
        return move

    async def _speak(self, turn: _Turn, plan: _Plan, firm: bool) -> None:
        move = turn.move = plan.move
        lines = move.lines
        if move.action == "transfer":  # the words and the act are one step
            lines = tuple(replace(line, role="notice") for line in lines)
        elif self._owed and not turn.wrote:
            lines, turn.owed = self._owed + lines, len(self._owed)
        turn.reply = Reply(lines, move.gain, leaving=move.expect is None)
        if firm or turn.reply.part == "notice":
            self._take(turn)
            self._follow_playout(turn)
        for index, line in enumerate(lines):
            speech = plan.opening if index == turn.owed else None
            priority = Priority.AHEAD if index else Priority.COMMITTED
            speech = speech or await self._services.speech(self.id, line, move.pace, priority)
            if self._turn is turn:
                self._services.to_media(m.Play(self.id, turn.id, turn.onset, turn.reply.add(speech)))

    def _follow_playout(self, turn: _Turn) -> None:
        if turn.reply.played >= TAKEN:
            self._take(turn)
        if turn.taken and self._turn is turn and turn.part != turn.reply.part:
            turn.part = turn.reply.part
            self._post(e.PartReached(self._tape.now, turn.part))

    def _take(self, turn: _Turn) -> None:
        if not turn.taken:
            assert turn.move
            turn.taken, self._move, self._planned = True, turn.move, None
            self._announce_step()

    def _announce_step(self) -> None:
        self._policy, expectation = resolve(self._site_policy, self._move.turn), self._expectation
        self._services.to_media(m.Listen(self.id, self._policy, self._guard))
        keys = max(expectation.lengths, default=KEYS.get(expectation.kind, 1))
        self._post(e.StepEntered(self._tape.now, self._move.step, self._policy, keys))

    def _finish(self, turn: _Turn) -> None:
        self._take(turn)
        self._end(turn)
        self._lines_heard, move = None, self._move
        if move.expect is None:
            self._leaving = True
            self.events.append(e.Acted(self._tape.now, "transfer" if move.number else "hangup", move.target))
            self._services.to_media(m.Transfer(self.id, move.number) if move.number else m.HangUp(self.id))

    def _cut_short(self, turn: _Turn) -> None:
        self._end(turn)
        if turn.taken and self._move.expect is None and not turn.wrote:
            # "Oh, one more thing" over the goodbye: the call goes on from where it was.
            self._move, self._lines_heard = turn.before, turn.before_heard
        elif turn.taken:
            self._lines_heard = max(0, turn.reply.lines_heard - turn.owed)

    def _end(self, turn: _Turn) -> None:
        self._turn = None
        if turn.reply.lines:
            self.events.append(e.Said(self._tape.now, turn.id, *turn.reply.transcript()))
            if turn.reply.lines_heard and (turn.wrote or turn.owed):
                self._owed = ()  # the caller has been told what was done

    def _start(self, name: str, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        """Each name has one task at a time: a newer one makes the older pointless."""
        if name in self._tasks:
            self._tasks[name].cancel()
        asking.set(self._ask)
        task = self._tasks[name] = asyncio.create_task(work)
        task.add_done_callback(self._check)
        return task

    def _check(self, task: "asyncio.Task[Any]") -> None:
        if not task.cancelled() and (error := task.exception()):
            self.abandon(error)

    def abandon(self, error: BaseException) -> None:
        """Media apologises and sends the caller to staff. The error's message may quote them, so omit it."""
        if not self._leaving:
            self._leaving = True
            place = traceback.extract_tb(error.__traceback__)[-1]
            log.error(
                "A call went to staff after %s at %s:%s.", type(error).__name__, place.filename, place.lineno
            )
            self.events.append(e.Acted(self._tape.now, "fault"))
            self._services.to_media(m.Abandon(self.id))


def _transcribed(
    at: float, look: int, text: str, meaning: Meaning, expectation: Expectation
) -> e.Transcribed:
    whole = meaning.completeness is Completeness.WHOLE
    answers = whole and (meaning.cue is not Cue.BACKCHANNEL or expectation.kind in ("yes_no", "choice"))
    found = meaning.intent or meaning.entries or meaning.when or meaning.topic or answers
    cue = meaning.cue if text else Cue.NOISE
    understood = meaning.settled and bool(found)
    return e.Transcribed(at, look, text, meaning.completeness, cue, meaning.words, answers, understood)
