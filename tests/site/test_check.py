import re
from datetime import datetime

import pytest

from appliance.errors import Problem
from appliance.site.flows import step_name
from appliance.site.hours import Calendar, read_week
from appliance.site.loading import load_site
from appliance.site.settings import DEMO_SITE
from tests.dialogue.phone import copy_demo, edit

# The file, the change, text on the line that must be named, and what must be said of it.
MISTAKES = [
    ("site.yaml", "America/New_York", "New York", "zone:", "not a time zone; write one such as"),
    ("site.yaml", "crisis_line:", "crisis_lines:", "crisis_lines", "did you mean crisis_line?"),
    ("site.yaml", "7000: main", "7000: mian", "7000", "did you mean main?"),
    ("site.yaml", "7000: main", "main: visiting", "main: visiting", "given twice"),
    ("site.yaml", "emergency: emergency", "emergency: billing", "emergency: b", "must answer 24 hours"),
    ("site.yaml", "operator: operator", "operator: billing", "operator: b", "after_hours"),
    ("site.yaml", "mon-fri: 08:00-17:00", "mon-fri: 8 to 5", "clinic:", "write it like 08:00-17:00"),
    ("site.yaml", "Columbus Day", "Colombus Day", "Colombus", "did you mean Columbus Day?"),
    ("site.yaml", "country: US", "country: QQ", "country:", "correct the code"),
    ("directory.csv", "7403", "ask Bob", "ask Bob", "cannot be dialled"),
    ("directory.csv", "7403", '"7,000"', "7,000", "cannot be dialled"),
    ("answers.csv", ",cardiology,", ",cardiolgy,", "cardiolgy", "did you mean cardiology?"),
    ("flows/book.yaml", "    say: Which", "\tsay: Which", "\tsay", "indent with spaces"),
    ("flows/book.yaml", "    again:", "    agian:", "agian", "did you mean again?"),
    ("flows/book.yaml", "- run: identify", "- rum: identify", "rum:", "this step does nothing"),
    ("flows/book.yaml", "run: identify", "run: book", "run: book", "leads back to this flow"),
    ("flows/book.yaml", "then: choose", "then: chose", "then:", "did you mean choose?"),
    ("flows/book.yaml", "then: choose", "then: taken", "then:", "goes round"),
    ("flows/book.yaml", "tool: book", "tool: boook", "boook", "did you mean book?"),
    ("flows/book.yaml", "taken: taken", "booked: taken", "tool: book", "can end in taken"),
    (
        "flows/book.yaml",
        "- name: confirm",
        "- name: confirm\n    turn: {min_delay: 80}",
        "min_delay",
        "less than or equal to 10",
    ),
    ("flows/book.yaml", "2: dermatology", "2: skin", "keys:", "the directory has no id skin"),
    ("flows/book.yaml", "{slot.who}", "{slot.room}", "slot.room", "slot has no part room"),
    ("flows/book.yaml", "{patient}", "{patinet}", "patinet", "did you mean patient?"),
    ("flows/book.yaml", '"{slot.day} at {slot.time}."', "{slot}", "- {slot}", '"quotes"'),
    ("flows/book.yaml", '"{slot.day} at {slot.time}."', "Soon.", "tool: book", "does not read back the slot"),
    ("flows/book.yaml", "  - tool: book", "  - say: Booking.\n  - tool: book", "tool: book", "caller's yes"),
    (
        "flows/book.yaml",
        "without_diary: request_booking",
        "without_diary: request_boking",
        "without_diary",
        "did you mean request_booking?",
    ),
    (
        "flows/book.yaml",
        "tool: book",
        "tool: book\n    visit_type: new",
        "visit_type",
        "is for find_openings",
    ),
    ("flows/book.yaml", "tool: book", "tool: book\n    timeout: 500", "timeout", "less than or equal to 120"),
    (
        "flows/book.yaml",
        "tool: book",
        "tool: book\n    while_running: Wait, {callback_number}.",
        "while_running",
        "may not be known",
    ),
    ("flows/book.yaml", "taken: taken", "taken: choose", "tool: book", "not told when this ends in taken"),
    (
        "flows/book.yaml",
        "taken: taken",
        "taken: taken\n      failed: confirm",
        "tool: book",
        "not told when this ends in failed",
    ),
    (
        "flows/book.yaml",
        "taken: taken",
        "taken: taken\n      unknown: taken",
        "unknown:",
        "has no outcome unknown",
    ),
    (
        "flows/request_booking.yaml",
        "We'll call {callback_number}.",
        "We'll call.",
        "tool:",
        "does not read back the callback_number",
    ),
    (
        "flows/hold.yaml",
        "tool_call_sound: elevator_1",
        "toolCallSound: elevater_2",
        "toolCall",
        "did you mean elevator_2?",
    ),
    (
        "flows/hold.yaml",
        "  - run: main",
        "  - {ask: more, expect: yes_no, say: More.}\n  - {name: b, branch: more, cases: {true: b}}",
        "branch",
        "more is never true; use one of yes, no",
    ),
    ("flows/look_up.yaml", "  - run: identify\n", "", "tool:", "verify identity first"),
    (
        "flows/look_up.yaml",
        "I found no upcoming appointments.",
        "No {appointments}",
        "No {",
        "may not be known",
    ),
    ("flows/reach.yaml", "key: 5", "key: 1", "key: 1", "has the key 1 too"),
    ("flows/reach.yaml", "ask: department", "ask: departmnet", "departmnet", "did you mean department?"),
    (
        "flows/reach.yaml",
        '{department}"\n',
        '{department}"\n  - say: Lost.\n',
        "Lost",
        "no call can reach this step",
    ),
]


