"""Whatever the caller and the settings, a call can be reviewed, drawn and replayed."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance import events as e
from appliance.admin.call_wording import describe, explain, reason
from appliance.review import chart, figures
from appliance.review.flags import SLOW, findings
from appliance.review.frames import Frames, pack
from appliance.review.script import script_of
from appliance.review.story import Story
from appliance.review.stream import as_data, from_data
from appliance.review.timeline import Entry, timeline
from appliance.review.whatif import as_it_would_be
from appliance.site.tuning import Tuning
from appliance.turns.evidence import Completeness, Cue
from appliance.turns.policy import TurnPolicy, resolve
from tests.review.scripted_calls import played, unchanged

PHRASES = [
    "I need an appointment.",
    "and, um,",
    "Okay.",
    "Stop.",
    "Hold on.",
    "I have chest pain.",
    "blah " * 12,
]
policies = st.fixed_dictionaries(
    {},
    optional={
        "preset": st.sampled_from(["quick", "patient"]),
        "mode": st.sampled_from(["vad", "transcript", "manual"]),
        "min_delay": st.floats(0.1, 4),
        "max_turn": st.floats(5, 10),
        "vad_threshold": st.floats(0.01, 0.99),
        "interruption": st.just("vad"),
        "min_words": st.integers(0, 5),
        "resume": st.booleans(),
    },
).map(lambda fields: resolve(TurnPolicy(**fields)))
calls = st.builds(
    played,
    st.lists(st.sampled_from(PHRASES), min_size=1, max_size=4).map(" [P] ".join),
    st.floats(0.1, 4),
    policies,
    st.booleans(),
)


@settings(max_examples=60)
@given(calls, st.floats(0, 1), policies)
def test_a_call_that_ends_at_any_moment_is_reviewed_in_plain_words(call, share, draft):
    events, frames = call
    events = events[: round(len(events) * share)]
    assert from_data(as_data(events)) == events
    story = Story(events, frames)
    entries, found = timeline(story), findings(story)
    assert all(0 <= entry.start <= entry.end <= story.end + 0.03 for entry in entries)
    assert all(figure > 0 for figure in figures.gaps(story) + figures.stops(story))
    assert all("{" not in sentence for finding in found for sentence in explain(finding))
    decisions = [event for event in events if isinstance(event, e.Commit | e.Drop | e.Resume)]
    assert all(reason(x.reason) != x.reason for x in decisions if x.reason != "the caller went on")
    for reply in story.replies:
        assert sum(figures.stages(story, reply).values()) == pytest.approx(reply.gap or 0, abs=0.02)
    for row in chart.chart(story, entries, found, describe):
        assert all(0 <= box.x <= chart.WIDTH for box in row.boxes)
    if script := script_of(story):
        assert all(gap > 0 for gap in as_it_would_be(script, lambda _: draft, unchanged().read).gaps)


@given(st.floats(0, 1), st.floats(-120, 0), st.booleans(), st.booleans())
def test_a_frame_comes_back_as_it_went_in(score, level, playing, echo):
    frames = Frames(pack(score, level, playing, echo))
    assert (frames.score[0], frames.level[0]) == (
        pytest.approx(score, abs=1e-5),
        pytest.approx(level, abs=0.002),
    )
    assert (frames.playing[0], frames.echo[0]) == (playing, echo)


def test_words_that_cross_rows_are_all_drawn_once_and_in_order():
    text = " ".join(f"w{number}" for number in range(40))
    entry = Entry("agent", 7, 24, text, spans=((7, 12), (14, 24)))
    rows = chart.chart(Story([e.Acted(25, "hangup")]), [entry], [], describe)
    assert " ".join(label.text for row in rows for label in row.labels) == text
    assert sum(box.width for row in rows for box in row.boxes) == pytest.approx(15 * chart.SCALE)


def test_on_the_labs_scripts_more_patience_never_cuts_in_more():
    what_if = unchanged()
    totals = [
        sum(before.cut_ins for before, _ in what_if.of_lab(Tuning(turns=TurnPolicy(preset=preset))).values())
        for preset in ("quick", "balanced", "patient")
    ]
    assert all(hasty > calm for hasty, calm in pairwise(totals))


def test_a_wait_that_the_settings_ask_for_is_not_a_slow_reply():
    policy = resolve(TurnPolicy(preset="patient"))
    events, frames = played("I need an appointment.", 1, policy, False)
    story = Story(events, frames)
    assert figures.gaps(story)[0] > SLOW and not findings(story)
    story.replies[1].started += 3
    assert [finding.flag.name for finding in findings(story)] == ["slow_reply"]


def test_a_transfer_that_nobody_took_is_not_counted_as_sent_to_staff():
    def ending(result, *then):
        began = [e.ToolStarted(1, 1, "transfer", "transfer"), e.Acted(1, "transfer", "pharmacy")]
        return figures.outcome(Story([*began, e.ToolEnded(9, 1, result), *then]))

    assert [ending("joined"), ending("unreached")] == ["transfer", "unreached"]
    assert ending("unreached", e.Acted(20, "callback"), e.Acted(21, "hangup")) == "callback"


def test_a_look_that_rewrites_earlier_words_still_counts_the_new_ones():
    events = []
    for look, (start, end, text) in enumerate([(1, 2, "March the 3rd."), (4, 5.2, "March 3, 1942.")], 1):
        events += [
            e.SpeechStarted(start, look),
            e.SpeechEnded(end + 0.2, end, end - start, 1.0),
            e.Recognise(end + 0.2, look, 1, end),
            e.Transcribed(end + 0.3, look, text, Completeness.PARTIAL, Cue.WORDS, 3),
        ]
    story = Story([*events, e.Commit(9, 2, "speech", text, "unfinished", 2)])
    assert [(phrase.start, phrase.text) for phrase in story.phrases] == [
        (1, "March the 3rd."),
        (4, "3, 1942."),
    ]
    assert not findings(story)
