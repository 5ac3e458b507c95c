"""The private talk with whoever answers a warm transfer: who is calling, why, and will they take it."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Literal

from appliance import events as e
from appliance.calls.answerer import Answerer
from appliance.calls.ear import Ear
from appliance.calls.leg import Leg
from appliance.calls.reply import Reply
from appliance.calls.services import Services
from appliance.dialogue.draft import YES_NO
from appliance.dialogue.meaning import Intent
from appliance.dialogue.moves import Line
from appliance.inference.jobs import Priority
from appliance.media import messages as m
from appliance.turns.policy import TurnPolicy
from models.tts import Speech

Verdict = Literal["accepted", "declined", "voicemail", "unconfirmed"]
Response = Verdict | Literal["again", "unclear", "wait"]
Rendered = list[tuple[Line, Speech]]

KEYS: dict[str, Response] = {"1": "accepted", "2": "declined"}  # any other asks to hear it again
MOST_ASKS = 3
LONGEST_ANSWER = 3.0  # seconds; a yes inside a longer speech is not an answer to us


async def render(services: Services, call: str, lines: tuple[Line, ...]) -> Rendered:
    """Into memory only. Nothing that staff say stops it, so each line is a notice."""
    return [
        (replace(line, role="notice"), await services.speech(call, line, 1.0, Priority.AHEAD))
        for line in lines
        if line.spoken.strip()
    ]


class Briefing:
    def __init__(self, leg: Leg, services: Services, details: Awaitable[Rendered]) -> None:
        self._leg, self._services, self._details = leg, services, details
        self._patience = services.reception.site.profile.transfers.accept_seconds
        self._ear = Ear(leg.id, services, lambda _: None)  # what staff say is no part of the call's record
        self._far = Answerer()
        self._counter = itertools.count(1)
        self._playing = 0  # a reply's id
        self._asked: float | None = None  # speech that begins after this moment answers the question
        self._withheld = False

    async def run(self) -> Verdict:
        """Raises LegOver if they hang up, and TimeoutError if they leave us on hold."""
        self._services.to_media(m.Listen(self._leg.id, TurnPolicy(), e.Guard.DEAF))
        response = await self._listen(lambda: self._far.has_greeted)
        response = response or await self._say(await self._stock("briefing_opening"))
        response = response or await self._tell()
        for _ in range(MOST_ASKS):
            if response == "again":
                response = await self._tell()
            if response in (None, "unclear", "wait"):
                response = await self._ask(aloud=response != "wait")
        if response == "accepted" and self._withheld and await self._tell() == "declined":
            response = "declined"
        if response == "accepted":
            self._play(await self._stock("briefing_joining"))
            while self._playing:  # to its end, so that no word of ours is left for the caller to hear
                await self._hear()
        match response:
            case "accepted" | "declined" | "voicemail":
                return response
        return "voicemail" if self._far.may_be_machine else "unconfirmed"

    async def _tell(self) -> Response | None:
        """The caller's details, for as long as nothing suggests a machine."""
        far, self._asked, response = self._far, None, None
        if not far.may_be_machine:
            response = await self._say(await self._details, stop=lambda: far.may_be_machine)
        self._withheld = far.may_be_machine
        return response

    async def _ask(self, aloud: bool) -> Response:
        far = self._far
        question = await self._stock("briefing_key_only" if far.may_be_machine else "briefing_question")
        self._asked = far.now
        response = await self._say(question) if aloud else None
        due = far.now + self._patience
        return (
            response
            or await self._listen(lambda: far.now >= due + (0 if far.has_paused else LONGEST_ANSWER))
            or "unconfirmed"
        )

    async def _stock(self, key: str) -> Rendered:
        reception = self._services.reception
        script = reception.dialogue.speakers[reception.language.code].script
        return await render(self._services, self._leg.id, script.stock(key))

    def _play(self, lines: Rendered) -> None:
        """A later reply takes the place of any that is still playing."""
        reply, self._playing = Reply(), next(self._counter)
        reply.lines = tuple(line for line, _ in lines)
        for _, speech in lines:
            self._services.to_media(m.Play(self._leg.id, self._playing, 0, reply.add(speech, ending="leave")))

    async def _say(self, lines: Rendered, stop: Callable[[], bool] = lambda: False) -> Response | None:
        self._play(lines)
        response = await self._listen(lambda: not self._playing or stop())
        if self._playing:
            self._services.to_media(m.Forget(self._leg.id, self._playing))
            self._playing = 0
        return response

    async def _listen(self, until: Callable[[], bool]) -> Response | None:
        far = self._far
        while not until():
            if response := await self._hear():
                return response
            spoke = self._asked is not None and far.began > self._asked and far.has_paused
            if spoke and not far.may_be_machine and (response := await self._spoken_answer()):
                return response
        return None

    async def _hear(self) -> Response | None:
        async with asyncio.timeout(self._patience):
            frame = await self._leg.frame()
        self._ear.tape.record(frame)
        self._far.hear(frame, briefing=bool(self._playing) and self._asked is None)
        response: Response | None = "voicemail" if self._far.is_recording else None
        for event in frame.events:
            self._ear.tape.mark(event)
            if isinstance(event, e.ReplyFinished) and event.reply == self._playing:
                self._playing = 0
            elif isinstance(event, e.KeyPressed):
                response = KEYS.get(event.key, "again")
        return response

    async def _spoken_answer(self) -> Response | None:
        """None for a noise, or if they went on while we were recognising it."""
        far, reception, ended = self._far, self._services.reception, self._far.ended
        if ended - far.began > LONGEST_ANSWER:
            return "unclear"
        look = e.Recognise(far.now, next(self._counter), far.began, ended)
        words = await self._ear.recognise(look, YES_NO, over_agent=True)
        while not self._leg.caught_up:
            if response := await self._hear():
                return response
        if far.speaking or far.ended != ended or far.may_be_machine:
            return None
        self._asked = ended
        if not words.text:
            return None
        meaning = reception.understander.read(words.text, YES_NO, reception.now())
        if meaning.intent is Intent.REPEAT:
            return "again"
        if meaning.intent is Intent.WAIT:
            return "wait"
        return "unclear" if meaning.yes is None else "accepted" if meaning.yes else "declined"
