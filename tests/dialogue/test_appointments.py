from datetime import datetime

import pytest

from appliance.dialogue.meaning import Meaning
from appliance.dialogue.moves import Heard, Keyed
from tests.dialogue.phone import JAMES, MARIA, TO_OFFER, TO_READ_BACK

THURSDAY_AT_8 = [("dermatology", "2027-01-07T13:00")]


def test_booking_asks_what_is_missing_in_order(hospital):
    call = hospital.call("I need an appointment", *MARIA, "dermatology", "Thursday", "the first one")
    asked = [move.expect.kind for move in call.moves]
    assert asked == ["open", "birth_date", "name", "digits", "department", "when", "choice", "yes_no"]
    assert call.move.turn.min_delay == 0.8
    assert hospital.booked() == []
    assert call.say("yes please").move.action == "booked"
    assert hospital.booked() == THURSDAY_AT_8


def test_several_values_in_one_turn_are_not_asked_again(hospital):
    call = hospital.call(
        "This is Maria Garcia, born September 15 1965, I need a skin appointment tomorrow at 9:30", "0142"
    )
    assert "Tuesday, January 5 at 9:30 am" in call.said
    assert call.expects == "yes_no"


def test_working_out_a_reply_changes_nothing(hospital):
    call = hospital.call(*TO_READ_BACK)
    before = hospital.database.total_changes
    move = hospital.reception.answer(call.move.state, Heard(Meaning(yes=True)))
    assert (move.tool.name, move.tool.kind) == ("book", "write")
    assert hospital.database.total_changes == before


@pytest.mark.parametrize("yes", [Heard(Meaning(yes=True), lines_heard=2), Keyed("1", lines_heard=2)])
def test_a_yes_before_the_last_value_was_heard_gets_the_read_back_again(hospital, yes):
    call = hospital.call(*TO_READ_BACK, yes)
    assert "Thursday, January 7 at 8 am" in call.said
    assert hospital.booked() == []
    assert call.say("yes", lines_heard=len(call.move.lines) - 1).move.action == "booked"


@pytest.mark.parametrize(
    "turns",
    [
        ["yes, no, wait"],
        ["yes but on Friday"],
        ["yes, cardiology"],
        ["hold on", "okay"],
        ["never mind", "yes"],
        ["no", "yes"],
        [Meaning(yes=True, confident=False)],
    ],
)
def test_less_than_a_plain_yes_books_nothing(hospital, turns):
    hospital.call(*TO_READ_BACK, *turns)
    assert hospital.booked() == []


def test_the_last_correction_wins(hospital):
    call = hospital.call(
        "I need an appointment with a dermatologist", *MARIA, "Wednesday. Oh wait... Thursday is better"
    )
    assert "Thursday, January 7" in call.said


def test_any_earlier_value_can_be_corrected_at_the_read_back(hospital):
    call = hospital.call(*TO_READ_BACK, "no, Friday", "actually make it cardiology", "the second one", "yes")
    assert call.move.action == "booked"
    assert hospital.booked() == [("cardiology", "2027-01-08T15:00")]


def test_a_bare_time_stays_on_the_day_offered(hospital):
    assert "Thursday, January 7 at 11:30 am" in hospital.call(*TO_OFFER, "do you have 11:30").said


def test_times_turned_down_are_not_offered_again(hospital):
    call = hospital.call(*TO_OFFER)
    first = set(call.move.expect.offers)
    call.say("none of those", "Thursday")
    assert len(call.move.expect.offers) == 3
    assert not first & set(call.move.expect.offers)


def test_with_nothing_free_the_same_hours_on_a_later_day_are_offered(hospital):
    call = hospital.call("I need an appointment with a dermatologist on Thursday afternoon", *MARIA)
    assert call.said.startswith("I have nothing free then.")
    assert call.move.expect.offers[0] == datetime(2027, 1, 12, 14)


def test_a_slot_lost_to_another_caller_leads_to_the_next_offer(hospital):
    slow = hospital.call(*TO_READ_BACK)
    hospital.call(TO_OFFER[0], *JAMES, "the first one", "yes")
    slow.say("yes")
    assert slow.move.action is None
    assert "just been taken" in slow.said
    slow.say("the first one", "yes")
    assert hospital.booked() == [("dermatology", "2027-01-07T13:15")]


def test_look_up_then_move_then_cancel_with_one_identity_check(hospital):
    call = hospital.call("when is my appointment", *JAMES)
    assert "Dr. Daniel Okafor in Cardiology, on Wednesday, January 13 at 1 pm" in call.said
    call.say("I need to reschedule it", "Friday", "the first one")
    assert "From Wednesday, January 13 at 1 pm. To Friday, January 8 at 9 am." in call.said
    assert call.say("yes").move.action == "rescheduled"
    assert hospital.booked("DEMO-2") == [("cardiology", "2027-01-08T14:00")]
    assert call.say("please cancel my appointment", "yes").move.action == "cancelled"
    assert hospital.booked("DEMO-2") == []


def test_the_day_in_a_request_to_move_names_the_old_appointment(hospital):
    assert hospital.call("I need to reschedule my appointment on January 13", *JAMES).expects == "when"


def test_of_two_appointments_only_the_one_chosen_is_cancelled(hospital):
    hospital.call(TO_OFFER[0], *JAMES, "the first one", "yes")
    call = hospital.call("cancel my appointment", *JAMES)
    assert call.expects == "choice"
    call.say("the cardiology one", "yes")
    assert hospital.booked("DEMO-2") == THURSDAY_AT_8


@pytest.mark.parametrize("answer", ["no", "yes, the dermatology one", "yes, the one on Friday"])
def test_a_cancellation_needs_a_yes_to_that_appointment(hospital, answer):
    hospital.call("cancel my appointment", *JAMES, answer)
    assert len(hospital.booked("DEMO-2")) == 1


def test_a_correction_after_booking_does_not_book_twice(hospital):
    call = hospital.call(*TO_READ_BACK, "yes", "go back", "yes", "repeat that")
    assert call.move.action is None
    assert hospital.booked() == THURSDAY_AT_8


def test_a_department_without_a_diary_is_rung_instead(hospital):
    call = hospital.call("I need an appointment with radiology on Thursday", *MARIA)
    assert (call.move.action, call.move.target) == ("transfer", "radiology")


def test_a_broken_database_is_admitted_and_goes_to_staff(hospital):
    call = hospital.call(*TO_READ_BACK)
    hospital.database.execute("PRAGMA query_only = ON")
    try:
        call.say("yes")
    finally:
        hospital.database.execute("PRAGMA query_only = OFF")
    assert "Nothing has been changed" in call.said
    assert (call.move.action, call.move.target) == ("transfer", "operator")
