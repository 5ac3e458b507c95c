"""What is purged, what never is, and that calls can write meanwhile."""

from contextlib import closing
from threading import Event, Thread

from appliance.records import retention
from appliance.records.calls import call_events
from appliance.records.database import open_database
from appliance.records.health import LiveCall, Status, report_health
from appliance.site.sections.admin import Records


def purge(hospital, rest=lambda _: False, **days):
    settings = hospital.settings.model_copy(update={"records": Records(**days)})
    return retention.purge(hospital.database, settings, hospital.now, rest)


def test_after_thirty_days_a_call_keeps_only_its_figures(hospital):
    hospital.call("ancient", days=401)
    old = hospital.call("Zebulon here", "2025550142", "P1", days=31, audio=b"old audio" * 2000)
    new = hospital.call("recent", "2025550177", days=29, audio=b"new audio")
    assert b"zebulon" in hospital.on_disk()
    assert purge(hospital) == {"recordings": 1, "transcripts": 2, "calls": 1}
    assert hospital.column("id || caller FROM calls ORDER BY moment") == [old, f"{new}2025550177"]
    assert call_events(hospital.database, new)
    disk = hospital.on_disk()
    assert [trace for trace in (b"zebulon", b"2025550142", b"old audio") if trace in disk] == []
    assert b"new audio" in disk
    assert not purge(hospital)
    assert hospital.column("subject FROM audit") == ["recordings: 1, transcripts: 2, calls: 1"]


def test_recordings_can_go_before_transcripts(hospital):
    call = hospital.call("hello", days=8, audio=b"audio")
    assert purge(hospital, recording_days=7) == {"recordings": 1}
    assert call_events(hospital.database, call)


def test_open_work_is_never_purged(hospital):
    unsettled, doubted = hospital.write(days=900, outcome=None), hospital.write(days=900, outcome="unknown")
    (doubt,) = hospital.column("task FROM writes WHERE task")
    requested, finished = (hospital.write(days=900, outcome="requested") for _ in range(2))
    kept = [
        doubt,
        hospital.task(days=900),
        hospital.task(days=900, done=29),
        hospital.task(days=900, write=requested),
        hospital.task(days=900, done=800, write=unsettled),
    ]
    hospital.task(days=900, done=31)
    hospital.task(days=900, done=31, write=finished)
    hospital.write(days=31)
    recent = hospital.write(days=29)
    assert purge(hospital) == {"writes": 2, "tasks": 2}
    assert hospital.column("id FROM tasks ORDER BY id") == kept
    assert set(hospital.column("key FROM writes")) == {unsettled, doubted, requested, recent}


def test_old_appointments_and_checks_go_and_the_patient_stays(hospital):
    hospital.patient("P1", "Maria Garcia", "2025550142")
    appointments = [hospital.appointment("P1", days) for days in (401, 399, -500)]
    for days in (31, 29):
        hospital.check("P1", days=days)
    assert purge(hospital) == {"identity checks": 1, "appointments": 1, "slots": 1}
    assert hospital.column("id FROM appointments ORDER BY start") == appointments[1:]
    assert hospital.column("id FROM patients") == ["P1"]


def test_it_waits_out_live_calls_but_not_for_ever_and_holds_no_lock_meanwhile(hospital):
    for _ in range(3 * retention.TRANSCRIPTS):
        hospital.call("hello", days=31)
    live = Status(calls=[LiveCall(id="1", started=hospital.now, dialled="main", step="")])
    rests, patience = [], round(retention.LONGEST_WAIT / retention.REST)
    with closing(open_database(hospital.settings)) as core:
        core.execute("PRAGMA busy_timeout = 0")
        core.execute("PRAGMA synchronous = OFF")

        def rest(_):
            report_health(core, None, live)  # fails if the purge holds the lock
            rests.append(len(hospital.column("moment FROM call_details")))
            return len(rests) > patience

        assert purge(hospital, rest) == {"transcripts": retention.TRANSCRIPTS}
    assert rests == [3 * retention.TRANSCRIPTS] * patience + [2 * retention.TRANSCRIPTS]


def test_it_runs_by_itself_until_stopped(hospital):
    hospital.call("hello", days=31)
    stopping = Event()
    (thread := Thread(target=retention.keep_purging, args=(hospital.settings, stopping))).start()
    while hospital.column("moment FROM call_details") and thread.is_alive():
        stopping.wait(0.01)
    stopping.set()
    thread.join()
    assert hospital.column("action FROM audit") == [retention.PURGED]
