import numpy as np
import pytest

from appliance.media.echo import EchoControl
from models.audio import decibels

pytestmark = pytest.mark.slow


def frames_taken_for_the_caller(received, sent):
    control = EchoControl()
    frames = zip(
        *(x[: len(sent) // 160 * 160].astype(np.float32).reshape(-1, 160) for x in (received, sent)),
        strict=True,
    )
    return [i for i, (r, s) in enumerate(frames) if not control.clean(r, s, -59)[1] and decibels(r) > -54]


@pytest.fixture
def sent(say):
    return say(
        "Visitors are welcome every day. Please sign in at the front desk, and wear your badge at all times."
    ).samples


def test_echo_blurred_by_a_room_is_not_the_caller_and_the_caller_is(sent, say):
    room = np.random.default_rng(1).standard_normal(800) * np.exp(-np.arange(800) / 160) * 0.06
    room[0] = 1
    received = np.pad(np.convolve(sent, room) * 0.15, (1600, 0))
    assert frames_taken_for_the_caller(received, sent) == []
    word = say("No.").samples
    received[24000 : 24000 + len(word)] += word
    assert 150 <= frames_taken_for_the_caller(received, sent)[0] <= 157


def test_a_clean_line_is_passed_through_untouched(sent, say):
    control, received = EchoControl(), say("Sorry, can I ask about something else entirely?").samples
    for start in range(0, len(received) - 160, 160):
        frame = received[start : start + 160]
        assert control.clean(frame, sent[start : start + 160], -59)[0] is frame
