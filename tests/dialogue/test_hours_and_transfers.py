from datetime import datetime

import pytest

from appliance.dialogue.moves import Keyed, Silence, TransferFailed
from appliance.records.switches import set_closure
from appliance.records.tasks import open_tasks
from tests.dialogue.phone import MARIA, MONDAY

BILLING = "put me through to billing"


@pytest.mark.parametrize(
    ("words", "number"),
    [
        (BILLING, "7403"),
        ("I want to speak to the heart doctor", "7302"),
        ("connect me to Dr. Patell", "7311"),
    ],
)
def test_an_entry_is_reached_by_name_alias_or_misheard_name(hospital, words, number):
    call = hospital.call(words)
    if call.expects == "yes_no":
        call.say("yes")
    assert (call.move.action, call.move.number) == ("transfer", number)


def test_two_doctors_of_one_name_are_told_apart(hospital):
    assert hospital.call("I want to speak to Dr. Lee", "no", "yes").move.target == "samuel_lee"


@pytest.mark.parametrize(
    ("now", "opens"),
    [
        (datetime(2027, 1, 4, 17), "Tuesday, January 5 at 8 am"),
        (datetime(2027, 1, 9, 10), "Monday, January 11 at 8 am"),
        (datetime(2027, 5, 31, 10), "Tuesday, June 1 at 8 am"),  # Memorial Day
    ],
)
def test_a_closed_department_says_when_it_opens_and_offers_a_callback(hospital, now, opens):
    hospital.now = now
    call = hospital.call(BILLING)
    assert opens in call.said
    call.say("yes", "Peter Novak", Keyed("2025550100"))
    assert open_tasks(hospital.database) == []
    assert call.say("yes").move.action == "callback"
    (task,) = open_tasks(hospital.database)
    assert task.details == {"name": "Peter Novak", "callback_number": "2025550100", "department": "Billing"}


def test_hours_follow_the_sites_zone(hospital):
    hospital.now = datetime.fromisoformat("2027-01-04T21:30+00:00")
    assert hospital.call(BILLING).move.action == "transfer"


def test_no_slot_is_offered_on_a_holiday(hospital):
    call = hospital.call("I need an appointment with a dermatologist on May 31", *MARIA)
    assert call.move.expect.offers[0] == datetime(2027, 6, 1, 8)


def test_the_closure_switch_closes_all_but_the_24_hour_lines(hospital):
    set_closure(hospital.database, "We are closed {today} for snow.")
    assert "We are closed {today} for snow." in hospital.call().said
    assert "Billing is closed" in hospital.call(BILLING).said
    assert (
        hospital.call("I need an appointment with a dermatologist today", *MARIA).move.expect.offers[0].day
        == MONDAY.day + 1
    )
    assert hospital.call("I have chest pain").move.target == "emergency"
    assert hospital.call(Keyed("0")).move.target == "operator"


def test_a_callback_suggests_the_callers_own_number_once(hospital):
    call = hospital.call("please have someone call me back", "Peter Novak", caller_id="+12025550100")
    assert "2025550100" in "".join(filter(str.isdigit, call.said))
    call.say("no", "202 555 0101", "yes")
    assert open_tasks(hospital.database)[0].details["callback_number"] == "2025550101"


def test_a_refused_transfer_offers_a_way_forward_and_does_not_go_round(hospital):
    call = hospital.call(BILLING, TransferFailed())
    assert call.said == "Sorry, I couldn't get through. Would you like someone to call you back?"
    assert call.say(Silence(), Silence()).move.action == "hangup"
