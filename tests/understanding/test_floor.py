from typing import get_args

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis
from hypothesis import strategies as st

from appliance.dialogue.meaning import Kind


@pytest.mark.parametrize(
    ("said", "kind", "completeness"),
    [
        ("No.", "yes_no", "whole"),
        ("yes it is", "yes_no", "whole"),
        ("yes, um", "yes_no", "partial"),
        ("September 15, 1965.", "birth_date", "whole"),
        ("September 15th.", "birth_date", "partial"),
        ("September fifteenth, nineteen.", "birth_date", "partial"),
        ("412-268.", "digits", "partial"),
        ("412-268-4142", "digits", "whole"),
        ("0142", "digits", "finished"),
        ("Maria.", "name", "partial"),
        ("Maria Garcia.", "name", "whole"),
        ("Next week on.", "when", "partial"),
        ("Thursday.", "when", "finished"),
        ("Thursday at one.", "when", "whole"),
        ("Wednesday. Oh wait...", "when", "hold"),
        ("Hold on, let me find my card.", "digits", "hold"),
        ("hold on, it's 412 268 4142", "digits", "whole"),
        ("Hi, my name is Patricia Brown.", "open", "partial"),
        ("I'd like to.", "open", "partial"),
        ("I'd like to book an appointment and.", "open", "partial"),
        ("I'd like to book an appointment...", "open", "partial"),
        ("I'd like to book an appointment.", "open", "finished"),
        ("What can you help me with?", "open", "finished"),
        ("Operator.", "birth_date", "whole"),
        ("Sorry.", "open", "unsure"),
        ("Bye.", "open", "finished"),
        ("My address is 12 Larch Street.", "open", "unsure"),
    ],
)
def test_completeness(read, said, kind, completeness):
    assert read(said, kind).completeness == completeness


def test_a_step_says_how_many_digits_are_whole(read):
    assert read("0142", "digits", lengths=(4,)).completeness == "whole"
    assert read("0142", "digits", lengths=(10,)).completeness == "partial"


@pytest.mark.parametrize(
    ("cue", "utterances"),
    [
        ("noise", ["", "you", "(coughs)", "[MUSIC]", "*sneeze*", "Achoo!", "..."]),
        ("filler", ["Uh, um...", "Er", "So,"]),
        ("backchannel", ["Mm-hmm.", "Mhm", "Uh-huh", "Hmm.", "Mmm", "Yes.", "Oh, okay, I see."]),
        ("stop", ["Stop.", "No.", "Wait", "Operator", "Sorry?"]),
        ("words", ["okay but what about Friday", "parking"]),
        ("urgent", ["chest pain", "I can't breathe"]),
    ],
)
def test_cues(read, cue, utterances):
    assert {said: read(said).cue for said in utterances} == dict.fromkeys(utterances, cue)


def test_fillers_and_noises_are_not_counted_as_words(read):
    assert read("um, (coughs) twenty five please").words == 3


PIECES = """oh double one second twenty 0 00 31st 0th 99 1965 2/30 9999/9/9 24:00 12:60
    may february next week month
    in from to of the at half past not no yes but wait last friday morning pm born name is my son spelled a b
    Dr. Lee , . ... - ( [ _ ² ٣ é 한"""
utterances = st.lists(st.sampled_from(PIECES.split()), max_size=10).map(" ".join) | st.text(max_size=20)


@hypothesis(max_examples=400)
@given(utterances, st.sampled_from(get_args(Kind)))
def test_any_words_give_a_sound_meaning(read, offers, said, kind):
    meaning = read(said, kind, offers=offers)
    assert meaning.text == said
    assert meaning.when is None or meaning.when.start < meaning.when.end
    assert meaning.choice in (None, 0, 1, 2)
    assert meaning.digits is None or (meaning.digits.isascii() and meaning.digits.isdigit())
    assert all(1900 < born.year <= 2027 for born in meaning.birth_dates)
