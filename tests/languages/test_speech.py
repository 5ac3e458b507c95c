import re
from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.errors import Problem
from appliance.languages import load_language

english = load_language("en")


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Mrs Lee, Dr. St. John", "Missus Lee, Doctor Saint John"),
        ("2:05 pm, room 4B", "two oh five PM, room four B"),
        ("2.5 mg, 90210", "two point five milligrams, nine zero two one zero"),
        ("Call 911 or 988.", "Call nine one one or nine eight eight."),
        ("(412) 555-0142", "four one two, five five five, zero one four two"),
        ("extension 7301", "extension seven three zero one"),
        ("Thursday, January 7 at 9 a.m.", "Thursday, January seventh at nine AM."),
        ("September 15, 1905", "September fifteenth, nineteen oh five"),
        ("May 22, 2005", "May twenty-second, two thousand five"),
        ("the 12th at 14:30", "the twelfth at two thirty PM"),
        ("Mon-Fri 8 am-5 pm", "Monday to Friday eight AM to five PM"),
        ("12 Elm St. in room 214", "twelve Elm Street in room two fourteen"),
        ("It is $2.50 or $1", "It is two dollars and fifty cents or one dollar"),
        ("Bring a photo ID to the ICU", "Bring a photo I D to the I C U"),
    ],
)
def test_writing_is_spoken_as_a_person_would(written, said):
    assert english.speak(written, {}) == said


def test_the_longest_site_pronunciation_wins_and_only_for_whole_words():
    said = {"St. John": "Sinjin", "John": "Jon", "Ng": "Ing"}
    assert english.speak("Dr. St. John and Dr. Ng, Ngozi", said) == "Doctor Sinjin and Doctor Ing, Ngozi"


@given(st.text(alphabet="0123456789 :.,-/$apmstB", max_size=30))
def test_no_numeral_reaches_the_voice(text):
    assert not re.search(r"\d", english.speak(text, {}))


def test_clauses_end_at_sentences_but_not_at_titles():
    text = "Dr. St. John is free at 9 a.m. on Friday. Shall I book it?"
    assert english.clauses(text) == ["Dr. St. John is free at 9 a.m. on Friday.", "Shall I book it?"]


def test_a_long_sentence_is_cut_at_a_comma_outside_its_date():
    text = "I have a free slot on Thursday, January 7 at nine, and another one on the Friday after that."
    assert [clause.split()[-1] for clause in english.clauses(text)] == ["nine,", "that."]


@given(st.text(alphabet="Dr. a,?\n", max_size=80))
def test_clauses_lose_no_word(text):
    assert " ".join(english.clauses(text)).split() == text.split()


def test_formats():
    assert english.format_day(date(2027, 1, 7)) == "Thursday, January 7"
    assert [english.format_time(t) for t in (time(0), time(12, 5))] == ["12 am", "12:05 pm"]
    assert english.speak(english.format_digits("1965"), {}) == "one nine six five"
    assert english.format_list(["a", "b", "c"], "or") == "a, b, or c"


@pytest.mark.parametrize("code", ["xx", "", "protocol", "../en"])
def test_an_unknown_language_names_those_there_are(code):
    with pytest.raises(Problem, match="use one of: en"):
        load_language(code)


def test_a_minus_sign_is_said_and_a_hyphen_is_not():
    speak = load_language("en").speak
    assert [speak(text, {}) for text in ("It is -3.", "-$2", "3-4 days")] == [
        "It is minus three.",
        "minus two dollars",
        "three to four days",
    ]
