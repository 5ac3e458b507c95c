"""Joins the dialogue to its site, its tools and understanding. Calls and `chat` share it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, datetime
from typing import Any, TypeVar

import phonenumbers

from appliance.calls.understanding import understand
from appliance.demo.seed import seed
from appliance.dialogue.engine import Dialogue
from appliance.dialogue.meaning import Expectation, Meaning
from appliance.dialogue.moves import Input, Line, Move
from appliance.dialogue.state import State
from appliance.dialogue.understanding import Understander
from appliance.errors import Problem
from appliance.languages import load_language
from appliance.records.closure import closure_notice
from appliance.records.database import Database
from appliance.site.loading import load_site
from appliance.site.settings import Settings
from appliance.tools.embedded import EmbeddedScheduler
from appliance.tools.toolbox import Toolbox
from models.llm import Answer, Question

Result = TypeVar("Result")


class Reception:
    """One for all calls: each call's own state travels in its moves."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        ask: Callable[[Question], Awaitable[Answer]],
        language_code: str | None = None,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        self.site = load_site(settings.site, language_code)
        self.language = load_language(self.site.language)
        self.understander = Understander(self.language, self.site.vocabulary)
        self._dialogue = Dialogue(self.site, self.language)
        self.apology = self._dialogue.script.stock("trouble")
        self._ask = ask
        self._clock = clock or (lambda: datetime.now(self.site.zone))
        self._database = database
        self._toolbox = Toolbox(
            database, EmbeddedScheduler(database, self.site.zone), self.site, self.language
        )
        self._worker = ThreadPoolExecutor(1, "database")  # the connection takes one user at a time
        self._demo = settings.demo
        self._seeded: date | None = None
        self._seed()

    def now(self) -> datetime:
        moment = self._clock()
        return moment.astimezone(self.site.zone).replace(tzinfo=None) if moment.tzinfo else moment

    async def start(self, dialled: str, caller_id: str) -> Move[State]:
        flow = self.site.flow_for(dialled)
        if flow is None:
            raise Problem(f"No flow answers {dialled!r}; add it under numbers in site.yaml.")
        await self._work(self._seed)
        closure = await self._work(closure_notice, self._database)
        move = self._dialogue.start(flow, self.now(), self._national(caller_id), closure)
        return await self._run_tools(move, ("read",))

    async def understand(self, text: str, expectation: Expectation) -> Meaning:
        return await understand(self.understander, text, expectation, self.now(), self._ask)

    async def answer(self, state: State, given: Input) -> Move[State]:
        """Has no side effects. The move has lines to say, or else a write for `settle`."""
        return await self._run_tools(self._dialogue.answer(state, given, self.now()), ("read",))

    async def settle(self, move: Move[State]) -> Move[State]:
        """Runs the move's writes. Call it once, when the turn has ended, and do not cancel it."""
        return await self._run_tools(move, ("read", "write"))

    def fixed_lines(self) -> Iterable[Line]:
        """What can be rendered ahead, the most used first. None holds a patient's details."""
        return dict.fromkeys(self._dialogue.script.fixed_lines())

    async def _run_tools(self, move: Move[State], kinds: tuple[str, ...]) -> Move[State]:
        while move.tool and move.tool.kind in kinds:
            result = await self._work(self._toolbox.run, move.tool, self.now())
            move = self._dialogue.resume(move.state, result, self.now())
        return move

    async def _work(self, job: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._worker, job, *arguments)

    def _seed(self) -> None:
        now = self.now()
        if self._demo and self._seeded != now.date():
            seed(self._database, self.site, now)
            self._seeded = now.date()

    def _national(self, caller_id: str) -> str:
        """A phone number as the caller would say it; any other caller ID as it came."""
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(caller_id, self.site.profile.country)
            if caller_id.lstrip("+").isdigit() and phonenumbers.is_valid_number_for_region(
                number, self.site.profile.country
            ):
                national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
                return phonenumbers.normalize_digits_only(national)
        return caller_id
