"""Flags, figures, the timeline and the replay, on calls that the real models heard."""

import pytest

from appliance import events as e
from appliance.admin.replaying import WhatIf
from appliance.review import figures
from appliance.review.flags import findings, flags_of
from appliance.review.replay import replay
from appliance.review.script import script_of
from appliance.review.story import Story
from appliance.review.stream import as_data, from_data
from appliance.review.timeline import timeline
from appliance.site.tuning import Tuning
from appliance.turns.policy import TurnPolicy
from tests.review.made import CALLS, made, one_answer, rig, say

pytestmark = pytest.mark.slow

TURN_TAKING = (
    *(e.SpeechStarted, e.SpeechEnded, e.Recognise, e.Commit, e.Resume, e.Drop, e.GuardChanged),
    *(e.ReplyStarted, e.ReplyPaused, e.ReplyFinished),
)


def story(name, **changes):
    call = made(name, **changes)
    return Story(from_data(as_data(call.events)), call.frames)


def what_if(tuning):
    return WhatIf(rig().reception.site, TurnPolicy(), Tuning.model_validate(tuning))


@pytest.mark.parametrize(
    ("name", "flags"),
    {
        "plain": [],
        "keyed": [],
        "barge_in": [],
        "cut_off": ["cut_off"],
        "cut_off_again": ["cut_off"],
        "taken_back": ["cut_off"],
        "over_notice": ["speech_missed"],
        "too_quiet": ["speech_missed"],
        "yes_ignored": ["yes_ignored"],
        "false_stops": ["false_stops"],
        "stutter": ["false_stops", "stutter"],
        "no_resume": ["no_resume"],
        "tool_interrupted": ["tool_interrupted"],
        "slow_reply": ["slow_reply"],
    }.items(),
)
def test_each_fault_raises_its_own_flag_and_no_other(name, flags):
    assert flags_of(story(name)).names == flags


def test_a_cut_off_is_explained_by_the_pause_and_the_reason():
    (finding,) = findings(story("cut_off"))
    assert finding.amount == pytest.approx(1.8, abs=0.15)
    assert (finding.reason, finding.waited < 1) == ("finished request", True)
    assert "cancel" in finding.text


def test_gap_and_stop_agree_with_what_the_caller_heard():
    with rig().call("visiting") as call:
        call.wait(4)
        (phrase,) = call.say(say("Where can I park?"))
        call.wait_for_reply()
    told = Story(call.call.events, call.call.trace.frames)
    assert figures.gaps(told) == [pytest.approx(call.observer.gap(phrase), abs=0.1)]
    assert figures.stops(told) == [pytest.approx(call.observer.stop_time(phrase), abs=0.05)]


def test_a_delay_is_split_among_the_stages_that_caused_it():
    with rig().call("main", min_delay=1.0) as call:
        one_answer(call)
    for told, stage in ((Story(call.call.events), "waiting"), (story("slow_reply"), "recognition")):
        reply = told.replies[1]
        parts = figures.stages(told, reply)
        assert sum(parts.values()) == pytest.approx(reply.gap)
        assert max(parts, key=parts.get) == stage


def test_the_timeline_has_the_words_heard_and_unheard_and_the_hold_sound():
    greeting, question, _ = (x for x in timeline(story("barge_in")) if x.kind in ("agent", "caller"))
    assert greeting.text.startswith("Visitors") and "flowers" in greeting.unheard.lower()
    assert greeting.end == pytest.approx(question.start, abs=0.1)
    entries = {entry.kind: entry for entry in timeline(story("tool_interrupted"))}
    assert (entries["hold_sound"].text, entries["tool"].text) == ("elevator_1", "wait")
    assert entries["hold_sound"].end == pytest.approx(entries["caller"].start, abs=0.1)


@pytest.mark.parametrize("name", CALLS)
def test_under_its_own_settings_a_replay_is_the_call_to_the_frame(name):
    told = story(name)
    replayed = replay(script_of(told), lambda step: step.policy, what_if({}).read)
    real, again = (
        [x for x in events if isinstance(x, TURN_TAKING)] for events in (told.events, replayed.events)
    )
    assert again == real


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("cut_off", {"preset": "patient"}),
        ("cut_off_again", {"min_delay": 2.3}),
        ("plain", {"max_delay": 1.0}),
        ("plain", {"whole_delay": 1.0}),
        ("yes_ignored", {"min_delay": 0.8}),
    ],
)
def test_a_what_if_foretells_the_same_caller_under_the_new_settings(name, change):
    drafted = what_if({"turns": change})
    before, foretold = drafted.of_call(made(name))
    really, _ = drafted.of_call(made(name, **change))
    assert foretold != before
    assert foretold.cut_ins == really.cut_ins
    assert foretold.gaps == pytest.approx(really.gaps, abs=0.1)


def test_a_what_if_brings_back_a_cut_in_that_patience_avoided():
    before, after = what_if({"turns": {"preset": "quick"}}).of_call(made("cut_off", preset="patient"))
    assert (before.cut_ins, after.cut_ins) == (0, 1)


def test_an_override_changes_only_its_step():
    tuning = {"steps": {"identify.birth_date": {"turns": {"min_delay": 1.5}}}}
    before, after = what_if(tuning).of_call(made("plain"))
    assert after.gaps == [before.gaps[0], pytest.approx(1.5, abs=0.03)]


def test_interruption_settings_change_what_a_backchannel_does():
    before, after = what_if({"turns": {"interruption": "vad"}}).of_call(made("false_stops"))
    assert (before.false_stops, before.interrupted) == (3, 0)
    assert after.false_stops == 0 and after.interrupted > 0
