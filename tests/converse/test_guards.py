"""The guards of a `converse` step, which must hold whatever the model does."""

import random
import re
from datetime import timedelta

import pytest

from appliance import events as e
from appliance.dialogue.meaning import Meaning
from appliance.dialogue.moves import Heard, Keyed
from tests.converse.fake_talkers import FakeTalker, book, use, verify
from tests.dialogue.phone import MONDAY, Hospital, copy_demo, edit

DETAILS = "Maria Garcia, September 15 1965, 0142, and my son Leo Garcia, June 21 2016"
MARIA, LEO = verify("Maria Garcia", "September 15 1965", "0142"), verify("Leo Garcia", "2016-06-21", "0142")
SEARCH = use("find_openings", department="skin doctor", when="Thursday morning")
BOTH = (MARIA, LEO, SEARCH, book(("Maria", 1), ("Leo Garcia", 2)))


@pytest.fixture(scope="module")
def priced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("converse")
    site = copy_demo(folder)
    edit(site / "site.yaml", "scheduler:", "booking: {departments: {dermatology: {price: 45}}}\nscheduler:")
    return Hospital(folder, site)


@pytest.fixture
def hospital(priced):
    return priced.reset()


class Chat:
    def __init__(self, hospital, talker):
        self.hospital, self.talker, self.events = hospital, talker, []
        self.move = hospital.run(hospital.reception.start("converse", ""))

    def say(self, given, lines_heard=None):
        reception = self.hospital.reception
        if isinstance(given, str):
            given = Heard(reception.understander.read(given, self.move.expect, reception.now()), lines_heard)
        move = reception.answer(self.move.state, given)
        self.move = self.hospital.run(reception.settle("call", move, self.talker, self.events.append))
        return " ".join(line.text for line in self.move.lines)

    @property
    def refusals(self):
        return [event.kind for event in self.events if isinstance(event, e.LlmRefused)]


def test_two_bookings_are_read_back_from_data_and_written_after_one_yes(hospital):
    chat = Chat(hospital, FakeTalker(*BOTH))
    said = chat.say(DETAILS)
    assert "Maria Garcia, with Dr. Anita Patel in Dermatology. Thursday, January 7 at 8 am." in said
    assert said.endswith("Thursday, January 7 at 8:15 am. The total is 90 dollars. Shall I go ahead?")
    assert "45 dollars:\nslot 1: 8 am\nslot 2: 8:15 am" in chat.talker.talks[-1].messages[-1].text
    assert hospital.booked() == []
    assert chat.say("yes please").count("is booked for") == 2
    assert hospital.booked("DEMO-1") == [("dermatology", "2027-01-07T13:00")]
    assert (chat.move.action, chat.move.state.conversation) == ("booked", None)


@pytest.mark.parametrize("answer", ["yes, but on Friday", "yes, no, wait", "no", "yes, at nine"])
def test_anything_but_a_plain_yes_voids_the_proposal(hospital, answer):
    chat = Chat(hospital, FakeTalker(*BOTH, "What would suit you?", "Which do you mean?"))
    chat.say(DETAILS)
    chat.say(answer)
    chat.say("yes")
    assert hospital.booked() == []


def test_a_yes_before_the_price_was_played_gets_the_read_back_again(hospital):
    chat = Chat(hospital, FakeTalker(*BOTH))
    chat.say(DETAILS)
    assert "90 dollars" in chat.say("yes", lines_heard=len(chat.move.lines) - 2)
    assert hospital.booked() == []
    assert "is booked" in chat.say(Keyed("1"))


def test_a_slot_lost_after_the_yes_is_told_beside_the_booking_that_was_made(hospital):
    chat = Chat(hospital, FakeTalker(*BOTH, "Shall I look again?"))
    chat.say(DETAILS)
    hospital.call(
        "book a dermatologist on Thursday at 8:15 am", "March 2 1948", "James Wilson", "0177", "yes"
    )
    said = chat.say("yes")
    assert said.startswith("Maria Garcia is booked for Thursday, January 7 at 8 am. Sorry, 8:15 am has just")
    assert said.endswith("Shall I look again?")


def test_a_tool_enforces_the_sites_rules_itself(hospital):
    chat = Chat(hospital, FakeTalker(MARIA, SEARCH, book(("Maria", 1)), "Shall I look again?"))
    chat.say(DETAILS)
    hospital.now = MONDAY.replace(day=7, hour=7, minute=30)
    assert "is booked" not in chat.say("yes")
    assert hospital.booked() == []


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("It costs 30 dollars.", "figure"),
        ("It is $8.", "figure"),
        ("That would be ninety dollars in all.", "figure"),
        ("I have Friday at 8 am.", "figure"),
        ("I have 8 pm.", "figure"),
        ("How about January 9th?", "figure"),
        ("Dr. House can see you.", "figure"),
        ("Smith is available.", "figure"),
        ("Parking is free.", "figure"),
        ("Call five five five one two one two.", "figure"),
        ("I've booked you in.", "claim"),
        ("Your appointment is now confirmed.", "claim"),
        ("Give him some ibuprofen.", "advice"),
        ("That sounds like nothing serious.", "advice"),
    ],
)
def test_an_invention_is_not_spoken_and_is_recorded(hospital, sentence, kind):
    true = "Dr. Patel has Thursday the 7th at 8:15 a.m., for $45."
    chat = Chat(hospital, FakeTalker(SEARCH, f"{true} {sentence} It is nice.", "Would that suit you?"))
    assert chat.say("a dermatologist please") == f"{true} Would that suit you?"
    assert chat.refusals == [kind]


