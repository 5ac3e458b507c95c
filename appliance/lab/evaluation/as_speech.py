"""Plays a case as a real-time call over SIP. The caller learns what was said only from the audio."""

import os
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from appliance.inference.loading import model_store
from appliance.lab.caller import Caller
from appliance.lab.clips import Clip, spoken
from appliance.lab.evaluation import hospital
from appliance.lab.evaluation.caller import SyntheticCaller
from appliance.lab.evaluation.case import Case
from appliance.lab.evaluation.transcript import Call, Turn
from appliance.lab.running import Appliance
from appliance.lab.signalling import CallRefused
from appliance.lab.speaker import Channel
from appliance.records.database import open_database
from appliance.site.settings import Settings
from models.audio import TELEPHONE_RATE, Audio
from models.stt import Bias, Whisper
from models.tts import Voice

# In seconds.
ANSWER_AFTER = 0.8  # the agent's last sound
TRANSCRIBE_AFTER = 0.3  # of silence
LONG_ENOUGH, BREATH = 5.0, 0.12  # a long reply is transcribed in pieces while it goes on
PATIENCE = 4.0  # of silence, after words that do not end a turn


class Senses:
    """The caller's own ear and voice, each on one thread so that packets keep their time."""

    def __init__(self, settings: Settings) -> None:
        store = model_store(settings)
        self._whisper, voice = (
            Whisper(store.folder("stt"), "en", 1),
            Voice(store.folder("caller_voice"), 1, True),
        )
        self._ear, self._mouth = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self.clip = cache(lambda text: self._mouth.submit(spoken, voice, text.replace("[", "(")))

    def transcribe(self, audio: Audio) -> Future[str]:
        return self._ear.submit(self._whisper.transcribe, audio, Bias(), True)


class Meter:
    """The appliance's CPU time, shared equally among the calls that are live as it is spent."""

    def __init__(self, appliance: Appliance) -> None:
        self._parent, self._lock = appliance.process.pid, threading.Lock()
        self._live: list[Call] = []
        self._spent = 0.0

    @contextmanager
    def charging(self, call: Call) -> Iterator[None]:
        with self._lock:
            self._settle()
            self._live.append(call)
        try:
            yield
        finally:
            with self._lock:
                self._settle()
                self._live = [other for other in self._live if other is not call]

    def _settle(self) -> None:
        ticks, parent = 0, self._parent
        with suppress(OSError):  # a process has just ended
            for child in Path(f"/proc/{parent}/task/{parent}/children").read_text().split():
                ticks += sum(
                    map(int, Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()[11:13])
                )
        before, self._spent = self._spent, ticks / os.sysconf("SC_CLK_TCK")
        for call in self._live:
            call.cpu_seconds += max(0.0, self._spent - before) / len(self._live)


class SpokenCall:
    def __init__(self, case: Case, senses: Senses, seconds: float) -> None:
        self._case, self._senses, self._seconds = case, senses, seconds
        self._call, self._mind = Call(), SyntheticCaller(case)
        self._taken = 0.0  # the agent's audio has been transcribed up to this moment

    def run(self, appliance: Appliance, meter: Meter, dialled: str, channel: Channel) -> Call:
        call, number = self._call, uuid.uuid4().hex
        for text in self._mind.likely_lines():
            self._senses.clip(text).result()
        with closing(open_database(appliance.settings)) as database:
            hospital.set_up(database, self._case)
            try:
                with meter.charging(call), Caller(appliance.address, dialled, channel, number=number) as line:
                    self._talk(line)
            except CallRefused as refusal:
                call.gave_up = str(refusal).lower()
            else:
                self._add_record(appliance.events(number))
            call.diary = hospital.read_diary(database, self._case)
        return call

    def _talk(self, line: Caller) -> None:
        call, heard, zero = self._call, line.observer, line.answered
        while True:
            since = line.phrases[-1][1] if line.phrases else zero - 1
            words = self._listen(line, since)
            sounds = [sound for sound in heard.sounds if sound[1] > since]
            if sounds:
                call.turns.append(
                    Turn("agent", "", sounds[0][0] - zero, sounds[-1][1] - zero, heard_as=words)
                )
            if not line.over and line.now - zero >= self._seconds:
                call.limit = f"the call's length ({self._seconds:g} s)"
            if (
                line.over
                or line.dialog.transferred_to
                or call.limit
                or not (reply := self._mind.answer(words))
            ):
                break
            clip: Future[Clip] = self._senses.clip(reply.text)
            line.wait_until(lambda: clip.done() and line.now >= heard.last_sound + ANSWER_AFTER, 20)  # noqa: B023
            ((start, end),) = line.say(clip.result())
            call.turns.append(Turn("caller", reply.text, start - zero, end - zero, reply.act))
        call.seconds = line.now - zero
        call.sounds = [(start - zero, end - zero) for start, end in heard.sounds]
        call.first_audio = heard.gap(line.phrases[0]) if line.phrases else None
        call.caller_fault, call.gave_up = self._mind.fault, self._mind.gave_up
        numbers = {entry.number: entry.id for entry in reversed(list(self._case.site.directory.values()))}
        call.transfer = next((numbers.get(number, number) for number in line.dialog.transferred_to), None)

    def _listen(self, line: Caller, since: float) -> str:
        heard, pieces = line.observer, list[Future[str]]()
        while not line.over and line.now - line.answered < self._seconds:
            line.wait(0.01)
            quiet = line.now - heard.last_sound
            first = next((start for start, end in heard.sounds if end > self._taken), None)
            if first is not None:
                if quiet > (BREATH if line.now - first > LONG_ENOUGH else TRANSCRIBE_AFTER):
                    audio = [part for at, part in heard.packets if at > max(first - 0.1, self._taken - 0.1)]
                    pieces.append(self._senses.transcribe(Audio(np.concatenate(audio), TELEPHONE_RATE)))
                    self._taken = line.now
            elif heard.last_sound > since and quiet > 2 * TRANSCRIBE_AFTER and all(p.done() for p in pieces):
                words = " ".join(piece.result() for piece in pieces).strip()
                if words and (quiet > PATIENCE or not self._mind.expects_more(words)):
                    break
        return " ".join(piece.result() for piece in pieces).strip()

    def _add_record(self, events: list[dict[str, Any]]) -> None:
        """Puts the words that were played beside those that each side heard."""
        call = self._call
        for event in events:
            call.note(event)
            who = {"Said": "agent", "Commit": "caller"}.get(event["event"])
            if who and (words := event["heard" if who == "agent" else "text"]):
                own = [index for index, turn in enumerate(call.turns) if turn.who == who]
                index = max(
                    (i for i in own if call.turns[i].start < event["at"]), default=own[0] if own else None
                )
                if index is not None:
                    field = "text" if who == "agent" else "heard_as"
                    joined: Any = {field: f"{getattr(call.turns[index], field)} {words}".strip()}
                    call.turns[index] = replace(call.turns[index], **joined)
            if event["event"] == "TargetTried":  # a warm transfer rings staff, and the lab has none
                call.transfer = call.transfer or event["target"]
        call.caller_fault = call.caller_fault or mishearing(self._case, call.turns)


def mishearing(case: Case, turns: list[Turn]) -> str | None:
    """The first answer that the caller would not have given if it had heard every word."""
    mind = SyntheticCaller(case)
    for asked, answer in pairwise(turns):
        if answer.who == "caller":
            reply = mind.answer(asked.text)
            if not reply or reply.text != answer.text:
                return f'the caller took "{asked.text}" for "{asked.heard_as}"'
    return None
