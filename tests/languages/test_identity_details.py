from datetime import date

import pytest

from appliance.languages import load_language

english = load_language("en")


@pytest.mark.parametrize(
    ("heard", "on_record"),
    [
        ("Mariah Garsia", "Maria Garcia"),
        ("Garcia Maria", "Maria Garcia"),
        ("Mrs Maria Garcia", "Maria Elena García"),
        ("Jon Smyth", "John Smith"),
        ("Steven McDonald", "Stephen MacDonald"),
        ("Katherine Obrien", "Catherine O'Brien"),
        ("Mary Ann Lee", "Maryann Li"),
    ],
)
def test_a_name_matches_by_sound(heard, on_record):
    assert english.names_match(heard, on_record)


@pytest.mark.parametrize(
    ("heard", "on_record"),
    [
        ("Mario Garcia", "Maria Garcia"),
        ("Daniela Garcia", "Daniel Garcia"),
        ("Joan Smith", "John Smith"),
        ("Tim Baker", "Tom Baker"),
        ("Garcia", "Maria Garcia"),
        ("Maria Gomez", "Maria Garcia"),
        ("Ana Rosa Maria Lopez Garcia", "Maria Garcia"),
        ("", ""),
    ],
)
def test_a_relative_half_a_name_or_a_list_of_guesses_does_not(heard, on_record):
    assert not english.names_match(heard, on_record)


@pytest.mark.parametrize(
    ("keys", "day_first", "born"),
    [
        ("09151965", False, date(1965, 9, 15)),
        ("030458", True, date(1958, 4, 3)),
        ("3*4*10", False, date(2010, 3, 4)),
        ("02301970", False, None),
        ("01012030", False, None),
        ("11165", False, None),
        ("**", False, None),
    ],
)
def test_keyed_dates(keys, day_first, born):
    assert english.keyed_date(keys, day_first, date(2027, 1, 4)) == born


def test_names_in_another_script_match_only_themselves():
    match = load_language("en").names_match
    assert (match("김영희", "김영희"), match("김철수", "김영희"), match("Иван Петров", "Анна Орлова")) == (
        True,
        False,
        False,
    )
