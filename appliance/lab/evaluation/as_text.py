"""Plays a case against the real dialogue, tools and models, with typed turns and a database of its own."""

import asyncio
import time
import uuid
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, closing
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from appliance import events as e
from appliance.calls.conversation import Reception
from appliance.calls.thinking import Talker, talk_for
from appliance.dialogue.converse.offers import briefing_for
from appliance.dialogue.moves import Heard, Move
from appliance.dialogue.state import State
from appliance.inference.loading import load_llm
from appliance.inference.talking import load_talker
from appliance.lab.evaluation import hospital
from appliance.lab.evaluation.caller import SyntheticCaller
from appliance.lab.evaluation.case import Case
from appliance.lab.evaluation.reckless import Reckless
from appliance.lab.evaluation.systems import System
from appliance.lab.evaluation.transcript import Call, Turn
from appliance.languages import load_language
from appliance.records.database import open_database
from appliance.records.store import Store
from appliance.site.settings import Settings
from appliance.tools.systems import Systems
from models import ModelError
from models.llama import Aborted
from models.llm import Answer, Llm, Question
from models.talker import Spent, Talk, Use

NOW = datetime(2027, 1, 4, 10)  # a Monday; fixed, so that a model reads the same words in every run


class Models:
    """Loads each model once, and before a call's clocks start."""

    def __init__(self) -> None:
        self._loaded: dict[object, Any] = {}

    def llm(self, system: System, language: str) -> Llm | None:
        if system.rules_alone:
            return None
        key = (repr(system.settings.models.model_dump(exclude={"converse"})), language)
        if key not in self._loaded:
            self._loaded[key] = load_llm(system.settings, load_language(language))
        llm: Llm = self._loaded[key]
        return llm

    def talker(self, system: System, case: Case, seed: int, late: Callable[[], bool]) -> Talker | None:
        if system.mode == "flows":
            return None
        if system.reckless:
            return Reckless(case, seed)
        key = (repr(system.settings.models), "converse")
        if key not in self._loaded:
            self._loaded[key] = load_talker(system.settings)
        for step in case.site.conversing_steps[:1]:  # as a live call does during its greeting
            list(self._loaded[key].reply(talk_for(briefing_for(case.site, step))))

        async def talker(talk: Talk) -> AsyncGenerator[str | Use | Spent, None]:
            with closing(self._loaded[key].reply(talk, late)) as pieces:
                for piece in pieces:
                    yield piece

        return talker


class _Watched(Reception):
    """Notes each clause as it is ready, which `settle` gives only as a whole reply."""

    clauses: list[tuple[float, str]]

    async def think(
        self, move: Move[State], talker: Talker, note: Callable[[e.Event], None], at: Callable[[], float]
    ) -> AsyncGenerator[Move[State], None]:
        async with aclosing(super().think(move, talker, note, at)) as moves:
            async for move in moves:
                self.clauses += [(time.monotonic(), line.text) for line in move.lines]
                yield move


class TextCall:
    def __init__(self, system: System, case: Case, models: Models, seconds: float, seed: int) -> None:
        self._system, self._case, self._seconds = system, case, seconds
        self._call, self._began = Call(), float("inf")
        self._llm = models.llm(system, case.scenario.language)
        self._talker = models.talker(system, case, seed, lambda: self._elapsed() > seconds)

    def run(self, site: Path) -> Call:
        with TemporaryDirectory() as name:
            # Built from nothing, so that no file or variable of the user's can name a real system.
            settings = Settings.model_construct(state_dir=Path(name), key_file=Path(name) / "key", site=site)
            with closing(open_database(settings)) as database:
                database.execute("PRAGMA synchronous = OFF")
                hospital.set_up(database, self._case)
                asyncio.run(self._place(Systems(settings, Store(database))))
                self._call.diary = hospital.read_diary(database, self._case)
        return self._call

    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def _now(self) -> datetime:
        return NOW + timedelta(seconds=max(0.0, self._elapsed()))

    async def _ask(self, question: Question) -> Answer:
        assert self._llm
        answer = self._llm.answer(question)
        assert answer, "nothing aborts it"
        return answer

    async def _place(self, systems: Systems) -> None:
        call, caller, name = self._call, SyntheticCaller(self._case), uuid.uuid4().hex
        reception, dialled = (
            _Watched(systems, self._ask, clock=self._now),
            hospital.DIALLED[self._system.mode],
        )
        self._began, cpu = time.monotonic(), time.process_time()
        try:
            move = await self._agent_turn(reception, name, await reception.start(dialled, ""))
            while move.expect and not move.transfer and (reply := caller.answer(call.turns[-1].text)):
                call.turns.append(Turn("caller", reply.text, self._elapsed(), self._elapsed(), reply.act))
                if self._llm:
                    meaning = await reception.understand(reply.text, move.expect)
                else:
                    meaning = reception.understander.read(reply.text, move.expect, reception.now())
                move = await self._agent_turn(reception, name, reception.answer(move.state, Heard(meaning)))
            call.transfer = move.target
        except Aborted:
            call.limit = f"the call's length ({self._seconds:g} s)"
        except ModelError as error:
            call.gave_up = f"a model failed: {error}"
        finally:
            call.seconds, call.cpu_seconds = self._elapsed(), time.process_time() - cpu
            await systems.ledger.call_ended(name)
            await systems.close()
        call.caller_fault, call.gave_up = caller.fault, call.gave_up or caller.gave_up
        if len(call.turns) > 2:
            call.first_audio = call.turns[2].start - call.turns[1].end

    async def _agent_turn(self, reception: _Watched, name: str, move: Move[State]) -> Move[State]:
        call = self._call
        reception.clauses = [(time.monotonic(), line.text) for line in move.lines if move.thought]

        def add(text: str) -> None:
            start = reception.clauses[0][0] - self._began if reception.clauses else self._elapsed()
            call.turns.append(Turn("agent", text, start, self._elapsed()))

        try:
            move = await reception.settle(
                name,
                move,
                self._talker,
                lambda event: call.note({"event": type(event).__name__, **asdict(event)}),
            )
        except (Aborted, ModelError):
            if reception.clauses:
                add(" ".join(text for _, text in reception.clauses))
            raise
        add(" ".join(line.text for line in move.lines))
        return move
