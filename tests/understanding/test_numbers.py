from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.dialogue.meaning import Expectation, Vocabulary
from appliance.dialogue.understanding import Understander
from appliance.languages import load_language

english = load_language("en")
birth_dates = st.dates(date(1910, 1, 1), date(2026, 12, 31))


@pytest.mark.parametrize(
    ("said", "readings"),
    [
        ("nine fifteen sixty five", ["1965-09-15"]),
        ("Nine. Fifteen. Nineteen sixty-five.", ["1965-09-15"]),
        ("the fifth of May, nineteen oh five", ["1905-05-05"]),
        ("52645", ["1945-05-26"]),
        ("11165", ["1965-01-11", "1965-11-01"]),
        ("3/12/58", ["1958-03-12"]),
        ("26 04 1955", ["1955-04-26"]),
        ("the 5th of the 4th 1969", ["1969-04-05"]),
        ("17 for 1913", ["1913-04-17"]),
        ("May 3rd, 1970, sorry, 1971", ["1971-05-03"]),
        ("May 3rd 1970, no, the fourth", ["1970-05-04"]),
        ("March 3 1960 no March 4 1960", ["1960-03-04"]),
        ("March 3 1960, not March 4 1960", ["1960-03-03"]),
        ("1965", []),
        ("May 1965", []),
        ("twelve twenty five", []),
        ("February 30 1970", []),
        ("September 15 2065", []),
    ],
)
def test_birth_dates(read, said, readings):
    assert [str(day) for day in read(said, "birth_date").birth_dates] == readings


@given(birth_dates)
def test_a_birth_date_is_read_as_written_and_as_spoken(read, born):
    written = english.format_birth_date(born)
    for said in (written, english.speak(written, {}), f"{born:%m/%d/%Y}", f"{born.day} {born:%B %Y}"):
        assert read(said, "birth_date").birth_dates == (born,), said


@given(birth_dates)
def test_glued_digits_never_give_only_a_wrong_date(read, born):
    readings = read(f"{born.month}{born.day}{born.year}", "birth_date").birth_dates
    assert born in readings


def test_a_day_first_site_reads_the_day_first():
    british = Understander(english, Vocabulary(day_first=True))
    meaning = british.read("3/12/58", Expectation("birth_date"), datetime(2027, 1, 4))
    assert meaning.birth_dates == (date(1958, 12, 3),)


@pytest.mark.parametrize(
    ("said", "length", "digits"),
    [
        ("oh one four two", 4, "0142"),
        ("Oh, it's 0142.", 4, "0142"),
        ("double five one two", 4, "5512"),
        ("zero one for two", 4, "0142"),
        ("the last four are 01 42", 4, "0142"),
        ("0143, no sorry, 0142", 4, "0142"),
        ("0 1 4 3, I mean 2", 4, "0142"),
        ("eight hundred five five five twelve twelve", 10, "8005551212"),
        ("area code 412, 268 no 269-4142", 10, "4122694142"),
        ("(412) 268-4142", 10, "4122684142"),
        ("one moment", 4, None),
        ("I don't have one", 4, None),
    ],
)
def test_digits(read, said, length, digits):
    assert read(said, "digits", lengths=(length,)).digits == digits


@given(st.text("0123456789", min_size=1, max_size=11))
def test_digits_are_read_as_written_and_as_spoken(read, digits):
    for said in (digits, english.speak(english.format_digits(digits), {})):
        assert read(said, "digits").digits == digits
