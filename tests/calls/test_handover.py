"""Warm transfer from audio to audio, with the real models on a simulated clock. Only SIP is a fake."""

from collections import deque

import numpy as np
import pytest

from appliance import events as e
from appliance.calls.answerer import Answerer
from appliance.calls.call import Setup
from appliance.lab.speaker import SILENCE, Channel
from appliance.media import messages as m
from appliance.media.line import Line
from appliance.site.settings import load_settings
from models.audio import from_pcm, read_audio, to_pcm
from tests.calls.rig import DELAYS, Rig, RigCall

pytestmark = pytest.mark.slow

OPERATOR, EMERGENCY, NURSE, PHARMACY = "7100", "7911", "7200", "7402"
DETAILS = "I don't have their name."
QUESTION, KEY_ONLY = "Will you take the call?", "To take the call, press 1."
VOICEMAIL = (
    "Hello, you have reached the front desk. Yes, we are open today, but nobody can come to the phone."
)


def tone(*hertz, seconds=0.4):
    time = np.arange(round(seconds * 8000)) / 8000
    return sum(0.15 * np.sin(2 * np.pi * each * time) for each in hertz).astype(np.float32)


class Desk:
    """An answered leg. Its script is a generator that yields one frame at a time."""

    def __init__(self, call, leg):
        self.call, self.leg = call, leg
        self.line = Line(leg, call.rig.vad.stream(), call.to_core, None)
        self.quiet_for = 0.0
        self.held = False

    def wait(self, seconds):
        yield from [SILENCE] * round(seconds * 50)

    def sound(self, samples):
        yield from np.pad(samples, (0, -len(samples) % 160)).reshape(-1, 160)

    def say(self, words):
        yield from self.sound(self.call.voice(words).samples)

    def listen(self):
        """Until we have spoken and stopped."""
        while self.quiet_for:
            yield SILENCE
        while self.quiet_for < 1.2:
            yield SILENCE

    def press(self, key):
        self.line.key_pressed(key)
        yield SILENCE

    def hang_up(self):
        self.call.end_leg(self.leg, 200)
        yield SILENCE

    def step(self, script):
        self.quiet_for = 0.0 if np.abs(from_pcm(self.line.transmit())).max() > 0.01 else self.quiet_for + 0.02
        frame = next(script, SILENCE)
        if not self.held:
            self.line.receive(to_pcm(frame))


class FakePbxCall(RigCall):
    """`phones` gives each number's tries in turn: a SIP code, a desk's script, or None to ring for ever."""

    def __init__(self, rig, voice, phones, joins=()):
        self.voice, self.phones = voice, {number: deque(tries) for number, tries in phones.items()}
        self.joins = deque(joins)
        self.legs, self.rung, self.to_staff = {}, [], []
        super().__init__(rig, "main", Channel(), DELAYS, Setup())

    @property
    def tried(self):
        return [(event.target, event.outcome) for event in self.of(e.TargetTried)]

    def staff_heard(self, words):
        """How many times a clause was sent to a leg."""
        line = self.rig.reception.dialogue.script.verbatim(words)[0]
        pcm = (self.rig.phrasebook.get(line.spoken) or self.rig.say(line.spoken, 1.0)).pcm
        return sum(abs(len(sent) - len(pcm)) <= 8000 and _alike(sent, pcm) for sent in self.to_staff)

    def ask_for_operator(self, tries=1):
        self.wait(0.2)
        self.press("0")
        assert self.wait_until(lambda: len(self.tried) >= tries, 120)

    def to_core(self, message):
        if receive := self.services.legs.get(message.call):
            receive(message)

    def end_leg(self, leg, code, took_caller=False):
        self.legs.pop(leg, None)
        self.to_core(m.LegEnded(leg, took_caller, code))

    def _to_media(self, message):
        match message:
            case m.Consult() | m.Transfer():
                self.rung.append((self.now, message))
                self._ring(message)
            case m.Join():
                if (took_caller := self.joins.popleft() if self.joins else True) is not None:
                    self.end_leg(message.leg, 200, took_caller)
            case m.HangUp() if message.call != "call":
                self.end_leg(message.call, 487)
            case _ if message.call == "call":
                super()._to_media(message)
            case _ if message.call in self.legs:
                self.legs[message.call][0].line.inbox.append(message)
                if isinstance(message, m.Play):
                    self.to_staff.append(message.clause.pcm)

    def _ring(self, order):
        tries = self.phones[order.number]
        script = tries.popleft() if len(tries) > 1 else tries[0]
        if isinstance(script, int):
            return self.end_leg(order.leg, script, took_caller=script == 200)
        self.legs[order.leg] = None
        if script:
            desk = Desk(self, order.leg)
            self.legs[order.leg] = desk, script(desk)
            self.to_core(m.LegAnswered(order.leg))
        return None

    async def _step(self):
        for desk, script in filter(None, list(self.legs.values())):
            desk.step(script)
        await super()._step()


