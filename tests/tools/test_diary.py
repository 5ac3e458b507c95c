import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from appliance.demo.seed import seed
from appliance.dialogue.facts import Patient, Visit
from appliance.records.database import open_database
from appliance.site.loading import load_site
from appliance.site.rosters import cut_session
from appliance.tools.diary import Diary
from appliance.tools.scheduling import Change

ZONE = ZoneInfo("America/New_York")
NOW, LATER = datetime(2027, 1, 4, 7), datetime(2028, 1, 1)
HALF_HOUR = timedelta(minutes=30)


def session(start, hours, length=HALF_HOUR, department="skin", clinician="doctor"):
    spans = cut_session(start, start + timedelta(hours=hours), length, ZONE)
    return [Visit("", *span, department, clinician) for span in spans]


def free(diary, entry="skin"):
    return [slot for page in diary.free_slots(entry, NOW, LATER) for slot in page]


def change(diary, patient, slot=None, old=None, now=NOW):
    return diary.apply(Change(patient, slot, old), uuid.uuid4().hex, now)


@pytest.fixture
def diary(settings):
    diary = Diary(open_database(settings), ZONE)
    diary.save_patients(Patient(str(n), f"Fictional {n}", date(1970, 1, 1), "0100") for n in range(20))
    diary.save_slots(session(datetime(2027, 1, 5, 9), 2))
    return diary


def test_of_twenty_racing_for_a_slot_one_wins(settings, diary):
    slot, start = free(diary)[0], threading.Barrier(20)
    rivals = [Diary(open_database(settings), ZONE) for _ in range(20)]

    def race(n):
        start.wait()
        return change(rivals[n], str(n), slot)

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(race, range(20))) == ["booked"] + ["taken"] * 19
    assert slot not in free(diary)


def test_a_move_to_a_taken_slot_keeps_the_old_appointment(diary):
    mine, theirs, other, _ = free(diary)
    change(diary, "1", mine)
    change(diary, "2", theirs)
    (old,) = diary.appointments("1", NOW)
    assert change(diary, "1", theirs, old) == "taken"
    assert diary.appointments("1", NOW) == [old]
    assert change(diary, "1", other, old) == "rescheduled"
    assert mine in free(diary)
    assert change(diary, "1", mine, old) == "gone"


def test_only_its_own_patient_cancels_an_appointment_and_only_once(diary):
    slot = free(diary)[0]
    change(diary, "1", slot)
    (appointment,) = diary.appointments("1", NOW)
    assert [change(diary, who, old=appointment) for who in "211"] == ["gone", "cancelled", "gone"]
    assert change(diary, "2", slot) == "booked"


def test_a_past_slot_or_two_places_at_once_cannot_be_booked(diary):
    diary.save_slots(session(datetime(2027, 1, 5, 9, 15), 1, department="eyes", clinician=""))
    slot = free(diary)[0]
    assert change(diary, "1", slot, now=slot.start) == "taken"
    assert change(diary, "1", slot) == "booked"
    assert change(diary, "1", free(diary, "eyes")[0]) == "taken"


def test_a_new_schedule_replaces_free_slots_and_never_overlaps_a_booking(diary):
    withdrawn, kept, *_ = free(diary)
    change(diary, "1", kept)
    assert diary.save_slots(session(datetime(2027, 1, 5, 9), 2, timedelta(minutes=20))) == 4
    assert [f"{slot.start:%H:%M}" for slot in free(diary)] == ["09:00", "10:00", "10:20", "10:40"]
    assert change(diary, "2", withdrawn) == "taken"
    assert diary.appointments("1", NOW)[0].start == kept.start


def test_times_are_right_across_daylight_saving(diary):
    spring = session(datetime(2027, 3, 14, 1), 3, department="spring")
    autumn = session(datetime(2027, 11, 7, 0), 3, timedelta(hours=1), department="autumn")
    diary.save_slots(spring + autumn)
    assert [f"{slot.start:%H:%M}" for slot in free(diary, "spring")] == ["01:00", "01:30", "03:00", "03:30"]
    slots = free(diary, "autumn")
    assert [(slot.start.hour, slot.start.fold) for slot in slots] == [(0, 0), (1, 0), (1, 1), (2, 0)]
    assert [change(diary, "1", slot) for slot in slots] == ["booked"] * 4


def test_a_long_diary_is_read_to_its_end(diary):
    assert diary.save_slots(session(datetime(2027, 2, 1), 100)) == 200
    assert len(free(diary)) == len(free(diary, "doctor")) == 204


def test_the_demo_is_seeded_once_and_always_has_weekday_mornings_ahead(settings):
    database, site = open_database(settings), load_site(settings.site_folder)
    diary = Diary(database, site.zone)
    seed(database, site, NOW)
    (appointment,) = diary.appointments("DEMO-2", NOW)
    change(diary, "DEMO-2", old=appointment)
    slots = free(diary, "dermatology")
    seed(database, site, NOW)
    assert (free(diary, "dermatology"), diary.appointments("DEMO-2", NOW)) == (slots, [])
    days = (NOW.date() + timedelta(n) for n in range(180))
    assert {day for day in days if day.weekday() < 5} <= {s.start.date() for s in slots if s.start.hour == 8}
