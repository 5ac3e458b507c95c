"""What all calls share."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from appliance.calls.conversation import Reception
from appliance.calls.phrasebook import Phrasebook
from appliance.calls.thinking import Talker, talk_for
from appliance.dialogue.converse.offers import briefing_for
from appliance.dialogue.moves import Line
from appliance.inference.client import InferenceClient, InferenceFailed
from appliance.inference.jobs import Priority, Synthesise
from appliance.media.messages import ForCall
from appliance.site.flows import Converse
from appliance.site.routes import run_by
from models.llm import Answer, Question
from models.tts import Speech

# Understanding is shared and knows no call, so the call whose task asks the LLM is found here.
asking: ContextVar[Callable[[Question], Awaitable[Answer]]] = ContextVar("asking")


@dataclass(frozen=True)
class Services:
    reception: Reception
    inference: InferenceClient
    phrasebook: Phrasebook
    to_media: Callable[[object], None]
    legs: dict[str, Callable[[ForCall], None]] = field(default_factory=dict)  # who gets each leg's messages

    def talker(self, call: str) -> Talker:
        return lambda talk: self.inference.stream(call, talk, Priority.COMMITTED)

    async def wake_talker(self, call: str, dialled: str) -> None:
        """Has it load and read its instructions during the greeting, if that leads to a `converse` step."""
        site = self.reception.site
        steps = (
            step
            for flow in run_by(site, site.flow_for(dialled) or "", set())
            for step in site.flows[flow].steps
        )
        if step := next((step for step in steps if isinstance(step, Converse)), None):
            with suppress(InferenceFailed):  # the caller's first turn will meet the same fault
                await self.inference.run(call, talk_for(briefing_for(site, step)), Priority.BACKGROUND)

    async def speech(self, call: str, line: Line, pace: float, priority: Priority) -> Speech:
        ready = self.phrasebook.get(line.spoken) if pace == 1 else None
        work = Synthesise(line.spoken, pace, language=self.reception.language.code)
        speech: Speech = ready or await self.inference.run(call, work, priority)
        if not (speech and speech.pcm):  # it would be silence that counts as said
            raise InferenceFailed("the voice gave no sound")
        return speech
