import pytest
from pytest import approx

from appliance import events as e
from appliance.turns.evidence import Cue
from appliance.turns.policy import TurnPolicy, resolve
from tests.turns.script import FINISHED, HOLD, PARTIAL, UNSURE, WHOLE, Script, listening


def near(seconds):
    return approx(seconds, abs=0.03)


@pytest.mark.parametrize(
    ("policy", "completeness", "gap"),
    [
        ({}, WHOLE, 0.3),
        ({}, PARTIAL, 3.0),
        ({}, HOLD, 20.0),
        ({"preset": "quick"}, PARTIAL, 1.5),
        ({"preset": "patient"}, WHOLE, 0.6),
        ({"preset": "patient"}, FINISHED, 2.7),
        ({"preset": "patient"}, PARTIAL, 5.0),
        ({"mode": "vad", "min_delay": 0.7}, PARTIAL, 0.7),
        ({"mode": "transcript"}, WHOLE, 0.3),
        ({"min_delay": 1.1}, WHOLE, 1.1),
    ],
)
def test_the_wait_follows_the_words_and_the_policy(policy, completeness, gap):
    assert listening(**policy).gap_after("some words", completeness) == near(gap)


def test_the_turn_model_moves_the_wait_only_when_it_is_switched_on():
    gaps = {
        mode: [listening(mode=mode, finished=score).gap_after("a story", UNSURE) for score in (1.0, 0.0)]
        for mode in ("all", "transcript")
    }
    assert gaps["all"][0] < 1 < 2.5 < gaps["all"][1]
    assert gaps["transcript"][0] == gaps["transcript"][1]


@pytest.mark.parametrize("recognition", [0.0, 0.5, 1.5])
def test_the_wait_does_not_depend_on_the_recognisers_speed(recognition):
    assert listening(preset="patient", recognition=recognition).gap_after(
        "I need a doctor", FINISHED
    ) == near(2.7)


@pytest.mark.parametrize(("endpointing", "gap"), [("dynamic", 1.4 * 1.15), ("fixed", 0.3)])
def test_two_pauses_teach_dynamic_endpointing_for_later_steps(endpointing, gap):
    call = listening(endpointing=endpointing)
    for text in ("I", "I would"):
        call.speak(text, PARTIAL)
        call.wait(1.24)
    assert call.gap_after("I would like June 1 1950", WHOLE) == near(0.3)
    call.start_reply().wait(2).finish_reply()
    assert call.gap_after("I need a doctor", FINISHED) == approx(gap, abs=0.05)


def test_a_reply_not_yet_heard_is_taken_back_and_the_turn_joined():
    call = listening()
    call.gap_after("June 1 1950", WHOLE)
    call.gap_after("June 1 1950 no 1951", WHOLE, pauses=False)
    assert [drop.reply for drop in call.of(e.Drop)] == [2]
    assert len({look.start for look in call.of(e.Recognise)}) == 1


def test_a_faint_sound_counts_only_if_it_is_the_answer():
    assert listening().gap_after("no", WHOLE, Cue.STOP, seconds=0.14, peak=0.3) == near(0.3)
    call = listening()
    call.speak("the", peak=0.3)
    assert not call.wait(5).of(e.Commit)


@pytest.mark.parametrize(
    ("policy", "text", "cue", "drops"),
    [
        ({}, "where is it", Cue.WORDS, True),
        ({}, "mm-hm", Cue.BACKCHANNEL, False),
        ({}, "", Cue.NOISE, False),
        ({"min_words": 3}, "excuse me", Cue.WORDS, False),
        ({"min_words": 3}, "stop", Cue.STOP, True),
        ({"min_words": 3, "min_duration": 2}, "help", Cue.URGENT, True),
        ({"min_duration": 1}, "where is it", Cue.WORDS, False),
        ({"interruption": "vad"}, "mm-hm", Cue.BACKCHANNEL, True),
        ({"interruption": "vad", "min_duration": 1}, "mm-hm", Cue.BACKCHANNEL, False),
        ({"resume": False}, "mm-hm", Cue.BACKCHANNEL, True),
    ],
)
def test_what_follows_the_reflex(policy, text, cue, drops):
    call = Script(**policy)
    end = call.speak(text, cue=cue)
    call.wait(0.2)
    (decision,) = call.of(e.Drop | e.Resume)
    assert isinstance(decision, e.Drop) is drops
    assert decision.at - end < 0.4


