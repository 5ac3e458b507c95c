"""A real call, turn machine, playout and dialogue, with fake models, on a clock that skips every wait."""

import asyncio
import selectors

import numpy as np

from appliance import events as e
from appliance.calls.call import Call, Setup
from appliance.calls.services import Services
from appliance.inference.jobs import Score, Transcribe
from appliance.media import messages as m
from appliance.media.playout import FRAME as SAMPLES
from appliance.media.playout import Playout
from appliance.turns.policy import TurnPolicy
from appliance.turns.speech import FRAME, SpeechDetector
from models.audio import to_pcm
from models.tts import Speech

WORD = 2 * SAMPLES  # the fake voice is quick, so that a run has few frames


class SkippingLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.now = 0.0
        loop = self

        class Selector(selectors.DefaultSelector):
            def select(self, timeout=None):
                assert timeout is not None, "nothing is left that could wake the loop"
                loop.now += timeout
                return []

        super().__init__(Selector())

    def time(self):
        return self.now


class FakeModels:
    """A phrase's audio is its number, as a constant level, so recognition only has to look it up."""

    def __init__(self, talker):
        self.phrases, self._talker = [""], talker

    def stream(self, _call, talk, _priority):
        return self._talker(talk)

    async def run(self, _call, work, _priority):
        await asyncio.sleep(0.06)
        if isinstance(work, Transcribe):
            numbers = dict.fromkeys(np.rint(work.audio.samples * 32768).astype(int).tolist())
            return " ".join(self.phrases[number] for number in numbers if number)
        return 1.0 if isinstance(work, Score) else self.get(work.text)

    def get(self, spoken):
        count = len(spoken.split())
        return Speech(bytes(2 * WORD * count), tuple(WORD * (n + 1) for n in range(count)))

    def promote(self, _call):
        pass


class SimulatedCall:
    def __init__(self, reception, move, talker=None):
        self.signals, self.spoke = [], []
        self._models, self._playout = FakeModels(talker), Playout()
        self._detector = SpeechDetector(TurnPolicy())
        self._saying, self._frames = [], 0
        self.call = Call("call", move, Services(reception, self._models, self._models, self._obey), Setup())

    @property
    def now(self):
        return self._frames * FRAME

    @property
    def heard(self):
        return " ".join(said.heard for said in self.of(e.Said))

    def of(self, kind):
        return [event for event in self.call.events if isinstance(event, kind)]

    def say(self, text, seconds=0.3):
        self._models.phrases.append(text)
        self._saying += [len(self._models.phrases) - 1] * round(seconds / FRAME)

    def cut_off(self):
        """Notes what had been heard of the reply, as a killed process cannot."""
        if turn := self.call._turn:
            self.call.events.append(e.Said(self.now, turn.id, *turn.reply.transcript()))

    async def step(self):
        events, playout = [], self._playout
        playout.next_frame(self.now, self._detector.stopping_onset, events)
        self._frames += 1
        phrase = self._saying.pop(0) if self._saying else 0
        self.spoke += [self.now] if phrase else []
        score, level = (1.0, -20.0) if phrase else (0.0, -100.0)
        if speech := self._detector.hear(self.now, score, level, playout.playing):
            events.append(speech)
        pcm = to_pcm(np.full(SAMPLES, phrase / 32768, np.float32))
        self.call.frame(m.Frame("call", pcm, score, playout.reply_id, playout.played, tuple(events), level))
        await asyncio.sleep(FRAME)

    def _obey(self, order):
        match order:
            case m.Play():
                self._playout.add(order.reply, order.onset, order.clause)
            case m.Fill():
                self._playout.fill(order.reply, order.onset, order.name, order.pcm)
            case m.GoOn():
                self._playout.clear(order.onset)
            case m.Forget():
                self._playout.forget(order.reply)
            case m.Listen():
                self._detector.policy, self._detector.guard = order.policy, order.guard
            case m.Answer():
                pass
            case _:
                self.signals.append(order)
