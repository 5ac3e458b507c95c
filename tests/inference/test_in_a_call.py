"""What a caller meets when a model fails or overhears, in a real call round fake models."""

import asyncio

import pytest

from appliance import events as e
from appliance.inference.client import InferenceFailed
from appliance.media import messages as m
from models.tts import Speech
from tests.calls.simulation import FakeModels, SimulatedCall, SkippingLoop
from tests.dialogue.phone import Hospital


def call_and_say(tmp_path, words, after_greeting=lambda: None):
    reception = Hospital(tmp_path).reception

    async def run():
        call = SimulatedCall(reception, await reception.start("main", ""))
        while not call.of(e.ReplyFinished):
            await call.step()
        after_greeting()
        call.say(words)
        while not (call.signals or call.of(e.ReplyFinished)[1:]):
            assert call.now < 30
            await call.step()
        await call.call.close()
        return call

    with asyncio.Runner(loop_factory=SkippingLoop) as runner:
        return runner.run(run())


@pytest.mark.parametrize("nothing", [None, Speech(b"", ()), Speech(b"", (0,)), InferenceFailed()])
@pytest.mark.parametrize("good_lines", [0, 1])
def test_synthesis_that_gives_nothing_leaves_no_dead_air_and_nothing_unspoken_in_history(
    tmp_path, monkeypatch, nothing, good_lines
):
    working, rendered = FakeModels.get, []

    def failing(models, spoken):
        if len(rendered) < good_lines:
            rendered.append(spoken)
            return working(models, spoken)
        if isinstance(nothing, Exception):
            raise nothing
        return nothing

    call = call_and_say(
        tmp_path, "What are the visiting hours?", lambda: monkeypatch.setattr(FakeModels, "get", failing)
    )
    assert call.signals == [m.Abandon("call")]  # media then plays the apology, and calls the operator
    assert call.now - call.spoke[-1] < 1
    assert all(" ".join(rendered).startswith(said.heard) for said in call.of(e.Said)[1:])


def test_a_number_that_must_not_be_kept_is_masked_before_anything_sees_it(tmp_path):
    call = call_and_say(tmp_path, "What are the visiting hours? My social security number is 078-05-1120")
    assert "[masked]" in call.of(e.Transcribed)[0].text
    assert "1120" not in repr(call.call.events)
