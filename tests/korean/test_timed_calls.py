"""Timed transcripts through the real turn machine and dialogue. The fake turn model never waits."""

import asyncio

import pytest

from appliance import events as e
from appliance.inference.jobs import Synthesise, Transcribe
from appliance.media import messages as m
from tests.calls import simulation
from tests.calls.simulation import SimulatedCall, SkippingLoop

YOUNGHEE = ("580312", "김영희", "0142")


class NotingFakeModels(simulation.FakeModels):
    """Has no phrase ready, so every line shows which voice was asked for."""

    def __init__(self, talker):
        super().__init__(talker)
        self.work = []

    async def run(self, call, work, priority):
        self.work.append(work)
        if isinstance(work, Synthesise):
            return super().get(work.text)
        return await super().run(call, work, priority)

    def get(self, spoken):
        return None


class Line:
    def __init__(self, hospital, loop, typed, dial):
        self._run, reception = loop.run_until_complete, hospital.reception

        async def answer():
            move = await reception.start(dial, "")
            for turn in typed:
                move = await reception.settle("call", await reception.read(move, turn))
            return SimulatedCall(reception, move)

        self.call = self._run(answer())
        self.of = self.call.of

    def wait(self, seconds, until=lambda: False):
        async def steps():
            end = self.call.now + seconds
            while self.call.now < end and not until():
                await self.call.step()

        self._run(steps())

    def say(self, text, seconds):
        self.call.say(text, seconds)
        self.wait(seconds)

    def listen(self):
        """The next reply to end, as far as it was heard."""
        count = len(self.of(e.Said))
        self.wait(40, lambda: len(self.of(e.Said)) > count)
        return self.of(e.Said)[count]

    def languages(self, kind):
        return [work.language for work in self.call._models.work if isinstance(work, kind)]

    def hang_up(self):
        self._run(self.call.call.close())
        self._run(asyncio.sleep(1))


@pytest.fixture
def ring(hospital, monkeypatch):
    monkeypatch.setattr(simulation, "WORD", 15 * simulation.SAMPLES)  # 0.3 s, as people speak
    monkeypatch.setattr(simulation, "FakeModels", NotingFakeModels)
    loop, lines = SkippingLoop(), []

    def ring(*typed, dial="main"):
        lines.append(Line(hospital, loop, typed, dial))
        return lines[-1]

    yield ring
    for line in lines:
        line.hang_up()
        assert not [signal for signal in line.call.signals if isinstance(signal, m.Abandon)]
    loop.close()


@pytest.mark.parametrize("pause", [1.5, 4])
def test_a_change_of_mind_after_a_pause_gives_thursday_uncut(ring, pause):
    line = ring("피부과 예약하고 싶어요", *YOUNGHEE)
    assert line.listen().heard == "언제가 편하신가요?"
    line.say("다음 주 수요일이요.", 1.2)
    line.wait(0.2)
    line.say("아, 잠시만요…", 0.8)
    line.wait(pause)
    line.say("목요일이 더 좋을 것 같아요", 1.6)
    ended = line.call.now
    line.wait(20, lambda: any("목요일" in said.heard for said in line.of(e.Said)))
    _, reply = (said for said in line.of(e.Said) if said.heard)
    assert "1월 14일 목요일" in reply.heard
    assert not reply.unheard
    assert [event.at > ended for event in line.of(e.ReplyStarted)] == [False, True]


def test_a_time_said_over_the_list_stops_it_and_is_picked(ring):
    line = ring("목요일 오후에 피부과 예약하고 싶어요", *YOUNGHEE)
    line.wait(3.3)
    line.call.say("오후 2시로 해주세요", 1.2)
    offer = line.listen()
    assert "오후" in offer.heard
    assert "몇 시로 해 드릴까요?" in offer.unheard
    assert "1월 7일 목요일 오후 2시입니다. 예약이 맞습니까?" in line.listen().heard
    assert line.call.call._given.move.state.facts["slot"].start.hour == 14


def test_backchannels_and_fillers_do_not_end_an_explanation(ring):
    line = ring(dial="visiting")
    for word in ("네", "음", "맞아요", "어"):
        line.wait(3)
        line.say(word, 0.3)
    said = line.listen()
    assert (said.heard.endswith("더 궁금하신 점이 있으신가요?"), said.unheard) == (True, "")
    assert not line.of(e.Commit)


def test_yes_to_the_read_back_books(ring, hospital):
    line = ring("목요일 오후 2시에 피부과 예약하고 싶어요", *YOUNGHEE)
    assert line.listen().heard.endswith("예약이 맞습니까?")
    line.say("네", 0.2)
    assert line.listen().heard.startswith("예약되었습니다.")
    assert hospital.booked() == [("dermatology", "2027-01-07T05:00")]


def test_hello_during_a_tool_gets_reassurance_and_cancels_nothing(ring):
    line = ring(dial="hold")
    line.wait(2)
    line.say("여보세요?", 0.6)
    line.wait(20, lambda: "기다려 주셔서" in line.call.heard)
    assert "지금 처리하고 있습니다. 기다려 주셔서 감사합니다." in line.call.heard
    assert [event.outcome for event in line.of(e.ToolEnded)] == ["done"]


def test_a_switch_changes_the_voice_and_the_recogniser(ring):
    line = ring()
    line.listen()
    assert line.languages(Synthesise) == ["ko", "ko", "en", "ko"]
    line.say("English please", 0.8)
    assert line.listen().heard.startswith("Gaonnuri Hospital")
    before = len(line.languages(Transcribe))
    line.say("I need an appointment", 1.0)
    assert line.listen().heard == "What is your date of birth?"
    heard_in = line.languages(Transcribe)
    assert (set(heard_in[:before]), set(heard_in[before:])) == ({"ko"}, {"en"})
    assert line.languages(Synthesise)[-1] == "en"


@pytest.mark.parametrize("dial", ["main", "7001"])
def test_a_resident_number_is_in_no_event(ring, dial):
    line = ring("1", dial=dial)
    line.listen()
    line.say("580312-2345678", 2.5)
    line.listen()
    assert "580312" in repr(line.call.call.events)
    assert "345678" not in repr(line.call.call.events)