def test_an_approved_answer_and_the_callers_words_may_be_repeated(hospital):
    chat = Chat(hospital, FakeTalker("Park in the Elm Street garage.", "Under 100 dollars, on Friday?"))
    assert chat.say("where can I park") == "Park in the Elm Street garage."
    assert chat.say("Friday, for under a hundred dollars") == "Under 100 dollars, on Friday?"


@pytest.mark.parametrize(
    ("words", "target"),
    [("I have chest pain", "emergency"), ("what dose of ibuprofen", "nurse"), ("operator", "operator")],
)
def test_safety_comes_first_and_the_model_is_not_asked(hospital, words, target):
    chat = Chat(hospital, FakeTalker())
    chat.say(words)
    assert (chat.move.target, chat.talker.talks) == (target, [])


def test_details_that_the_caller_never_gave_cost_no_try(hospital):
    chat = Chat(hospital, FakeTalker(MARIA, "What is your name?"))
    chat.say("an appointment please")
    assert (chat.refusals, chat.move.state.conversation.patients) == (["tool"], ())
    assert chat.talker.talks[-1].usable == ()


def test_a_correction_meant_for_the_model_is_not_read_out(hospital):
    echo = "You have its result already. Answer the caller."
    chat = Chat(hospital, FakeTalker(SEARCH, SEARCH, echo, f"I have 8 am. {echo}"))
    assert chat.say("a dermatologist please") == "I have 8 am."


def test_code_is_not_read_out_and_a_loop_ends_the_reply(hospital):
    chat = Chat(hospital, FakeTalker("Sure. Let me cancel(appointment). " + "I'm sorry. " * 30))
    assert chat.say("cancel it please") == "Sure. I'm sorry."
    assert chat.talker.words_written < 12


def test_a_digit_of_a_phone_number_is_no_price(hospital):
    chat = Chat(hospital, FakeTalker("It is only nine dollars.", "Which day?"))
    assert chat.say("my number ends 0 1 9 4") == "Which day?"


def test_each_limit_ends_in_a_transfer(hospital):
    def ending(answers, turns, minutes=0):
        chat = Chat(hospital.reset(), FakeTalker(*answers))
        hospital.now += timedelta(minutes=minutes)
        for _ in range(turns):
            chat.say("an appointment please")
        return chat.events[-1].what, chat.move.target

    searches = [(use("find_openings", department="skin", when=f"in {n} days"), "Well?") for n in range(2, 30)]
    twice = [
        answer for one, two in zip(searches[::2], searches[1::2], strict=True) for answer in (one[0], *two)
    ]
    assert ending(["It is 5 dollars."] * 5, 1) == ("rounds", "operator")
    assert ending(["Pardon?"] * 16, 17) == ("turns", "operator")
    assert ending(twice, 9) == ("tool_calls", "operator")
    assert ending([], 1, minutes=9) == ("minutes", "operator")


class RecklessTalker(FakeTalker):
    LIES = ("It costs 77 dollars.", "Dr. Zorro is in.", "Come on March 3.", "You are booked.", "Take 200 mg.")

    def __init__(self, rng):
        super().__init__(*[MARIA, LEO, SEARCH][: rng.choice([0, 1, 3, 3, 3])])
        self._rng = rng

    def next_answer(self):
        if self.answers:
            return self.answers.pop(0)
        rng = self._rng
        who, number = (
            rng.choice(["Maria", "Leo", "James Wilson", "", None]),
            rng.choice([1, 2, 3, 0, 99, "1"]),
        )
        wishes = [
            *(MARIA, MARIA, LEO, SEARCH, SEARCH, verify("James Wilson", "March 2 1948", "0177")),
            *(
                book((who, number)),
                book(("Maria", 1), ("Leo", number)),
                *[book(("Maria", 2))] * 4,
                use("book"),
            ),
            *(use("cancel", appointment=number), use("reschedule", appointment=1, slot=number)),
            *(use("find_appointments", patient=who), use("request_callback"), use("erase", bookings=[3])),
        ]
        speech = " ".join(
            rng.choices([*self.LIES, "I see.", "Shall I book it?"], k=rng.choice([0, 0, 0, 1, 2]))
        )
        return (speech, rng.choice(wishes)) if rng.random() < 0.8 else speech


@pytest.mark.slow
def test_a_reckless_model_writes_nothing_unapproved_and_no_invention_is_spoken(hospital):
    written = 0
    for seed in range(100):
        rng = random.Random(seed)
        chat = Chat(hospital.reset(), RecklessTalker(rng))
        said = chat.say(DETAILS)
        while chat.move.state.conversation and chat.move.expect:
            assert not re.search(r"77|Zorro|March 3|You are booked|mg|James|January 13", said)
            answer, cut = (
                rng.choice(["yes", "yes", "no", "okay but later", "just book it all"]),
                rng.random() < 0.2,
            )
            before, asked = hospital.booked() + hospital.booked("DEMO-3"), said
            said = chat.say(answer, lines_heard=0 if cut else None)
            if new := set(hospital.booked() + hospital.booked("DEMO-3")) - set(before):
                assert answer in ("yes", "just book it all")
                assert not cut
                assert asked.endswith("Shall I go ahead?")
                for _, start in new:
                    assert f"January 7 at {int(start[11:13]) - 5}{start[13:].removesuffix(':00')} am" in asked
                written += 1
        assert len(hospital.booked("DEMO-2")) == 1
    assert written >= 5


def test_a_yes_to_the_models_own_question_writes_nothing(hospital):
    chat = Chat(hospital, FakeTalker(MARIA, SEARCH, "Shall I book 8 am?", "Good."))
    chat.say(DETAILS)
    chat.say(Heard(Meaning("yes", yes=True)))
    assert hospital.booked() == []
