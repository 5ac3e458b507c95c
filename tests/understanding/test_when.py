from datetime import date, datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.languages import load_language

english = load_language("en")


@pytest.mark.parametrize(
    ("said", "start", "end"),
    [  # said on Monday, January 4
        ("Thursday", "01-07 00:00", "01-08 00:00"),
        ("Monday", "01-11 00:00", "01-12 00:00"),
        ("next Thursday", "01-14 00:00", "01-15 00:00"),
        ("Thursday next week", "01-14 00:00", "01-15 00:00"),
        ("tomorrow at two thirty", "01-05 14:30", "01-05 15:00"),
        ("quarter to 4 on the 12th", "01-12 15:45", "01-12 16:15"),
        ("the 2nd", "02-02 00:00", "02-03 00:00"),
        ("Thursday morning", "01-07 06:00", "01-07 12:00"),
        ("Thursday. Not in the morning.", "01-07 12:00", "01-08 00:00"),
        ("between 2 and 4 on Friday", "01-08 14:00", "01-08 16:00"),
        ("Friday after 3", "01-08 15:00", "01-09 00:00"),
        ("Tuesday through Thursday", "01-05 00:00", "01-08 00:00"),
        ("the week of the 18th", "01-18 00:00", "01-25 00:00"),
        ("a week from Tuesday", "01-12 00:00", "01-13 00:00"),
        ("the end of February", "02-21 00:00", "03-01 00:00"),
        ("the first Tuesday in March", "03-02 00:00", "03-03 00:00"),
        ("as soon as possible", "01-04 00:00", "04-04 00:00"),
        ("Wednesday. Oh wait... Thursday is better", "01-07 00:00", "01-08 00:00"),
        ("Thursday, not Tuesday", "01-07 00:00", "01-08 00:00"),
        ("Friday please, Tuesday doesn't work", "01-08 00:00", "01-09 00:00"),
        ("Thursday, no wait, Friday at 3, actually 4", "01-08 16:00", "01-08 16:30"),
        ("move it from Tuesday to Thursday", "01-07 00:00", "01-08 00:00"),
        ("may I come on Friday", "01-08 00:00", "01-09 00:00"),
    ],
)
def test_days_times_ranges_and_corrections(read, said, start, end):
    when = read(said, "when").when
    assert (f"{when.start:%m-%d %H:%M}", f"{when.end:%m-%d %H:%M}") == (start, end)


@pytest.mark.parametrize(
    "said", ["February 30th", "yesterday", "since last Friday", "not Monday", "good morning"]
)
def test_an_impossible_past_or_refused_day_is_no_answer(read, said):
    assert read(said, "when").when is None


def test_a_bare_time_names_no_day_and_mornings_hold_for_each_day(read):
    assert not read("at three", "when").when.names_day
    assert read("mornings next week", "when").when.hours == (time(6), time(12))


@given(st.dates(date(2027, 1, 5), date(2027, 12, 31)), st.integers(0, 23), st.integers(0, 59))
def test_what_the_agent_says_is_read_back_the_same(read, day, hour, minute):
    written = f"{english.format_day(day)} at {english.format_time(time(hour, minute))}"
    for said in (written, english.speak(written, {})):
        assert read(said, "when").when.start == datetime.combine(day, time(hour, minute)), said


@pytest.mark.parametrize(
    ("said", "choice"),
    [
        ("the first one", 0),
        ("the last one", 2),
        ("nine thirty please", 1),
        ("two", 2),
        ("one", 0),
        ("Friday", 2),
        ("the first one, no, the second", 1),
        ("Thursday", None),
        ("the second of February", None),
        ("neither", None),
    ],
)
def test_choosing_among_offers(read, offers, said, choice):
    assert read(said, "choice", offers=offers).choice == choice


def test_later_is_after_the_last_offer(read, offers):
    assert read("do you have anything later", "choice", offers=offers).when.start > offers[-1]
