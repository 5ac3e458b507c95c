from datetime import datetime

import pytest

from appliance.dialogue.meaning import Intent, Meaning
from appliance.dialogue.moves import Keyed, Silence, TransferFailed
from appliance.records.switches import set_closure
from appliance.records.tasks import open_tasks
from tests.dialogue.phone import MARIA, MONDAY, TO_OFFER, Hospital, copy_demo, edit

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


def briefing(call):
    return " ".join(line.text for line in call.move.transfer.briefing)


def ringing(call):
    return [target.id for target in call.move.transfer.targets]


@pytest.mark.parametrize(
    ("turns", "told"),
    [
        ([Keyed("0")], "I don't have their name. They asked for a person."),
        ([BILLING], f"I don't have their name. They asked for Billing. In their words: {BILLING}"),
        (
            [*TO_OFFER, "I want to speak to a person"],
            "It's Maria Garcia, and I've verified that. The task was: book an appointment. "
            f"They asked for a person. In their words: {TO_OFFER[0]}",
        ),
        (
            [*TO_OFFER[:3], Keyed("0")],
            "They gave the name Maria Garcia. I haven't verified that. The task was: book an appointment. "
            f"They asked for a person. In their words: {TO_OFFER[0]}",
        ),
        (
            [*TO_OFFER, "the first one", "yes", "operator"],
            "It's Maria Garcia, and I've verified that. They asked for a person.",
        ),
        (
            ["can I get my test results"],
            "I don't have their name. They have a medical question. "
            "In their words: can I get my test results",
        ),
        (
            [Meaning("do you have wifi", Intent.QUESTION), "yes please do"],
            "I don't have their name. They asked for a person. In their words: do you have wifi",
        ),
        ([Silence(), Silence()], "I don't have their name. I couldn't hear them."),
        ([*TO_OFFER, "start again", "operator"], "I don't have their name. They asked for a person."),
    ],
)
def test_staff_are_told_who_is_calling_and_why(hospital, turns, told):
    assert briefing(hospital.call(*turns)) == told


def test_staff_are_told_of_a_failed_check_and_of_a_call_for_someone_else(hospital):
    wrong = (*MARIA[:2], "9999")
    told = briefing(hospital.call(TO_OFFER[0], *wrong, *wrong))
    assert "I haven't verified that. Their details didn't pass the identity check." in told
    told = briefing(hospital.call("I need an appointment for my mother", *MARIA, "Ana Garcia", "operator"))
    assert told.startswith(
        "They're calling for Maria Garcia. I've verified the patient's details. Their own name is Ana Garcia."
    )


def test_a_long_story_is_cut_short_and_braces_in_it_mean_nothing(hospital):
    told = briefing(hospital.call(Meaning("my {patient} " + "pills " * 200, Intent.CLINICAL)))
    assert told.endswith("my {patient} " + " ".join(["pills"] * 23))


def test_a_callback_after_a_failed_transfer_is_for_the_entry_that_was_rung(hospital):
    hospital.call(
        "can I get my test results", TransferFailed(), "yes", "Peter Novak", Keyed("2025550100"), "yes"
    )
    assert open_tasks(hospital.database)[0].details["department"] == "the nurse line"


@pytest.fixture(scope="module")
def chained(tmp_path_factory):
    """Overflow that goes round in a ring, through a closed entry and a second name for one number."""
    folder = tmp_path_factory.mktemp("chained")
    directory = copy_demo(folder) / "directory.csv"
    edit(directory, "ultrasound,department,,extended,,,", "ultrasound,department,,extended,,,billing; desk")
    edit(directory, "my bill,department,,,,,", "my bill,department,,,,,pharmacy; radiology")
    edit(directory, "ER,department,,always,,,", "ER,department,,always,,blind,billing")
    edit(
        directory, "medical_records,", "desk,Scan Desk,7401,,department,,always,,,operator\nmedical_records,"
    )
    return Hospital(folder, directory.parent)


def test_overflow_is_followed_past_closed_entries_and_repeats(chained):
    assert ringing(chained.reset().call("put me through to radiology")) == [
        *("radiology", "billing", "pharmacy", "operator")
    ]
    chained.now = datetime(2027, 1, 4, 18)
    call = chained.call("put me through to radiology")
    assert ringing(call) == ["radiology", "pharmacy", "operator"]
    assert [target.blind for target in call.move.transfer.targets] == [False, True, False]


def test_a_call_that_comes_back_is_not_sent_round_again(chained):
    reception = chained.reset().reception
    assert chained.call("I have chest pain", TransferFailed()).move.transfer.targets[0].blind
    move = chained.run(reception.start("main", "", returned="urgent"))
    for _ in range(3):
        assert "911" in " ".join(line.text for line in move.lines)
        assert not any(target.blind for target in move.transfer.targets)
        move = reception.answer(move.state, TransferFailed())

    move = chained.run(reception.start("main", "", returned="ordinary"))
    assert move.lines[-1].text == "Would you like someone to call you back?"
    for _ in range(2):
        move = reception.answer(move.state, Silence())
    assert move.action == "hangup"