def _alike(sent, pcm):
    return len(sent) >= len(pcm) and np.allclose(from_pcm(sent[: len(pcm)]), from_pcm(pcm), atol=1e-3)


@pytest.fixture(scope="module")
def rig(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    return Rig(load_settings(state_dir=folder / "state", demo=True, key_file=folder / "key"))


@pytest.fixture
def dial(rig, say):
    return lambda phones, **options: FakePbxCall(rig, say, phones, **options)


def answers(*replies, greeting="Front desk, this is Sam."):
    """A person who hears us out before each reply: words, or a key."""

    def script(desk):
        yield from desk.wait(0.3)
        yield from desk.say(greeting) if greeting else ()
        for reply in replies:
            yield from desk.listen()
            yield from desk.press(reply) if len(reply) == 1 else desk.say(reply)

    return script


@pytest.mark.parametrize(
    ("replies", "outcome", "briefings", "questions"),
    [
        (["1"], "joined", 1, 1),
        (["Yes, put them through."], "joined", 1, 1),
        (["2"], "declined", 1, 1),
        (["No, I can't right now."], "declined", 1, 1),
        (["Yes. [0.4] No, wait."], "unconfirmed", 1, 1),
        (["Say that again please.", "*", "Yes."], "joined", 3, 3),
        (["Where are my glasses?", "1"], "joined", 1, 2),
        (["*"] * 9, "unconfirmed", 3, 3),
        ([], "unconfirmed", 1, 1),
    ],
)
def test_staff_hear_the_briefing_and_decide(dial, replies, outcome, briefings, questions):
    with dial({OPERATOR: [answers(*replies)]}) as call:
        call.ask_for_operator()
        assert call.tried == [("operator", outcome)]
        assert (call.staff_heard(DETAILS), call.staff_heard(QUESTION)) == (briefings, questions)
        assert not call.legs
    assert "name" not in call.heard


def test_a_key_cuts_the_briefing_short(dial):
    def hasty(desk):
        yield from desk.wait(2)
        yield from desk.press("1")

    with dial({OPERATOR: [hasty]}) as call:
        call.ask_for_operator()
        assert call.tried == [("operator", "joined")]
        assert call.now - call.rung[0][0] < 4


def mailbox(*parts):
    def script(desk):
        for part in parts:
            act = desk.say if isinstance(part, str) else desk.wait if isinstance(part, int) else desk.sound
            yield from act(part)

    return script


@pytest.mark.parametrize(
    "parts",
    [
        (VOICEMAIL, tone(1000)),
        (VOICEMAIL, 7, "Yes.", 2, "Okay."),
        ("Leave a message.", 2, tone(440), 9, "Yes."),
        ("Hello?", 1, VOICEMAIL, 9, "Yes."),
        (tone(850), 9, "Yes."),
    ],
)
def test_voicemail_is_no_answer_and_is_told_nothing_about_the_caller(dial, parts):
    with dial({OPERATOR: [mailbox(*parts)]}) as call:
        call.ask_for_operator()
        assert call.tried == [("operator", "voicemail")]
        assert not call.staff_heard(DETAILS)
        assert not call.legs


def test_a_person_with_a_long_greeting_presses_a_key_and_is_then_briefed(dial):
    greeting = (
        "Good morning, Maple Valley Hospital front desk, this is Samantha speaking, how may I help you today?"
    )
    with dial({OPERATOR: [answers("1", greeting=greeting)]}) as call:
        call.ask_for_operator()
        assert call.tried == [("operator", "joined")]
        assert [call.staff_heard(words) for words in (KEY_ONLY, DETAILS, QUESTION)] == [1, 1, 0]


def test_no_real_voice_is_taken_for_a_beep(recordings):
    files = [
        file
        for name in ("hvb_turns", "speech_commands", "ami_overlaps")
        for file in (recordings / name).rglob("*.flac")
    ]
    assert len(files) > 250
    for file in files:
        far, pcm = Answerer(), to_pcm(read_audio(file).at_rate(8000).samples)
        for start in range(0, len(pcm) - 319, 320):
            far.hear(m.Frame("", pcm[start : start + 320], 0, 0, 0, ()), briefing=False)
        assert not far.may_be_machine, file


def hangs_up(desk):
    yield from desk.wait(3)
    yield from desk.hang_up()


def holds(desk):
    yield from desk.wait(3)
    desk.held = True


@pytest.mark.parametrize(
    ("phone", "joins", "outcome"),
    [
        (486, (), "busy"),
        (404, (), "unknown_number"),
        (503, (), "refused_503"),
        (None, (), "no_answer"),
        (hangs_up, (), "hung_up"),
        (holds, (), "unconfirmed"),
        (answers("1"), [False], "join_failed"),
        (answers("1"), [None], "join_failed"),
    ],
)
def test_after_any_failure_the_caller_is_kept_and_told(dial, phone, joins, outcome):
    with dial({OPERATOR: [phone]}, joins=joins) as call:
        call.ask_for_operator()
        assert call.tried == [("operator", outcome)]
        assert not call.legs
        call.wait(6)
        assert not call.over
    assert call.heard.endswith("Sorry, I couldn't get through. Would you like someone to call you back?")


def test_the_next_target_is_rung_and_the_callers_words_stay_off_the_disk(dial, say, rig):
    with dial({NURSE: [None], OPERATOR: [answers("1")]}) as call:
        call.wait(0.5)
        call.say(say("Can I get my test results?"))
        assert call.wait_until(lambda: call.rung, 20)
        call.say(say("Hello?"))
        assert call.wait_until(lambda: len(call.tried) == 2, 70)
    assert call.tried == [("nurse", "no_answer"), ("operator", "joined")]
    assert call.rung[1][0] - call.rung[0][0] == pytest.approx(20, abs=0.1)
    assert "still trying" in call.heard
    words = rig.reception.dialogue.script.stock("briefing_words", words=call.turns[0])
    assert all(call.staff_heard(line.text) for line in words)
    assert words[-1].spoken in rig.phrasebook.load([words[-1].spoken])


@pytest.mark.parametrize("phone", [None, answers()])
def test_a_caller_who_hangs_up_frees_the_staff(dial, phone):
    with dial({OPERATOR: [phone]}) as call:
        call.wait(0.2)
        call.press("0")
        call.wait_until(lambda: call.legs, 10)
        call.wait(4)
        assert call.legs
    assert call.tried == [("operator", "cancelled")]
    assert not call.legs
    assert not call.services.legs


def test_an_emergency_ends_the_briefing_and_is_joined_on_answer(dial, say):
    with dial({OPERATOR: [answers()], EMERGENCY: [answers()]}) as call:
        call.wait(0.2)
        call.press("0")
        call.wait_until(lambda: call.legs, 10)
        call.say(say("He is not breathing!"))
        call.wait_until(lambda: len(call.rung) == 2, 30)
        call.wait(0.1)
        assert call.tried == [("operator", "cancelled"), ("emergency", "joined")]
        assert call.rung[1][1].urgent


def test_an_emergency_is_tried_at_a_steady_pace_until_someone_answers(dial, say):
    with dial({EMERGENCY: [486], OPERATOR: [*[404] * 5, answers()]}) as call:
        call.wait(0.5)
        call.say(say("I have chest pain."))
        call.wait_until(lambda: len(call.rung) == 4, 60)
        call.say(say("Hello? Is anybody there?"))
        assert call.wait_until(lambda: ("operator", "joined") in call.tried, 120)
        assert not call.over
    rounds = [at for at, order in call.rung if order.number == EMERGENCY]
    assert len(rounds) == 6
    assert min(np.diff(rounds)) > 4
    assert call.heard.count("911") >= 6
    assert "call you back" not in call.heard


@pytest.mark.parametrize(("code", "outcome"), [(200, "joined"), (486, "busy")])
def test_a_queue_is_handed_to_the_pbx_unbriefed(dial, say, code, outcome):
    with dial({PHARMACY: [code]}) as call:
        call.wait(0.5)
        call.say(say("Put me through to the pharmacy."))
        assert call.wait_until(lambda: call.tried, 20)
    assert [type(order) for _, order in call.rung] == [m.Transfer]
    assert call.tried == [("pharmacy", outcome)]
