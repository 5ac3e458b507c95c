"""A call with the real media line, turn machine, dialogue and models, on a simulated clock.

Each model's answer is delivered after a fixed delay, so a test is repeatable and takes only its CPU time.
"""

import asyncio
import pickle
from datetime import datetime
from functools import cache, cached_property

from appliance import events as e
from appliance.calls.call import Call, Setup
from appliance.calls.conversation import Reception
from appliance.calls.phrasebook import Phrasebook
from appliance.calls.services import Services, asking
from appliance.inference.jobs import Score, Synthesise, Transcribe
from appliance.inference.loading import load_llm, load_recogniser, load_voice, model_store
from appliance.lab.speaker import PERIOD, Channel, Speaker
from appliance.languages import load_language
from appliance.media import messages as m
from appliance.media.line import Line
from appliance.records.database import open_database
from appliance.site.tuning import Tuning
from appliance.tools.systems import Systems
from appliance.turns.policy import TurnPolicy
from models.audio import from_pcm, to_pcm
from models.llm import Question
from models.turn import TurnModel
from models.vad import Vad
from tests.dialogue.phone import InlineStore

DELAYS = {Transcribe: 0.12, Score: 0.06, Question: 0.4, Synthesise: 0.1}
MONDAY = datetime(2027, 1, 4, 10)


class SimulatedLoop(asyncio.SelectorEventLoop):
    """Its time passes only when the test says so."""

    now = 0.0

    def time(self):
        return self.now


class Rig:
    def __init__(self, settings, systems=Systems):
        self.settings, store = settings, model_store(settings)
        self.database = open_database(settings)
        self.reception = Reception(
            systems(settings, InlineStore(self.database)), lambda q: asking.get()(q), clock=lambda: MONDAY
        )
        self.phrasebook = Phrasebook(settings, self.reception.language.code)
        self.phrasebook.load(line.spoken for line in self.reception.fixed_lines())
        self.vad, self.turn_model = Vad(store.folder("vad")), TurnModel(store.folder("turn"))
        self._whisper = cache(lambda code: load_recogniser(settings, load_language(code)))
        self._voice = cache(lambda code: cache(load_voice(settings, code, steady=True).say))
        self.answers = {}

    def say(self, text, pace=1.0, language=None):
        return self._voice(language or self.reception.language.code)(text, pace)

    @cached_property
    def llm(self):
        return load_llm(self.settings, self.reception.language)

    def compute(self, work):
        key = pickle.dumps(work)
        if key not in self.answers:
            match work:
                case Transcribe():
                    self.answers[key] = self._whisper(work.language).transcribe_all([work])[0]
                case Score():
                    self.answers[key] = self.turn_model.finished(work.audio)
                case Question():
                    self.answers[key] = self.llm.answer(work)
                case Synthesise():
                    self.answers[key] = self.say(work.text, work.pace, work.language)
        return self.answers[key]

    def call(self, dialled, channel=None, delays=None, tuning=None, record=False, typed=(), **policy):
        """`typed` turns are taken as said already."""
        setup = Setup(TurnPolicy(**policy), tuning or Tuning(), record)
        return RigCall(self, dialled, channel or Channel(), DELAYS | (delays or {}), setup, typed)


class RigCall(Speaker):
    def __init__(self, rig, dialled, channel, delays, setup, typed=()):
        super().__init__(channel, 0.0)
        self.rig, self.delays = rig, delays
        self.signals = []  # hang-ups and transfers
        self._due = []
        self._loop = SimulatedLoop()
        self._frames = []
        self.line = Line("call", rig.vad.stream(), self._frames.append, self.signals.append)
        self.services = services = Services(rig.reception, self, rig.phrasebook, self._to_media)

        async def answer():
            move = await rig.reception.start(dialled, "", setup.record)
            for turn in typed:
                move = await rig.reception.settle("call", await rig.reception.read(move, turn))
            return Call("call", move, services, setup)

        self.call = self._loop.run_until_complete(answer())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        closing = self._loop.create_task(self.call.close())
        while not closing.done():
            self._loop.now += PERIOD
            self._loop.run_until_complete(self._settle())
        closing.result()
        self._loop.run_until_complete(self.rig.reception.systems.ledger.stop())
        self._loop.run_until_complete(self._settle())
        self._loop.close()

    @property
    def over(self):
        return any(isinstance(signal, m.HangUp) for signal in self.signals)

    def of(self, kind):
        return [event for event in self.call.events if isinstance(event, kind)]

    @property
    def turns(self):
        """What the caller said, in the turns that were answered aloud."""
        answered = {said.reply for said in self.of(e.Said) if said.heard}
        return [commit.text for commit in self.of(e.Commit) if commit.reply in answered and commit.text]

    @property
    def heard(self):
        return " ".join(said.heard for said in self.of(e.Said))

    def press(self, keys):
        for key in keys:
            self.line.key_pressed(key)
            self.wait(0.2)

    async def run(self, _call, work, _priority):
        ready = self._loop.create_future()
        self._due.append((self.now + self.delays[type(work)] - PERIOD / 2, ready))
        await ready
        return self.rig.compute(work)

    def promote(self, _call):
        pass

    def _to_media(self, message):
        is_signal = isinstance(message, m.HangUp | m.Transfer | m.Consult | m.Join | m.Abandon)
        (self.signals if is_signal else self.line.inbox).append(message)

    def _pass(self, frame):
        sent = self.now
        self._hear(sent + PERIOD, from_pcm(self.line.transmit()))  # as through pjsua's buffer
        self.line.receive(to_pcm(frame))
        self.now += PERIOD
        self._loop.now = self.now
        self._loop.run_until_complete(self._step())
        return sent

    async def _step(self):
        self.call.frame(self._frames.pop())
        for due, ready in self._due:
            if due <= self.now and not ready.done():
                ready.set_result(None)
        self._due = [(due, ready) for due, ready in self._due if not ready.done()]
        await self._settle()

    async def _settle(self):
        for _ in range(20):
            await asyncio.sleep(0)