def faults(site):
    with pytest.raises(Problem) as raised:
        load_site(site)
    return str(raised.value)


def test_the_demo_answers_its_numbers_and_no_others():
    site = load_site(DEMO_SITE)
    dialled = ("main", "7000", "appointments", "visiting", "book", "")
    assert [site.flow_for(name) for name in dialled] == [
        "main",
        "main",
        "appointments",
        "visiting",
        None,
        None,
    ]


@pytest.mark.parametrize(("file", "old", "new", "at", "cure"), MISTAKES)
def test_a_mistake_is_named_with_its_file_line_and_cure(tmp_path, file, old, new, at, cure):
    path = copy_demo(tmp_path) / file
    edit(path, old, new)
    line = next(number for number, text in enumerate(path.read_text().splitlines(), 1) if at in text)
    assert re.search(rf"(?m)^{re.escape(f'{path}:{line}: ')}.*{re.escape(cure)}", faults(tmp_path / "site"))


def test_without_a_diary_no_call_can_reach_a_tool_that_needs_one(tmp_path):
    site = copy_demo(tmp_path)
    edit(site / "site.yaml", "scheduler: embedded", "")
    assert "verify_identity" not in repr(load_site(site).flows["book"])
    edit(site / "flows" / "book.yaml", "without_diary: request_booking", "")
    assert "book needs a diary; set scheduler in site.yaml" in faults(site)


def test_a_failed_outcome_may_lead_anywhere_after_a_read_but_gives_nothing(tmp_path):
    site = copy_demo(tmp_path)
    steps = (
        "[{run: identify}, {tool: find_appointments, outcomes: {none: a, failed: b}}, {name: a, end: flow}"
    )
    (flow := site / "flows" / "hold.yaml").write_text(f"steps: {steps}, {{name: b, say: Sorry.}}]")
    named = [step_name("hold", *each) for each in enumerate(load_site(site).flows["hold"].steps)]
    assert named == ["hold.1", "hold.find_appointments", "hold.a", "hold.b"]
    edit(flow, "Sorry.", '"{appointments}"')
    assert "appointments may not be known" in faults(site)


def test_aliases_cannot_swell_a_file_without_limit(tmp_path):
    site = copy_demo(tmp_path)
    lines = ["a0: &a0 x", *(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(60))]
    (site / "tools.yaml").write_text("\n".join(lines))
    assert "20,000 values; make it smaller" in faults(site)


def test_a_flow_that_nothing_starts_is_named(tmp_path):
    site = copy_demo(tmp_path)
    (site / "flows" / "spare.yaml").write_text("steps:\n  - say: Hello.")
    assert "spare.yaml:1: no call can reach this flow" in faults(site)


def test_own_wording_cannot_drop_the_emergency_number_or_invent_a_value(tmp_path):
    site = copy_demo(tmp_path)
    (site / "wording.yaml").write_text("emergency: Please hold.\ngoodbye: Bye, {patient}.\ngoodby: Bye.")
    first, second, third = faults(site).splitlines()
    assert ":1: emergency must give the number" in first
    assert ":2: {patient} has no value" in second
    assert ":3: goodby is not a line of the shared wording; did you mean goodbye?" in third


def test_a_night_shift_runs_past_midnight_and_a_lunch_break_closes():
    calendar = Calendar(
        {"ward": read_week({"fri": "22:00-06:00", "sun-mon": "08:00-12:00, 13:00-17:00"})}, ()
    )
    assert calendar.is_open("ward", datetime(2027, 1, 9, 5, 59))
    assert calendar.next_open("ward", datetime(2027, 1, 9, 6)) == datetime(2027, 1, 10, 8)
    assert calendar.next_open("ward", datetime(2027, 1, 11, 12)) == datetime(2027, 1, 11, 13)