def test_a_filler_keeps_the_floor_until_the_time_out():
    call = Script(false_interruption_timeout=2)
    end = call.speak("um", PARTIAL, Cue.FILLER)
    assert [resume.at - end for resume in call.wait(4).of(e.Resume)] == [near(2)]


@pytest.mark.parametrize(("part", "taken"), [("statement", False), ("question", True)])
def test_yes_is_an_answer_only_once_the_question_is_asked(part, taken):
    call = Script(min_words=3).start_reply(part)
    call.speak("yes", WHOLE, Cue.BACKCHANNEL, answers=True)
    assert bool(call.wait(1).of(e.Commit)) is taken


def test_false_stops_raise_the_guard_and_calm_lowers_it():
    call = Script()
    for _ in range(5):
        call.speak("", cue=Cue.NOISE, seconds=0.2)
        call.wait(0.4)
    assert [change.guard for change in call.wait(5).of(e.GuardChanged)] == [1, 2, 0]


def test_words_over_a_notice_go_to_the_llm_before_they_are_set_aside():
    call = Script().start_reply("notice")
    call.speak("he has gone grey", pauses=False)
    assert call.of(e.Recognise)[0].thorough
    assert not call.wait(1).finish_reply().wait(4).of(e.Commit)


def test_words_set_aside_are_recognised_again_with_those_that_follow():
    call = Script().start_reply("notice")
    call.speak("he is not", pauses=False)
    call.wait(0.4).speak("he is not breathing", cue=Cue.URGENT, pauses=False)
    assert len({look.start for look in call.of(e.Recognise)}) == 1
    assert call.wait(1.5).of(e.Commit)


def test_one_cut_in_teaches_dynamic_endpointing():
    call = listening()
    call.gap_after("I need a doctor", FINISHED)
    call.start_reply().wait(1)
    assert call.gap_after("for my skin", FINISHED) == approx(1.3 * 1.15, abs=0.05)


def test_an_emergency_does_not_wait_for_the_caller_to_stop():
    call = listening()
    call.speak("he is not breathing", PARTIAL, Cue.URGENT, seconds=20, pauses=False)
    assert call.of(e.Commit)[0].at < 6
    assert call.of(e.Commit)[0].firm


@pytest.mark.parametrize(
    ("keys", "wanted", "entry", "after"), [("0142", 4, "0142", 0), ("01#", 4, "01", 0), ("0", 4, "0", 3)]
)
def test_keys_end_at_the_length_at_hash_or_after_a_lull(keys, wanted, entry, after):
    call = Script().start_reply(keys=wanted)
    for key in keys:
        call.post(e.KeyPressed, key)
    (commit,) = call.wait(4).of(e.Commit)
    assert (commit.kind, commit.text, commit.at) == ("keys", entry, near(after))


def test_silence_is_prompted_and_noise_does_not_put_that_off():
    call = listening()
    for _ in range(4):
        call.speak("", cue=Cue.NOISE, seconds=0.2, peak=0.6, pauses=False)
        call.wait(1.2)
    (commit,) = call.wait(2).of(e.Commit)
    assert (commit.kind, commit.at) == ("silence", near(7))


def test_a_step_changes_only_what_it_names():
    site = TurnPolicy(preset="patient", min_words=2)
    assert resolve(site, TurnPolicy(min_delay=6)).model_dump(
        include={"max_delay", "whole_delay", "min_words"}
    ) == {
        "max_delay": 6,
        "whole_delay": 6,
        "min_words": 2,
    }
    assert resolve(site, TurnPolicy(preset="balanced")).max_delay == 3


def test_a_steps_floor_never_makes_a_patient_site_hastier():
    policy = resolve(TurnPolicy(preset="patient"), TurnPolicy(min_delay=0.8))
    assert (policy.whole_delay, policy.min_delay) == (0.8, 2.7)
