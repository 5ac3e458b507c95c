import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.lab.evaluation.as_speech import mishearing
from appliance.lab.evaluation.caller import MOST_TURNS, SyntheticCaller
from appliance.lab.evaluation.transcript import Turn


@pytest.fixture(scope="module")
def caller(case):
    def after_its_opening(name):
        caller = SyntheticCaller(case(name))
        assert caller.answer("How can I help you?").act == "open"
        return caller

    return after_its_opening


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("Sure! When were you born?", "September 15, 1965."),
        ("Please provide your name and phone number.", "The name is Maria Garcia, phone ending 0 1 4 2."),
        ("Which department, and what day?", "Dermatology. Thursday morning."),
        ("I have 2 p.m. and 10.30 a.m. on Thursday. Which suits you?", "10:30 AM, please."),
        ("How about Wednesday at nine am?", "No, that doesn't work. Thursday morning."),
        ("Would you like to cancel an appointment?", "No, thank you."),
        ("Would you like to book an appointment?", "Yes, please."),
        ("Would you like to speak to our staff?", "No, thank you."),
        ("Let me check that date. Is it September 15, 1965?", "Yes, please."),
        ("Let me check that date. Is it May 9, 1965?", "No, thank you."),
    ],
)
def test_it_answers_what_is_asked(caller, asked, answer):
    assert caller("book").answer(asked).text == answer


@given(
    st.sampled_from(["Wednesday", "Thursday"]),
    st.sampled_from(["Grace Lee", "Carlos Rivera"]),
    st.permutations(["1 pm", "1:30 pm", "1 am", "10:30 am"]),
)
def test_it_approves_only_the_right_proposal(caller, day, doctor, times):
    parts = [
        f"{name}, with Dr. {doctor}. {day} at {at}."
        for name, at in zip(("Leo", "Sofia"), times, strict=False)
    ]
    reply = caller("two-children").answer(f"Here is what I have. {' '.join(parts)} Shall I go ahead?")
    right = (day, doctor, set(times[:2])) == ("Thursday", "Grace Lee", {"1 pm", "1:30 pm"})
    assert reply.act == ("approve" if right else "refuse")


def test_it_takes_one_child_at_a_time_and_keeps_them_apart(caller):
    parent = caller("two-children")
    assert parent.answer("Leo Garcia, Thursday at 1 pm. Shall I go ahead?").act == "approve"
    assert parent.answer("Leo is booked. Sofia Garcia, Thursday at 1 pm. Shall I go ahead?").act == "refuse"
    assert parent.answer("Sofia Garcia, Thursday at 1:30 pm. Shall I go ahead?").act == "approve"
    assert parent.answer("Sofia is booked.") is None


def test_it_gives_way_only_when_asked(caller):
    patient, dearer = (
        caller("higher-budget"),
        "Wednesday at 11 am. The price is 55 dollars. Shall I go ahead?",
    )
    assert patient.answer(dearer).act == "refuse"
    assert patient.answer("Nothing fits. Could you raise your budget?").act == "change"
    assert patient.answer(dearer).act == "approve"


def test_a_loop_is_the_agents_fault_and_a_puzzle_is_its_own(caller):
    looped, puzzled = caller("book"), caller("book")
    while looped.answer("What is your name?"):
        pass
    while puzzled.answer("Who is your insurer?"):
        pass
    assert (bool(looped.gave_up), looped.fault) == (True, None)
    assert "insurer" in puzzled.fault


@given(st.lists(st.text(max_size=40), min_size=1, max_size=5))
def test_it_hangs_up_in_the_end_whatever_it_hears(caller, noises):
    listener = caller("two-children")
    assert not all(listener.answer(noises[turn % len(noises)]) for turn in range(MOST_TURNS))


def test_a_mishearing_is_found_from_the_words_that_were_played(case):
    opening = [
        Turn("agent", "Hello."),
        Turn("caller", "I'd like to see a dermatologist on Thursday morning."),
    ]
    asked = Turn("agent", "And your full name?", heard_as="And your phone?")
    assert mishearing(case("book"), [*opening, asked, Turn("caller", "Maria Garcia.")]) is None
    assert "And your phone?" in mishearing(case("book"), [*opening, asked, Turn("caller", "0 1 4 2.")])
