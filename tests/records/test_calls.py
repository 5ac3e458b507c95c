import json
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis
from hypothesis import strategies as st

from appliance import events as e
from appliance.records import calls
from appliance.records import database as opening
from appliance.records.calls import Search, save_call
from appliance.records.recordings import is_recorded, purge_recordings, recording
from appliance.records.tunings import StaleTuning, current_tuning, save_tuning, tuning_history
from appliance.review.flags import Flag
from appliance.review.stream import as_data
from appliance.site.tuning import Tuning
from appliance.turns.policy import TurnPolicy
from tests.review.scripted_calls import CUT_OFF, NOW, fake_call

BOOKED = (
    e.Said(9, 2, "Thank you, Zoë.", "Goodbye."),
    e.Identified(9, "p1"),
    e.Acted(9, "booked"),
    e.Acted(9, "hangup"),
)


@pytest.fixture
def stored(settings):
    with closing(opening.open_database(settings)) as database:
        save_call(database, fake_call("old", caller="+12025550142", ago=40, then=BOOKED, audio=bytes(64)))
        save_call(database, fake_call("cut", CUT_OFF, ago=2))
        save_call(
            database, fake_call("new", "주차는 어디에 하나요", then=[e.Acted(9, "transfer", "operator")])
        )
        yield database


def found(database, limit=100, **search):
    return [call["id"] for call in calls.search_calls(database, Search(**search), limit)]


def test_a_call_comes_back_whole_with_only_what_its_step_set(stored):
    own = TurnPolicy(min_delay=0.8)
    call = fake_call("whole", then=[e.StepEntered(9, "book.confirm", own, 1, own, "yes_no")], audio=b"1234")
    save_call(stored, call)
    loaded = calls.load_call(stored, "whole")
    assert loaded == replace(call, audio=b"")
    assert loaded.events[-1].own.model_fields_set == {"min_delay"}
    assert recording(stored, "whole") == b"1234"
    assert found(stored, 2) == ["whole", "new"]  # they began in the same microsecond


@pytest.mark.parametrize(
    ("search", "ids"),
    [
        ({}, ["new", "cut", "old"]),
        ({"number": "(202) 555-0142"}, ["old"]),
        ({"number": "main"}, ["new", "cut", "old"]),
        ({"number": "%"}, []),
        ({"words": "TUESDAY cancel"}, ["cut"]),
        ({"words": "tuesday park"}, []),
        ({"words": "zoe"}, ["old"]),
        ({"words": "goodbye"}, []),  # it was never heard
        ({"words": "주차"}, ["new"]),
        ({"words": "?!"}, []),
        ({"outcome": "booked"}, ["old"]),
        ({"flags": Flag.cut_off | Flag.stutter}, ["cut"]),
        ({"flags": Flag.cut_off, "words": "park"}, []),
        ({"since": NOW - timedelta(days=2), "until": NOW}, ["cut"]),
        ({"before": "new", "limit": 1}, ["cut"]),
        ({"before": "cut", "words": "i"}, ["old"]),
    ],
)
def test_search(stored, search, ids):
    assert found(stored, **search) == ids


@hypothesis(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.lists(st.sampled_from([*"\"*():^-\0' ", "OR", "NEAR", "caller", "park"])).map("".join))
def test_search_terms_are_only_ever_text(stored, text):
    assert set(found(stored, words=text)) | set(found(stored, number=text)) <= {"new", "cut", "old"}


def test_the_summary_counts_outcomes_and_spreads_the_gaps(stored):
    everything, lately = calls.summary(stored), calls.summary(stored, NOW - timedelta(days=3))
    assert everything.outcomes == {"booked": 1, "left": 1, "transfer": 1}
    assert (lately.calls, lately.flags["cut_off"], lately.gap.count, lately.stop.count) == (2, 1, 3, 1)
    assert 0.3 <= lately.gap.p10 <= lately.gap.p50 <= lately.gap.longest <= 3.1
    assert calls.summary(stored, NOW + timedelta(days=1)).gap is None


def test_purging_leaves_only_figures_and_goes_oldest_first(stored):
    figures = calls.summary(stored)
    assert calls.calls_of_patient(stored, "p1") == ["old"]
    assert calls.purge_transcripts(stored, NOW, limit=1) == 1
    assert (calls.call_events(stored, "old"), is_recorded(stored, "old")) == (None, False)
    assert (
        found(stored, words="zoe")
        == found(stored, number="0142")
        == calls.calls_of_patient(stored, "p1")
        == []
    )
    assert calls.call_events(stored, "cut") and calls.summary(stored) == figures
    assert [calls.purge_transcripts(stored, NOW, limit=9) for _ in range(2)] == [1, 0]


def test_audio_can_go_before_its_transcript(stored):
    assert purge_recordings(stored, NOW, 9) == 1
    assert calls.call_events(stored, "old") and not is_recorded(stored, "old")


def test_erasing_takes_the_words_out_of_the_index_too(stored):
    def index():
        return b"".join(row[0] for row in stored.execute("SELECT block FROM call_words_data"))

    assert b"zoe" in index()
    assert calls.erase_calls(stored, ["old", "unknown"]) == 1
    assert found(stored) == ["new", "cut"]
    assert b"zoe" not in index() and not stored.execute("SELECT 1 FROM recordings").fetchone()


def test_calls_of_the_earlier_schema_open_whole_and_can_be_found(settings, monkeypatch):
    stream = as_data(fake_call("", then=BOOKED).events)
    with monkeypatch.context() as earlier:
        earlier.setattr(opening, "MIGRATIONS", opening.MIGRATIONS[:4])
        with closing(opening.open_database(settings)) as database:
            for id, events in (("first", stream), ("twin", [])):
                row = (
                    id,
                    "2026-12-01T09:30:00.250000-05:00",
                    "main",
                    "555",
                    9,
                    "booked, hangup",
                    json.dumps(events),
                )
                database.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    with closing(opening.open_database(settings)) as database:
        assert (calls.call_events(database, "first"), calls.call_events(database, "twin")) == (stream, [])
        assert calls.load_call(database, "first").frames == b""
        assert found(database, words="park zoe", outcome="booked") == ["first"]
        assert calls.calls_of_patient(database, "p1") == ["first"]
        started = calls.load_call(database, "twin").started
        assert len(found(database, since=started, until=started + timedelta(seconds=1))) == 2


def test_a_tuning_based_on_an_old_version_is_refused(stored):
    patient = Tuning(turns=TurnPolicy(preset="patient"))
    assert save_tuning(stored, patient, 0, "ann", "Elderly callers") == 1
    with pytest.raises(StaleTuning, match="version 1, saved by ann"):
        save_tuning(stored, Tuning(), 0, "bob", "")
    assert current_tuning(stored)[1].as_data() == {"turns": {"preset": "patient"}}
    assert [(x.version, x.author, x.note) for x in tuning_history(stored)] == [(1, "ann", "Elderly callers")]
