"""Booking rules as a caller meets them, whichever diary is behind."""

# ruff: noqa: F811 (fixtures are imported)
from datetime import datetime, timedelta

import pytest

from tests.dialogue.phone import MARIA, MONDAY, TO_OFFER, TO_READ_BACK, edit
from tests.fhir.backends import open_desk  # noqa: F401
from tests.fhir.clinic import demo_resources, slot

pytestmark = pytest.mark.parametrize("backend", ["embedded", "fake_fhir"])
PEOPLE = [each for each in demo_resources() if each["resourceType"] in ("Patient", "Schedule")]
THURSDAY = datetime(2027, 1, 7)
TYPED = [
    *PEOPLE,
    slot("patel", THURSDAY.replace(hour=8), kind="Surgery"),
    slot("patel", THURSDAY.replace(hour=9), kind="New patient"),
    slot("patel", THURSDAY.replace(hour=10), kind="Follow-up"),
    slot("patel", THURSDAY.replace(hour=10, minute=30), kind="Follow-up"),
    slot("patel", THURSDAY.replace(hour=11)),
]


def offered(call):
    return [f"{time:%H:%M}" for time in call.move.expect.offers]


def test_only_the_visit_types_that_the_department_allows_are_offered(open_desk, backend):
    rules = "booking: {visit_types: [Surgery], departments: {dermatology: {visit_types: [follow-up]}}}"
    assert offered(open_desk(backend, TYPED, rules).call(*TO_OFFER)) == ["10:00", "10:30"]


def test_a_flow_can_ask_for_one_visit_type(open_desk, backend):
    desk = open_desk(backend, TYPED)
    step = "- tool: find_openings"
    edit(desk.settings.site / "flows/choose_time.yaml", step, f"{step}\n    visit_type: follow-up")
    assert offered(desk.call(*TO_OFFER)) == ["10:00", "10:30"]


def test_a_move_keeps_its_visit_type_or_takes_a_slot_of_none(open_desk, backend):
    desk = open_desk(backend, TYPED)
    desk.apply(desk.free()[2])
    assert offered(desk.call("I need to move my appointment", *MARIA, "Thursday morning")) == [
        "10:30",
        "11:00",
    ]


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (datetime(2027, 3, 13, 9), ["10:00", "11:00"]),  # that night is an hour short
        (datetime(2027, 11, 6, 9), ["08:00", "09:00", "10:00"]),  # and this one an hour long
    ],
)
def test_lead_time_is_real_time_across_a_clock_change(open_desk, backend, now, expected):
    slots = [slot("patel", now.replace(hour=hour) + timedelta(days=1)) for hour in range(7, 12)]
    desk = open_desk(backend, [*PEOPLE, *slots], "booking: {lead_minutes: 1440}")
    desk.now = now
    assert offered(desk.call("I need to see a dermatologist tomorrow", *MARIA)) == expected


def test_an_hour_that_comes_twice_is_offered_once(open_desk, backend):
    times = [datetime(2027, 11, 7, 1, minute, fold=fold) for fold in (0, 1) for minute in (0, 30)]
    desk = open_desk(backend, [*PEOPLE, *(slot("patel", time) for time in times)])
    desk.now = datetime(2027, 11, 6, 9)
    assert offered(desk.call("I need to see a dermatologist tomorrow", *MARIA)) == ["01:00", "01:30"]


def test_a_slot_that_comes_inside_the_lead_time_during_the_call_is_not_booked(open_desk, backend):
    desk = open_desk(backend, demo_resources())
    call = desk.call("I need to see a dermatologist today at 11", *MARIA)
    assert call.expects == "yes_no"
    desk.now = MONDAY + timedelta(minutes=1)
    assert call.say("yes").move.action != "booked"
    assert desk.booked() == []


@pytest.mark.parametrize("wish", ["cancel", "move"])
def test_inside_the_cut_off_staff_decide(open_desk, backend, wish):
    desk = open_desk(backend, demo_resources(), "booking: {cutoff_minutes: 1440}")
    desk.apply(desk.free(start=THURSDAY)[0])
    desk.now = THURSDAY.replace(day=6, hour=8)
    assert desk.call(f"I need to {wish} my appointment", *MARIA).expects
    desk.now += timedelta(minutes=1)
    call = desk.call(f"I need to {wish} my appointment", *MARIA)
    assert "too soon for me to change" in call.said
    assert len(desk.booked()) == 1


def test_a_cut_off_that_passes_during_the_read_back_cancels_nothing(open_desk, backend):
    desk = open_desk(backend, demo_resources(), "booking: {cutoff_minutes: 1440}")
    desk.apply(desk.free(start=THURSDAY)[0])
    desk.now = THURSDAY.replace(day=6, hour=8)
    call = desk.call("I need to cancel my appointment", *MARIA)
    desk.now += timedelta(minutes=1)
    assert "too soon for me to change" in call.say("yes").said
    assert len(desk.booked()) == 1


def test_a_slot_lost_to_another_caller_leads_to_the_next_offer(open_desk, backend):
    desk = open_desk(backend, demo_resources())
    call = desk.call(*TO_READ_BACK)
    desk.apply(desk.free(start=THURSDAY)[0], patient="DEMO-4")
    assert call.say("yes").said.startswith("Sorry, that time has just been taken.")
    assert offered(call) == ["09:00", "10:00", "11:00"]
    assert call.say("the first one", "yes").move.action == "booked"
    assert [visit.start for visit in desk.booked()] == [THURSDAY.replace(hour=9)]
