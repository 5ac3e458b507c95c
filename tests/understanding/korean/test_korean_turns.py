"""Timed transcripts through the rules and the real turn machine."""

from datetime import date

import pytest

from appliance import events as e
from appliance.calls.ear import transcribed
from appliance.dialogue.meaning import Expectation
from tests.turns.script import Script, listening


@pytest.fixture
def say(read):
    def say(call, text, kind="open", offers=()):
        meaning = read(text, kind, offers=offers)
        heard = transcribed(0, 0, text, meaning, Expectation(kind, offers=offers))
        call.speak(text, heard.completeness, heard.cue, answers=heard.answers, understood=heard.understood)
        return meaning

    return say


@pytest.mark.parametrize(
    ("text", "completeness", "cue"),
    [
        ("예약하려고 하는데요", "partial", "words"),
        ("피부과 예약하고", "partial", "words"),
        ("그런데요", "partial", "filler"),
        ("다음 주 수요일", "partial", "words"),
        ("예약을 음", "partial", "words"),
        ("예약할 수 있을까요", "finished", "words"),
        ("예약해주세요", "finished", "words"),
        ("잠시만요", "hold", "stop"),
        ("어", "partial", "filler"),
        ("맞아요", "unsure", "backchannel"),
        ("네?", "whole", "stop"),
        ("아니요", "finished", "stop"),
        ("살려주세요", "whole", "urgent"),
        ("시청해주셔서 감사합니다", "unsure", "noise"),
    ],
)
def test_cues(read, text, completeness, cue):
    meaning = read(text)
    assert (meaning.completeness, meaning.cue) == (completeness, cue)


def test_words_are_counted_alike_however_they_are_spaced(read):
    assert [read(text).words for text in ("음 네", "다음 주 수요일", "다음주수요일")] == [1, 2, 2]


def test_a_caller_who_asks_for_a_moment_is_not_cut_off(say):
    call, first = listening(), "다음 주 수요일이요. 아, 잠시만요…"
    say(call, first, "when")
    assert not call.wait(8).of(e.Commit)
    meaning = say(call, f"{first} 목요일이 더 좋을 것 같아요", "when")
    assert len(call.wait(1).of(e.Commit)) == 1
    assert meaning.when.start.date() == date(2027, 1, 14)


def test_a_time_said_over_the_list_stops_it_and_is_chosen(say, offers):
    call = Script()
    meaning = say(call, "오후 2시로 해주세요", "choice", offers)
    assert call.wait(0.5).of(e.Commit) and not call.of(e.Resume)
    assert offers[meaning.choice].hour == 14


@pytest.mark.parametrize("text", ["네", "음", "맞아요"])
def test_an_explanation_goes_on_after_a_backchannel(say, text):
    call = Script()
    say(call, text)
    assert call.wait(4).of(e.Resume) and not call.of(e.Commit)


def test_yes_to_a_read_back_is_a_whole_answer(say, offers):
    call = Script().start_reply("question").finish_reply()
    assert say(call, "네", "yes_no", offers[:1]).yes is True
    assert call.wait(0.5).of(e.Commit)


@pytest.mark.parametrize("text", ["아니요", "살려주세요"])
def test_these_interrupt_whatever_min_words_is(say, text):
    call = Script(min_words=5)
    say(call, text)
    assert call.wait(2).of(e.Commit) and not call.of(e.Resume)
