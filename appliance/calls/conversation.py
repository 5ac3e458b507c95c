"""Joins the dialogue to its site, its tools and understanding. Calls and `chat` share it."""

import copy
import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import date, datetime

import phonenumbers

from appliance import events as e
from appliance.calls.thinking import Talker, parts_of
from appliance.calls.understanding import understand
from appliance.demo.seed import seed
from appliance.dialogue.engine import Dialogue, Opening
from appliance.dialogue.meaning import Expectation, Meaning
from appliance.dialogue.moves import Heard, Input, Keyed, Line, Move, Returned, Silence
from appliance.dialogue.state import State
from appliance.errors import Problem
from appliance.languages import load_language
from appliance.records.database import DatabaseError
from appliance.records.switches import closure_notice
from appliance.site.loading import load_site
from appliance.sounds.library import Sounds
from appliance.tools.systems import Systems
from appliance.tools.toolbox import Toolbox
from models.llm import Answer, Question
from models.talker import Spent

TYPED_KEYS = re.compile(r"[0-9*]|[0-9*]*#")


class Reception:
    """One for all calls to one version of the site: each call's own state travels in its moves."""

    def __init__(
        self,
        systems: Systems,
        ask: Callable[[Question], Awaitable[Answer]],
        language_code: str | None = None,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        """With a `language_code`, every call starts in that language, whatever number it dials."""
        folder = systems.settings.site_folder
        self.systems = systems
        self.site, self.sounds = load_site(folder, language_code), Sounds(folder)
        self.language = load_language(self.site.language)
        self.dialogue = Dialogue(self.site, self.language)
        self.understander = self.dialogue.understander
        speakers = self.dialogue.speakers
        own = speakers[self.site.profile.language]  # records and tasks are for staff
        self.toolbox = Toolbox(systems, own.site, own.language, self.now)
        # Media has one apology for all calls, and does not know their languages.
        self.apology = tuple(line for each in speakers.values() for line in each.script.stock("trouble"))
        self._ask, self._starts_in = ask, language_code
        self._clock = clock or (lambda: datetime.now(self.site.zone))
        self._seeded: date | None = None

    def speaking(self, code: str) -> "Reception":
        """The same reception, listening in that language. It answers a state in the state's own."""
        if code in ("", self.language.code):
            return self
        other, speaker = copy.copy(self), self.dialogue.speakers[code]
        other.site, other.language, other.understander = speaker.site, speaker.language, speaker.understander
        return other

    def mask(self, text: str) -> str:
        """A country's identifiers may be given in any language that the site speaks."""
        for speaker in self.dialogue.speakers.values():
            text = speaker.language.mask(text)
        return text

    def now(self) -> datetime:
        moment = self._clock()
        return moment.astimezone(self.site.zone).replace(tzinfo=None) if moment.tzinfo else moment

    async def prepare(self) -> None:
        """Fills the demo's diary, once a day."""
        now = self.now()
        if self.systems.settings.demo and self.site.profile.scheduler == "embedded":
            if self._seeded != now.date():
                with suppress(DatabaseError):  # with a full disk, calls must still be answered
                    await self.systems.store.run(seed, self.site, now, self.systems.settings.demo_language)
            self._seeded = now.date()

    async def start(
        self, dialled: str, caller_id: str, recorded: bool = False, returned: Returned | None = None
    ) -> Move[State]:
        flow = self.site.flow_for(dialled)
        if flow is None:
            raise Problem(f"No flow answers {dialled!r}; add it under numbers in site.yaml.")
        await self.prepare()
        closure = await self.systems.store.run(closure_notice)
        language = self._starts_in or self.site.language_for(dialled)
        return self.dialogue.start(
            flow, self.now(), Opening(self._national(caller_id), closure, recorded, returned, language)
        )

    async def understand(self, text: str, expectation: Expectation) -> Meaning:
        return await understand(self.understander, self.mask(text), expectation, self.now(), self._ask)

    def answer(self, state: State, given: Input) -> Move[State]:
        return self.dialogue.answer(state, given, self.now())

    async def read(self, move: Move[State], typed: str) -> Move[State]:
        """Answers a typed turn: nothing is silence, and keys are one digit or end in #."""
        assert move.expect
        if not typed:
            return self.answer(move.state, Silence())
        if TYPED_KEYS.fullmatch(typed):
            return self.answer(move.state, Keyed(typed.removesuffix("#")))
        meaning = await self.speaking(move.state.language).understand(typed, move.expect)
        return self.answer(move.state, Heard(meaning))

    async def think(
        self, move: Move[State], talker: Talker, note: Callable[[e.Event], None], at: Callable[[], float]
    ) -> AsyncGenerator[Move[State], None]:
        """A move for each clause that may be said. Stop at the first whose thought is not this one."""
        assert move.thought

        def on_cost(spent: Spent) -> None:
            note(e.LlmWrote(at(), spent.read, spent.written))

        language = self.speaking(move.state.language).language
        async with aclosing(parts_of(move.thought, talker, language, on_cost)) as parts:
            async for part in parts:
                yield (move := self.dialogue.consider(move, part, self.now()))

    async def settle(
        self,
        call: str,
        move: Move[State],
        talker: Talker | None = None,
        note: Callable[[e.Event], None] = lambda _: None,
    ) -> Move[State]:
        """The whole reply, for a reader, who cannot interrupt and misses no line."""
        said: tuple[Line, ...] = ()
        while True:
            for refusal in move.refused:
                note(e.LlmRefused(0.0, *refusal))
            if not (move.tool or move.thought):
                break
            if move.tool:
                move = self.dialogue.resume(move.state, await self.toolbox.run(call, move.tool), self.now())
                continue
            assert talker, "only a site that converses has thoughts"
            thought = move.thought
            async with aclosing(self.think(move, talker, note, float)) as moves:
                while move.thought is thought:
                    said, move = said + move.lines, await anext(moves)
        move = replace(move, lines=said + move.lines)
        for receipt in {line.tells for line in move.lines if line.tells}:
            await self.systems.ledger.told(receipt)
        return move

    def fixed_lines(self) -> Iterable[Line]:
        """What can be rendered ahead, the most used first. None holds a patient's details."""
        return dict.fromkeys(self.dialogue.speakers[self.language.code].script.fixed_lines())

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
