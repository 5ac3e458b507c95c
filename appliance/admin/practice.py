"""The test chat's stand-ins: tools that change nothing, and models loaded only while they are needed."""

import asyncio
import gc
from collections.abc import AsyncGenerator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from functools import cache
from typing import Any, TypeVar

from appliance.demo import demo_folder
from appliance.dialogue.facts import TOOLS, Patient, Visit
from appliance.dialogue.moves import ToolCall, ToolResult
from appliance.languages import Language
from appliance.site.faults import Faults
from appliance.site.model import Site
from appliance.site.rosters import PATIENTS, read_patients
from appliance.site.settings import Settings
from appliance.site.tables import read_table
from appliance.tools.toolbox import Toolbox
from models.llm import Answer, Llm, Question
from models.talker import Spent, Talk, Talker, Use

LLM_IDLE = 300  # seconds
STAND_IN = "(example)"
Result = TypeVar("Result")


@cache
def fictional_patients(language: str) -> list[Patient]:
    """Those of that language's demo hospital."""
    table = read_table(demo_folder(language) / "patients.csv", PATIENTS, Faults())
    return read_patients(table, date.today())


class PracticeTools(Toolbox):
    """Runs no write, and knows only fictional patients, since its checks of identity count no tries."""

    def __init__(self, real: Toolbox, site: Site, language: Language, diary: dict[str, list[Visit]]) -> None:
        self._real, self._site, self._language, self._diary = real, site, language, diary

    async def run(self, call: str, tool: ToolCall) -> ToolResult:
        facts = tool.arguments
        # A site's own read about a patient might find a real one by a number that was typed.
        if tool.kind == "write" or (
            tool.name not in TOOLS and "patient" in self._site.tools[tool.name].needs
        ):
            return self._pretend(tool.name, facts)
        if tool.name == "verify_identity":
            known = fictional_patients(self._site.profile.language)
            patient = next((each for each in known if self._matches(each, facts)), None)
            return ToolResult("verified", {"patient": patient}) if patient else ToolResult("no_match")
        if tool.name == "find_appointments":
            booked = tuple(sorted(self._diary.get(facts["patient"].id, []), key=lambda visit: visit.start))
            return ToolResult("found", {"appointments": booked}) if booked else ToolResult("none")
        if tool.name == "find_openings":  # the real scheduler has never heard of this patient
            tool = replace(
                tool, arguments={name: value for name, value in facts.items() if name != "patient"}
            )
        return await self._real.run(call, tool)

    def _matches(self, patient: Patient, claim: Mapping[str, Any]) -> bool:
        known = patient.birth_date == claim["birth_date"] and patient.phone.endswith(
            str(claim["phone_ending"])
        )
        return known and self._language.names_match(claim["name"], patient.name)

    def _pretend(self, name: str, facts: Mapping[str, Any]) -> ToolResult:
        tool = self._site.tools[name]
        if tool.scheduling:
            booked = self._diary.setdefault(facts["patient"].id, [])
            if "appointment" in tool.needs and facts["appointment"] in booked:
                booked.remove(facts["appointment"])
            if "slot" in tool.needs:
                booked.append(facts["slot"])
        return ToolResult(tool.outcomes[0], dict.fromkeys(tool.gives, STAND_IN))


class ModelsOnDemand:
    """Loads, asks and frees the language models on one thread of their own."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._thread = ThreadPoolExecutor(1, "llm")
        self._llm: Llm | None = None
        self._talker: Talker | None = None
        self._idle: asyncio.TimerHandle | None = None

    async def ask(self, language: Language, question: Question) -> Answer:
        def answer() -> Answer | None:
            from appliance.inference.loading import load_llm  # slow to import, and most panels never chat

            self._llm = self._llm or load_llm(self._settings, language)
            return self._llm.answer(question)

        answered = await self._run(answer)
        assert answered, "nothing aborts it"
        return answered

    async def talk(self, talk: Talk) -> AsyncGenerator[str | Use | Spent, None]:
        """For a `converse` step."""

        def reply() -> list[str | Use | Spent]:
            from appliance.inference.talking import load_talker

            self._talker = self._talker or load_talker(self._settings)
            return list(self._talker.reply(talk))

        for piece in await self._run(reply):
            yield piece

    async def _run(self, job: Callable[[], Result]) -> Result:
        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(self._thread, job)
        finally:
            if self._idle:
                self._idle.cancel()
            self._idle = loop.call_later(LLM_IDLE, self._thread.submit, self._free)

    def _free(self) -> None:
        self._llm = self._talker = None
        gc.collect()  # their callbacks refer back to them
