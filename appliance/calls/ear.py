"""Turns one call's audio into words and turn scores, as the turn machine asks for them."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from appliance import events as e
from appliance.calls.services import Services
from appliance.calls.tape import AFTER, Tape
from appliance.dialogue.meaning import Expectation, Meaning
from appliance.inference.jobs import Priority, Score, Transcribe
from appliance.inference.loading import bias_for, has_llm
from appliance.turns.evidence import Completeness, Cue
from models.llm import Answer, Question


class Ear:
    def __init__(
        self, call: str, services: Services, note: Callable[[e.Event], None], llm_delay: float = 0.0
    ) -> None:
        self.tape = Tape()
        self._call, self._services, self._note, self._llm_delay = call, services, note, llm_delay

    async def recognise(self, look: e.Recognise, expectation: Expectation, over_agent: bool) -> e.Transcribed:
        reception, tape = self._services.reception, self.tape
        earlier, audio = tape.speech_for(look)
        bias = bias_for(reception.understander, expectation)
        if not over_agent:  # with nothing to stop, a doubtful "stop" is more likely a sneeze
            bias = replace(bias, stop_words=())
        work = Transcribe(audio, bias, tape.surely_speech(look), reception.language.code)
        priority = Priority.COMMITTED if over_agent else Priority.SPECULATIVE
        heard = await self._services.inference.run(self._call, work, priority)
        text = reception.language.mask(f"{earlier} {heard}".strip())  # joined first: a number may span both
        tape.recognised(look, text)
        meaning = reception.understander.read(text, expectation, reception.now())
        # Words that may be set aside, or left to wait for long, could be an emergency that only the LLM sees.
        if not meaning.settled and (look.thorough or meaning.completeness is Completeness.HOLD):
            meaning = await reception.understand(text, expectation)
        return transcribed(tape.now, look.look, text, meaning, expectation)

    async def score(self, request: e.ScoreTurn) -> e.TurnScored:
        audio = self.tape.between(max(request.start - 0.5, request.end - 8), request.end + AFTER)
        finished = await self._services.inference.run(self._call, Score(audio), Priority.SPECULATIVE)
        return e.TurnScored(self.tape.now, request.look, round(finished, 3))

    async def ask(self, question: Question, priority: Priority) -> Answer:
        asked, reception = self.tape.now, self._services.reception
        if not has_llm(reception.systems.settings, reception.language):
            return Answer({})
        if self._llm_delay:
            await asyncio.sleep(self._llm_delay)
        answer: Answer = await self._services.inference.run(self._call, question, priority)
        self._note(e.LlmAnswered(self.tape.now, question.text, round(self.tape.now - asked, 2)))
        return answer


def transcribed(at: float, look: int, text: str, meaning: Meaning, expectation: Expectation) -> e.Transcribed:
    whole = meaning.completeness is Completeness.WHOLE
    answers = whole and (meaning.cue is not Cue.BACKCHANNEL or expectation.kind in ("yes_no", "choice"))
    found = meaning.intent or meaning.entries or meaning.when or meaning.topic or answers
    cue = meaning.cue if text else Cue.NOISE
    understood = meaning.settled and bool(found)
    return e.Transcribed(at, look, text, meaning.completeness, cue, meaning.words, answers, understood)
