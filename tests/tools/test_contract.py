"""What every scheduler promises, on each of them. FHIR is Medplum's router, and also the fake."""

# ruff: noqa: F811 (fixtures are imported)
import asyncio
from dataclasses import replace
from datetime import date, datetime, timedelta

import pytest

from appliance.dialogue.facts import Patient
from appliance.tools.scheduling import Change
from tests.dialogue.phone import MONDAY
from tests.fhir.backends import DIARIES, open_desk  # noqa: F401
from tests.fhir.clinic import ACTORS, ZONE, patient, schedule, slot
from tests.fhir.desk import Desk, attempt
from tests.fhir.medplum import medplum  # noqa: F401

TUESDAY = datetime(2027, 1, 5)
TIMES = [TUESDAY.replace(hour=9), TUESDAY.replace(hour=10), TUESDAY.replace(day=26, hour=9)]
PEOPLE = [
    patient("DEMO-1", "Maria Garcia", "1965-09-15", "202-555-0142"),
    *(patient(f"R{n}", "Fictional Rival", "1970-01-01", f"202-555-01{n:02}") for n in range(20)),
    *map(schedule, ACTORS),
]
CLINIC = [
    *PEOPLE,
    *(slot("patel", time, kind="Follow-up") for time in reversed(TIMES)),
    slot("okafor", TIMES[0] + timedelta(minutes=15)),
    slot("eye_clinic", TIMES[2]),
]


@pytest.fixture(params=DIARIES)
def desk(request, open_desk):
    return open_desk(request.param, CLINIC)


def starts(visits):
    return [visit.start for visit in visits]


@pytest.mark.parametrize("backend", [*DIARIES, "request_only"])
@pytest.mark.parametrize("wish", ["booked", "rescheduled", "cancelled"])
def test_a_write_that_is_run_again_finds_what_it_did(open_desk, backend, wish):
    desk = open_desk(backend, CLINIC)
    if wish != "booked":
        desk.apply(*desk.free()[:1])
    old = next(iter(desk.booked()), None)
    new = None if wish == "cancelled" else next(iter(desk.free()), None)

    def state():
        return desk.booked(), desk.free(), desk.database.execute("SELECT count(*) FROM tasks").fetchone()[0]

    before, first = state(), attempt()
    outcome = desk.apply(new, old, trying=first)
    after = state()
    assert outcome == ("requested" if backend == "request_only" else wish)
    assert after != before
    for again in (first, attempt(first), attempt(first, in_time=False)):
        assert desk.apply(new, old, trying=again) == outcome
        assert state() == after


def test_request_only_knows_nobody_and_books_nothing(open_desk):
    desk = open_desk("request_only", CLINIC)
    assert desk.run(desk.scheduler.patients(date(1965, 9, 15), "0142")) == []
    assert (desk.free(), desk.apply(), desk.booked()) == ([], "requested", [])
    assert [tuple(row) for row in desk.database.execute("SELECT kind FROM tasks")] == [("request",)]


def test_patients_are_found_by_birth_date(desk):
    found = desk.run(desk.scheduler.patients(date(1965, 9, 15), "9999"))
    assert found == [Patient("DEMO-1", "Maria Garcia", date(1965, 9, 15), "2025550142")]


def test_free_slots_come_earliest_first_for_the_entry_and_the_times_asked(desk):
    first = desk.free()[0]
    assert (first.end, first.department, first.clinician) == (
        first.start.replace(minute=30),
        "dermatology",
        "patel",
    )
    assert first.type == "Follow-up"
    assert starts(desk.free()) == starts(desk.free("patel")) == TIMES
    assert starts(desk.free(start=TIMES[1], end=TIMES[2])) == [TIMES[1]]
    assert [(each.department, each.clinician) for each in desk.free("eye_clinic")] == [("eye_clinic", "")]
    assert desk.free("pharmacy") == []


def test_a_booking_is_moved_and_then_cancelled(desk):
    slots = desk.free()
    assert desk.apply(slots[0]) == "booked"
    (booked,) = desk.booked()
    assert replace(booked, id="") == replace(slots[0], id="")
    assert (desk.free(), desk.booked("R1")) == (slots[1:], [])

    assert desk.apply(slots[2], booked) == "rescheduled"
    assert (starts(desk.booked()), desk.free()) == ([TIMES[2]], slots[:2])

    assert desk.apply(old=desk.booked()[0]) == "cancelled"
    assert (desk.booked(), desk.free()) == ([], slots)


def test_appointments_are_those_to_come_earliest_first(desk):
    for each in reversed(desk.free()):
        desk.apply(each)
    desk.now = TIMES[0]
    assert starts(desk.booked()) == TIMES[1:]


