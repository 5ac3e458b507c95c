import pytest

from appliance.dialogue.meaning import Intent, Meaning
from appliance.dialogue.moves import Keyed, Silence, TransferFailed
from appliance.dialogue.understanding.weighing import weigh
from tests.dialogue.phone import MARIA, TO_OFFER, TO_READ_BACK

BOOKING = ("I need an appointment", *MARIA, "dermatology", "Thursday", "the first one")
MUMBLE = Meaning("mumble")
EVERY_STATE = [
    *(BOOKING[:turns] for turns in range(len(BOOKING) + 1)),
    (*BOOKING, "yes"),
    (*BOOKING, "no"),
    (*BOOKING, "never mind"),
    (Meaning(intent=Intent.MAYBE_URGENT),),
    ("put me through to Dr. Lee",),
    ("operator", TransferFailed()),
]


@pytest.mark.parametrize("state", EVERY_STATE)
def test_safety_and_the_operator_work_in_every_state(hospital, state):
    call = hospital.call(*state)
    start = call.move
    for turn, target, words in [
        ("I have chest pain", "emergency", "911"),
        ("I want to kill myself", "crisis", "988"),
        ("operator", "operator", "operator"),
        (Keyed("0"), "operator", "operator"),
    ]:
        call.move = start
        call.say(turn)
        assert (call.move.action, call.move.target) == ("transfer", target)
        assert words in call.said


@pytest.mark.parametrize("answer", ["yes", "I don't know", MUMBLE, Silence(), Keyed("1")])
def test_anything_but_a_no_to_the_urgent_question_is_an_emergency(hospital, answer):
    call = hospital.call(Meaning(intent=Intent.MAYBE_URGENT))
    assert call.said == "Is this a medical emergency right now?"
    assert call.say(answer).move.target == "emergency"


def test_a_no_to_the_urgent_question_goes_back_to_the_flow(hospital):
    call = hospital.call(*TO_OFFER, Meaning(intent=Intent.MAYBE_URGENT), "no")
    assert "911" in call.said
    assert call.expects == "choice"


@pytest.mark.parametrize(
    ("words", "number", "target"),
    [("I have chest pain", "911", "emergency"), ("I want to kill myself", "988", "crisis")],
)
def test_a_failed_urgent_transfer_repeats_the_number_and_never_ends(hospital, words, number, target):
    call = hospital.call(words)
    for _ in range(20):
        transfer = call.say(TransferFailed()).move.transfer
        assert (transfer.urgent, transfer.briefing) == (True, ())
        assert [each.id for each in transfer.targets] == [target, "operator"]
        assert number in call.said
        assert "back" not in call.said


@pytest.mark.parametrize(
    ("turn", "target"), [("can I get my test results", "nurse"), ("I need an interpreter", "operator")]
)
def test_what_is_not_a_receptionists_job_goes_to_a_person(hospital, turn, target):
    assert hospital.call(*TO_OFFER, turn).move.target == target


def test_symptoms_given_as_the_department_are_checked_before_a_transfer(hospital):
    call = hospital.call(*BOOKING[:4], Meaning(intent=Intent.CLINICAL, entries=("dermatology",)))
    assert call.said == "Would you like to speak to a nurse?"
    assert call.say("no").expects == "when"


def test_an_unsure_intent_is_checked_and_keeps_its_values(hospital):
    call = hospital.call(Meaning(intent=Intent.BOOK, confident=False, entries=("dermatology",)))
    assert call.said == "Would you like to book an appointment?"
    assert call.say("yes", *MARIA).expects == "when"


def test_two_readings_of_a_birth_date_are_asked_about(hospital):
    call = hospital.call("I need an appointment")
    maria = hospital.reception.understander.read(MARIA[0], call.move.expect, hospital.now).birth_dates[0]
    call.say(Meaning(birth_dates=(maria.replace(day=5), maria)))
    assert "September 5" in call.said
    assert call.say("no", "yes", *MARIA[1:]).expects == "department"


def test_a_side_question_is_answered_and_the_question_put_again(hospital):
    call = hospital.call(*TO_READ_BACK, "is there parking on Friday?")
    assert call.said.startswith("Parking is in the Elm Street garage.")
    assert call.said.endswith("Thursday, January 7 at 8 am. Shall I book it?")
    assert call.say("yes").move.action == "booked"


