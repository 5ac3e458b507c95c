"""A `converse` step in a call: speech starts before the model has finished, and stops it."""

import asyncio

from appliance import events as e
from tests.calls.simulation import SimulatedCall, SkippingLoop
from tests.converse.fake_talkers import FakeTalker
from tests.dialogue.phone import Hospital

LONG = (
    "Let me explain this. I will be brief. "
    + "We are glad to help you with that. "
    + "It goes on and on. " * 20
)


def converse(tmp_path, talker, script):
    hospital = Hospital(tmp_path)

    async def run():
        call = SimulatedCall(hospital.reception, await hospital.reception.start("converse", ""), talker)

        async def until(condition):
            while not condition():
                assert call.now < 40
                await call.step()

        await until(lambda: call.of(e.ReplyFinished))
        call.say("I need an appointment")
        await script(call, until)
        await call.call.close()
        return call

    with asyncio.Runner(loop_factory=SkippingLoop) as runner:
        return runner.run(run())


def test_an_interruption_stops_the_model_and_history_holds_only_what_was_heard(tmp_path):
    talker = FakeTalker(LONG, "Which day?", seconds_a_word=0.1)

    async def script(call, until):
        await until(lambda: talker.words_written == 17)
        assert len(call.of(e.ReplyStarted)) == 2
        call.say("no, a dermatologist")
        await until(lambda: len(call.of(e.ReplyFinished)) == 2)

    call = converse(tmp_path, talker, script)
    assert talker.words_written < 30
    assert call.heard.endswith("Which day?")
    _, said, asked = talker.talks[1].messages
    assert (said.text, asked.text) == ("Let me explain this. I will be brief.", "no, a dermatologist")


def test_a_slow_model_is_covered_by_the_steps_sound(tmp_path):
    async def script(call, until):
        await until(lambda: len(call.of(e.ReplyFinished)) == 2)

    call = converse(tmp_path, FakeTalker("Which day would suit you?", seconds_a_word=2), script)
    assert {started.sound for started in call.of(e.SoundStarted)} == {"typing"}
    assert call.heard.endswith("I'm still working on it. Which day would suit you?")
    assert call.of(e.LlmWrote)