def test_a_move_to_a_taken_slot_keeps_the_old_appointment(desk):
    slots = desk.free()
    desk.apply(slots[0])
    desk.apply(slots[1], patient="R1")
    assert desk.apply(slots[1], desk.booked()[0]) == "taken"
    assert (starts(desk.booked()), starts(desk.booked("R1"))) == ([TIMES[0]], [TIMES[1]])


def test_what_is_cancelled_already_or_is_anothers_is_gone(desk):
    slots = desk.free()
    desk.apply(slots[0])
    (booked,) = desk.booked()
    assert desk.apply(old=booked, patient="R1") == "gone"
    assert desk.apply(old=booked) == "cancelled"
    assert (desk.apply(old=booked), desk.apply(slots[1], booked)) == ("gone", "gone")
    assert desk.free() == slots


def test_a_rerun_cancellation_leaves_the_slot_to_its_next_patient(desk):
    first, cancelling = desk.free()[0], attempt()
    desk.apply(first)
    (booked,) = desk.booked()
    desk.apply(old=booked, trying=cancelling)
    assert desk.apply(first, patient="R1") == "booked"
    assert desk.apply(old=booked, trying=attempt(cancelling)) == "cancelled"
    assert first not in desk.free()


def test_a_slot_that_is_past_withdrawn_or_clashes_is_taken(desk):
    slots, (overlapping,) = desk.free(), desk.free("cardiology")
    desk.apply(slots[0])
    assert desk.apply(overlapping) == "taken"
    assert desk.apply(replace(slots[2], id="withdrawn")) == "taken"
    assert desk.apply(overlapping, desk.booked()[0]) == "rescheduled"  # it clashes only with what it replaces
    desk.now = TIMES[1]
    assert desk.apply(slots[1]) == "taken"


def test_a_write_that_is_too_late_to_send_changes_nothing(desk):
    slots = desk.free()
    desk.apply(slots[0])
    (booked,) = desk.booked()
    for new, old in ((slots[1], None), (slots[1], booked), (None, booked)):
        assert desk.apply(new, old, trying=attempt(in_time=False)) == "failed"
    assert (desk.booked(), desk.free()) == ([booked], slots[1:])


def race(desk, folder, changes):
    """From two appliances where they can share a diary."""
    other = desk.server and Desk(folder / "other", desk.settings.site, desk.server, desk.loop)
    schedulers = [desk.scheduler, (other or desk).scheduler]

    async def together():
        outcomes = await asyncio.gather(
            *(schedulers[n % 2].apply(change, attempt(), MONDAY) for n, change in enumerate(changes))
        )
        await (other or desk).systems.close()
        return outcomes

    return desk.run(together())


def test_of_twenty_racing_for_a_slot_one_wins(desk, tmp_path):
    wanted = desk.free()[0]
    outcomes = race(desk, tmp_path, [Change(f"R{n}", wanted) for n in range(20)])
    assert sorted(outcomes) == ["booked"] + 19 * ["taken"]
    assert [n for n in range(20) if desk.booked(f"R{n}")] == [outcomes.index("booked")]
    assert wanted not in desk.free()


def test_of_two_moves_of_one_appointment_one_wins(desk, tmp_path):
    first, *others = desk.free()
    desk.apply(first)
    (booked,) = desk.booked()
    outcomes = race(desk, tmp_path, [Change("DEMO-1", each, booked) for each in others])
    assert sorted(outcomes) == ["gone", "rescheduled"]
    assert starts(desk.booked()) == [others[outcomes.index("rescheduled")].start]
    assert desk.free() == [first, others[outcomes.index("gone")]]


@pytest.mark.parametrize("backend", DIARIES)
def test_times_hold_across_both_clock_changes(open_desk, backend):
    twice = datetime(2027, 11, 7, 1, 30)
    times = [datetime(2027, 3, 14, 1, 30), datetime(2027, 3, 14, 3), twice, twice.replace(fold=1)]
    desk = open_desk(backend, [*PEOPLE, *(slot("patel", time, written_in=ZONE) for time in times)])
    slots = desk.free()
    assert [(each.start, each.start.fold) for each in slots] == [(time, time.fold) for time in times]
    assert slots[0].end == times[1]

    as_the_ledger_keeps_it = replace(slots[3], start=twice, end=slots[3].end.replace(fold=0))
    assert desk.apply(as_the_ledger_keeps_it) == "booked"
    (booked,) = desk.booked()
    assert (booked.start.fold, desk.free()) == (1, slots[:3])
    assert desk.apply(slots[2], replace(booked, start=twice)) == "rescheduled"
    assert [each.start.fold for each in desk.booked()] == [0]