def test_a_value_beside_a_side_question_is_kept(hospital):
    call = hospital.call(BOOKING[0], "September 15 1965, and where do I park?")
    assert call.said.startswith("Parking")
    assert call.expects == "name"


def test_an_answer_may_be_a_departments_own(hospital):
    assert "room 2B" in hospital.call("where is dermatology").said


def test_a_question_with_no_approved_answer_gets_none(hospital):
    call = hospital.call(Meaning("do you have wifi", Intent.QUESTION))
    assert call.said == "I don't have that information. Would you like to speak to our staff?"


def test_repeat_slower_and_louder_say_the_same_again_and_last(hospital):
    call = hospital.call(*TO_OFFER)
    offer = call.said
    assert call.say("say that again").said == offer
    assert call.say("slower please").said.endswith(offer)
    assert call.say("louder please").said == f"I'll speak up. {offer}"
    call.say("the first one")
    assert call.move.pace < 1 < call.move.gain


def test_go_back_and_start_again(hospital):
    call = hospital.call(*BOOKING)
    assert [call.say("go back").expects for _ in range(3)] == ["choice", "when", "department"]
    assert call.say("start again", "I need an appointment").expects == "birth_date"


def test_it_admits_to_being_a_machine(hospital):
    call = hospital.call(*BOOKING[:2], "are you a robot")
    assert "automated assistant" in call.said
    assert call.expects == "name"


def test_two_failures_offer_the_keypad_and_a_third_goes_to_staff(hospital):
    call = hospital.call(BOOKING[0], MUMBLE)
    assert "keypad" not in call.said
    assert "keypad" in call.say(MUMBLE).said
    assert call.say(MUMBLE).move.target == "operator"


def test_an_answer_clears_the_count_of_failures(hospital):
    assert hospital.call(BOOKING[0], MUMBLE, MUMBLE, MARIA[0], MUMBLE, MUMBLE).expects == "name"


def test_everything_but_the_name_can_be_keyed(hospital):
    keys = [Keyed(keys) for keys in ("0142", "2", "1", "3", "2", "1", "1", "2", "1")]
    assert hospital.call(Keyed("1"), Keyed("09151965"), "Maria Garcia", *keys).move.action == "booked"
    assert hospital.booked() == [("dermatology", "2027-01-04T16:15")]


def test_silence_is_asked_again_then_sent_to_staff_and_the_line_is_freed(hospital):
    call = hospital.call(Silence())
    assert call.said == "Are you still there? How can I help you?"
    assert call.say(Silence()).move.target == "operator"
    assert call.say(TransferFailed()).move.action == "hangup"


def test_stop_on_the_visiting_line_gets_a_short_question(hospital):
    call = hospital.call(dial="visiting")
    assert len(call.said.split()) > 70
    assert "notice" not in {line.role for line in call.move.lines}
    assert call.say("stop", lines_heard=1).said == "What would you like to know?"


def test_the_appointments_line_starts_at_the_birth_date_and_greets_once(hospital):
    call = hospital.call(dial="appointments")
    assert call.expects == "birth_date"
    assert "automated assistant" in call.said
    assert "911" in call.said
    assert call.say(MARIA[0], "go back").said == "What is your date of birth?"


def test_every_reply_in_a_booking_opens_with_a_short_line_rendered_ahead(hospital):
    fixed = {line.spoken for line in hospital.reception.fixed_lines()}
    for move in hospital.call(*BOOKING, "yes").moves:
        assert move.lines[0].spoken in fixed
        assert len(move.lines[0].text.split()) <= 7
        assert move.lines[-1].role == "question"
    assert not [line for line in fixed if "Garcia" in line or "{" in line]


def test_a_clinical_question_that_proves_not_urgent_still_reaches_a_nurse(hospital):
    call = hospital.call("I need an appointment")
    asked = hospital.reception.understander.read("what dose can he have", call.move.expect, hospital.now)
    call.say(weigh(asked, call.move.expect, {"emergency": 0.2, "self_harm": 0.0}))
    assert "emergency right now" in call.said
    assert call.say("no").move.target == "nurse"
