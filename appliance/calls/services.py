"""What all calls share."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from appliance.calls.conversation import Reception
from appliance.calls.phrasebook import Phrasebook
from appliance.dialogue.moves import Line
from appliance.inference.client import InferenceClient
from appliance.inference.jobs import Priority, Synthesise
from appliance.media.messages import ForCall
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

    async def speech(self, call: str, line: Line, pace: float, priority: Priority) -> Speech:
        ready = self.phrasebook.get(line.spoken) if pace == 1 else None
        speech: Speech = ready or await self.inference.run(call, Synthesise(line.spoken, pace), priority)
        return speech
