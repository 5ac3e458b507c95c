import random
import time
from datetime import datetime

import pytest

from appliance.dialogue.meaning import Expectation, Named, Vocabulary
from appliance.dialogue.understanding import Understander
from appliance.languages import load_language


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("It's Maria Garcia.", "Maria Garcia"),
        ("maria garcia", "Maria Garcia"),
        ("Mario, no sorry, Maria Garcia", "Maria Garcia"),
        ("Maria Garsha, that's G A R C I A", "Maria Garcia"),
        ("M-A-R-I-A, G-A-R-C-I-A", "Maria Garcia"),
        ("first name Maria, last name Garcia", "Maria Garcia"),
        ("Smyth, S as in Sam, M, I, T, H", "Smith"),
        ("Ana, A double N A, Jones", "Anna Jones"),
        ("Mrs. Mary O'Brien", "Mary O'Brien"),
        ("Will May", "Will May"),
        ("Bill Park", "Bill Park"),
        ("Grace Lee", "Grace Lee"),
        ("why do you need that", None),
        ("where do I park", None),
        ("operator", None),
    ],
)
def test_names(read, said, name):
    assert read(said, "name").name == name


def test_calling_for_someone_else_keeps_both_names(read):
    meaning = read("This is Maria Garcia calling for my mother Rosa Lopez")
    assert (meaning.caller_name, meaning.relation, meaning.name) == ("Maria Garcia", "mother", "Rosa Lopez")
    assert read("my wife told me to call").relation is None


@pytest.mark.parametrize(
    ("said", "entries"),
    [
        ("the skin doctor", ("dermatology",)),
        ("derma tology", ("dermatology",)),
        ("orthopaedics", ("orthopedics",)),
        ("cardiology, no, neurology", ("neurology",)),
        ("dermatology, not cardiology", ("dermatology",)),
        ("Dr. Okafer", ("okafor",)),
        ("Doctor Saint John", ("st_john",)),
        ("Dr. Patel in dermatology", ("patel",)),
        ("Dr. Lee in the morning", ("grace_lee", "samuel_lee")),
        ("Sam Lee", ("samuel_lee",)),
        ("urology", ()),
        ("Dr. Anita Smith", ()),
    ],
)
def test_directory(read, said, entries):
    assert read(said, "department").entries == entries


def test_a_transfer_to_a_misheard_name_is_checked_first(read):
    assert read("put me through to Dr. Okafor").confident
    assert not read("put me through to Dr. Okafer").confident


def test_five_thousand_entries_are_searched_in_under_20_ms():
    chance = random.Random(1)
    syllables = [start + vowel + end for start in "bdfgklmnprstv" for vowel in "aiou" for end in "lnr"]
    names = [
        f"{''.join(chance.choices(syllables, k=2))} {''.join(chance.choices(syllables, k=3))}"
        for _ in range(5000)
    ]
    directory = tuple(Named(name, (f"Dr. {name}",), person=True) for name in names)
    understander = Understander(load_language("en"), Vocabulary(directory))
    started = time.thread_time()
    for name in names[:20]:
        misheard = f"could I speak to doctor {name[:-2]}e{name[-1]} regarding my referral"
        assert understander.read(misheard, Expectation("open"), datetime(2027, 1, 4)).entries == (name,)
    assert (time.thread_time() - started) / 20 < 0.020
