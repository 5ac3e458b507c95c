from datetime import date

import pytest


@pytest.mark.parametrize(
    ("said", "intent"),
    [
        ("I'd like to see a dermatologist on Thursday morning", "book"),
        ("my son needs an appointment", "book"),
        ("I want to cancel, no sorry, reschedule my appointment", "reschedule"),
        ("cancel my appointment on Thursday", "cancel"),
        ("When is my appointment?", "look_up"),
        ("put me through to cardiology", "reach"),
        ("I need to talk to someone in billing", "reach"),
        ("where do I park for my appointment", "question"),
        ("can I get my test results", "clinical"),
        ("could you call me back", "callback"),
        ("I need to talk to a real person", "operator"),
        ("0", "operator"),
        ("Top.", "stop"),
        ("¿Habla español?", "interpreter"),
        ("Sorry, what?", "repeat"),
        ("can you say that again slower", "slower"),
        ("speak up please", "louder"),
        ("go back", "go_back"),
        ("let's start over", "start_again"),
        ("are you a real person", "robot"),
        ("never mind", "stop"),
        ("No thanks, that's all.", "goodbye"),
    ],
)
def test_plain_requests_need_no_llm(read, said, intent):
    meaning = read(said)
    assert (meaning.intent, meaning.settled) == (intent, True)


@pytest.mark.parametrize(
    "said",
    [
        "this mole has changed and I want someone to look at it",
        "I have a rash",
        "can I come in",
        "I don't want to cancel",
        "he is not with us",
    ],
)
def test_the_rest_is_left_to_the_llm(read, said):
    meaning = read(said)
    assert (meaning.intent, meaning.settled) == (None, False)


@pytest.mark.parametrize(
    "said", ["Yeah.", "yes please", "no problem", "that's right", "Yes, Thursday is fine", "Uh-huh"]
)
def test_yes(read, offers, said):
    assert read(said, "yes_no", offers=offers[:1]).yes is True


@pytest.mark.parametrize(
    "said", ["No, thanks.", "Know.", "that's not right", "I don't think so", "yeah no", "make it Friday"]
)
def test_no(read, offers, said):
    assert read(said, "yes_no", offers=offers[:1]).yes is False


@pytest.mark.parametrize(
    "said",
    [
        "yes, no, wait",
        "yes but make it Friday",
        "yes, Friday",
        "yes, hold on",
        "yes if it's free",
        "is that right?",
        "I'm not sure that's right",
        "I didn't say yes",
        "No, that's right",
        "Good morning",
        "Hmm.",
    ],
)
def test_doubt_is_never_a_yes(read, offers, said):
    assert read(said, "yes_no", offers=offers[:1]).yes is not True


def test_a_detail_called_wrong_is_named(read):
    assert read("no, the birth date is wrong", "yes_no").disputed == ("birth_date",)


def test_several_values_in_one_turn(read):
    meaning = read(
        "Hi, I'm Maria Garcia, born September 15 1965, phone ending 0142, I need a dermatologist on Thursday"
    )
    assert (meaning.intent, meaning.name, meaning.digits) == ("book", "Maria Garcia", "0142")
    assert (meaning.birth_dates, meaning.entries) == ((date(1965, 9, 15),), ("dermatology",))
    assert meaning.when.start.date() == date(2027, 1, 7)


def test_a_question_keeps_its_most_specific_topic_and_its_department(read):
    assert read("what are your visiting hours").topic == "visiting"
    meaning = read("what time does the pharmacy close")
    assert (meaning.topic, meaning.entries) == ("hours", ("pharmacy",))
    assert read("I get headaches").topic is None


@pytest.mark.parametrize("said", ["I need a dermatology appointment", "book me a new dermatology visit"])
def test_a_department_inside_a_booking_request_is_kept(read, said):
    meaning = read(said)
    assert (meaning.intent, meaning.entries, meaning.settled) == ("book", ("dermatology",), True)


def test_a_question_of_dose_is_clinical_however_the_drug_is_heard(read):
    assert read("First, how much I be proven can I give my toddler?").intent == "clinical"
    assert read("How many visitors can I take with me?").intent != "clinical"


def test_bare_digits_are_never_put_to_the_llm(read):
    assert read("0 1 7 7.").settled
