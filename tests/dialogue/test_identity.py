from datetime import timedelta

import pytest

from tests.dialogue.phone import JAMES, MARIA

LOOK_UP = "when is my appointment"
WRONG_PHONE = (*JAMES[:2], "9999")
WRONG_BIRTH = ("March 3 1948", *JAMES[1:])
WRONG_NAME = (JAMES[0], "Peter Novak", JAMES[2])
STRANGER = ("July 4 1971", "Peter Novak", "9999")


def heard(call):
    return [(move.lines, move.expect, move.action) for move in call.moves]


@pytest.mark.parametrize("claim", [WRONG_PHONE, WRONG_BIRTH, WRONG_NAME])
def test_a_failure_sounds_the_same_for_a_patient_and_a_stranger(hospital, claim):
    call = hospital.call(LOOK_UP, *claim, *claim)
    assert heard(call) == heard(hospital.call(LOOK_UP, *STRANGER, *STRANGER))
    assert (call.move.action, call.move.target) == ("transfer", "operator")


def test_a_second_try_may_succeed(hospital):
    assert "Cardiology" in hospital.call(LOOK_UP, *WRONG_PHONE, *JAMES).said


def test_tries_are_counted_across_calls_whichever_detail_is_guessed(hospital):
    for claim in (WRONG_PHONE, WRONG_BIRTH, WRONG_NAME):
        hospital.call(LOOK_UP, *claim)
    assert heard(hospital.call(LOOK_UP, *JAMES)) == heard(hospital.call(LOOK_UP, *STRANGER))
    assert "no upcoming" in hospital.call(LOOK_UP, *MARIA).said
    hospital.now += timedelta(days=1, minutes=1)
    assert "Cardiology" in hospital.call(LOOK_UP, *JAMES).said


def test_starting_again_gives_no_more_tries(hospital):
    call = hospital.call(LOOK_UP, *STRANGER, "start again", LOOK_UP, *STRANGER)
    assert call.move.action == "transfer"


def test_half_a_name_or_a_refusal_costs_no_try(hospital):
    call = hospital.call(LOOK_UP, "no")
    assert "private" in call.said
    assert call.say(JAMES[0], "James").expects == "name"
    assert "Cardiology" in call.say(*JAMES[1:]).said


def test_caller_id_verifies_nobody(hospital):
    call = hospital.call(LOOK_UP, *JAMES[:2], caller_id="+12025550177")
    assert call.expects == "digits"


def book_for_son(hospital):
    son = ("June 21 2016", "Leo Garcia", "0142")
    request = "I need a pediatrics appointment for my son on Thursday"
    return hospital.call(request, *son, "Maria Garcia", "the first one", "yes")


def test_calling_for_someone_else_verifies_the_patient_and_records_both(hospital):
    assert "patient's date of birth" in book_for_son(hospital).moves[1].lines[0].text
    check = hospital.database.execute("SELECT patient, caller_name, relation FROM identity_checks").fetchone()
    assert tuple(check) == ("DEMO-3", "Maria Garcia", "son")
    (by,) = hospital.database.execute(
        "SELECT changed_by FROM appointments WHERE patient = 'DEMO-3'"
    ).fetchone()
    assert by == "Maria Garcia (for their son)"


def test_a_second_request_may_be_for_the_same_person_or_another(hospital):
    assert "Pediatrics" in book_for_son(hospital).say(LOOK_UP, "yes").said
    call = book_for_son(hospital.reset()).say(LOOK_UP, "no")
    assert call.said == "What is your date of birth?"
    assert "no upcoming" in call.say(*MARIA).said


def test_one_patients_identity_does_not_open_anothers_record(hospital):
    call = hospital.call(LOOK_UP, *MARIA, "when is my husband's appointment, his name is James Wilson")
    assert call.expects == "birth_date"
