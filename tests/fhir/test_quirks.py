"""Paging, loose searches and vendors' habits, against the fake server."""

from datetime import date, datetime, timedelta, timezone

import httpx
import pytest

from appliance.errors import Problem
from appliance.tools.attempt import Refused, Unavailable, Undecided
from tests.dialogue.phone import JAMES, MARIA, TO_OFFER, TO_READ_BACK
from tests.fhir.clinic import booked_by_staff, demo_resources, fhir_site, patient, schedule, slot
from tests.fhir.desk import Desk, attempt
from tests.fhir.fake_server import BASE, FakeFhirServer

BORN, THURSDAY = date(1965, 9, 15), datetime(2027, 1, 7)


def on(method, kind, fault):
    return lambda request: (
        fault if (request.method, request.url.path.split("/")[2]) == (method, kind) else None
    )


def bundle(*resources, **more):
    entries = [{"resource": each} for each in resources]
    return httpx.Response(200, json={"resourceType": "Bundle", "entry": entries, **more})


def born_then(desk, ending="0142"):
    return desk.run(desk.scheduler.patients(BORN, ending))


def change(server, reference, **fields):
    return server.put(server.get(reference) | fields)


def test_small_unsorted_pages_and_ignored_criteria_give_the_same_answers(desk):
    def answers():
        return (
            born_then(desk),
            desk.free(),
            desk.free("okafor", THURSDAY),
            desk.booked("DEMO-2"),
            desk.booked(),
        )

    desk.apply(desk.free()[0], patient="DEMO-4")
    strict = answers()
    desk.server.page_size = 3
    desk.server.ignored = {"birthdate", "status", "actor", "schedule", "slot", "patient", "start", "date"}
    desk.scheduler = desk.systems.scheduler(desk.site)
    assert answers() == strict
    assert [len(each) for each in strict] == [1, 36, 20, 1, 0]
    assert desk.apply(strict[1][0]) == "booked"


@pytest.mark.parametrize(
    "link", ["http://127.0.0.1:81/fhir/Patient", "https://127.0.0.1/fhir/Patient", "http://:x"]
)
def test_a_next_page_elsewhere_is_not_fetched(desk, link):
    desk.server.fault = lambda _: bundle(link=[{"relation": "next", "url": link}])
    with pytest.raises(Unavailable, match="next page"):
        born_then(desk)
    assert len(desk.server.requests) == 1


def test_endless_pages_end(desk):
    desk.server.fault = lambda _: bundle(link=[{"relation": "next", "url": "Patient?page=2"}])
    with pytest.raises(Unavailable, match="did not give all"):
        born_then(desk)


def test_a_search_that_is_cut_off_with_no_next_page_is_narrowed(desk):
    expected, server = desk.free(), desk.server
    server.page_size = 5
    server.fault = lambda request: httpx.Response(200, json=server.answer(request).json() | {"link": []})
    assert desk.free() == expected


def test_hundreds_of_schedules_do_not_make_a_url_too_long(desk):
    before = len(desk.free())
    for n in range(300):
        own = desk.server.put(schedule("patel") | {"id": f"{n:036}"})
        place = {"id": f"extra{n}", "schedule": {"reference": f"Schedule/{own['id']}"}}
        desk.server.put(slot("patel", THURSDAY) | place)
    desk.server.fault = lambda request: 414 if len(str(request.url)) > 4096 else None
    desk.loop.now += 301
    assert len(desk.free()) == before + 300


def test_a_warning_among_the_matches_is_skipped(desk):
    warning = {"resourceType": "OperationOutcome", "issue": [{"severity": "warning"}]}
    desk.server.fault = lambda _: bundle(warning, desk.server.get("Patient/DEMO-1"))
    assert [each.id for each in born_then(desk)] == ["DEMO-1"]


@pytest.mark.parametrize(
    "answer",
    [
        500,
        403,
        "drop_request",
        httpx.Response(200, text="<html>Maria Garcia, sign in</html>"),
        httpx.Response(200, json=["Maria Garcia"]),
        httpx.Response(200, json={"resourceType": "OperationOutcome"}),
        bundle({"resourceType": "OperationOutcome", "issue": [{"severity": "error"}]}),
        bundle({"resourceType": "Patient", "id": "1", "name": "Maria Garcia"}),
        bundle({"resourceType": "Patient", "id": "../Maria"}),
    ],
)
def test_a_failed_search_is_never_a_failed_identity_check(desk, answer, caplog):
    desk.server.fault = lambda _: answer
    assert "verify" not in desk.call(*TO_OFFER).said
    assert "The tool verify_identity failed" in caplog.text
    assert "Maria" not in caplog.text
    assert "1965" not in caplog.text


def test_records_as_hospitals_keep_them(desk):
    names = [
        {"use": "maiden", "family": "Ruiz"},
        {"use": "official", "given": ["Maria", "Inés"], "family": "Garcia"},
    ]
    phones = [
        {"system": "email", "value": "m0142@example.org"},
        {"system": "phone", "value": "202 555 0100"},
        {"system": "phone", "value": "202 555 0111", "use": "old"},
        {"system": "phone", "value": "+1 (202) 555-0142 ext. 7"},
    ]
    change(desk.server, "Patient/DEMO-1", name=names, telecom=phones)
    for n, unused in enumerate(
        ({"active": False}, {"deceasedBoolean": True}, {"link": [{"type": "replaced-by"}]})
    ):
        desk.server.put(patient(f"old{n}", "Maria Garcia", BORN, "0142") | unused)
    desk.server.put({"resourceType": "Patient", "id": "bare", "birthDate": str(BORN)})
    assert {(p.name, p.phone) for p in born_then(desk)} == {("Maria Garcia", "12025550142"), ("", "")}
    assert "2025550111" not in [p.phone for p in born_then(desk, "0111")]
    assert desk.call(*TO_READ_BACK, "yes").move.action == "booked"


def test_any_offset_and_absolute_references_are_understood(desk):
    saturday, seoul = datetime(2027, 1, 9, 23), timezone(timedelta(hours=9))
    whole = {"schedule": {"reference": f"{BASE}/Schedule/patel/_history/2"}}
    desk.server.put(slot("patel", saturday, written_in=seoul) | whole)
    (offer,) = desk.free(start=saturday, end=saturday + timedelta(hours=1))
    assert (offer.start, desk.apply(offer)) == (saturday, "booked")
    assert desk.server.all("Appointment")[-1]["start"] == "2027-01-10T13:00:00+09:00"


def test_the_visit_type_can_be_the_schedules_service(open_desk):
    desk = open_desk("fake_fhir", demo_resources(), visit_type="serviceType")
    change(desk.server, "Schedule/patel", serviceType=[{"coding": [{"code": "57", "display": "Skin check"}]}])
    desk.apply(desk.free()[0])
    assert desk.free()[0].type == desk.booked()[0].type == "Skin check"


def test_a_clinicians_schedule_in_another_department_belongs_to_that_one(desk):
    both = [*schedule("patel")["actor"], *schedule("eye_clinic")["actor"]]
    change(desk.server, "Schedule/eye-clinic", actor=both)
    assert {visit.department for visit in desk.free("dermatology")} == {"dermatology"}
    assert {visit.department for visit in desk.free("patel")} == {"dermatology", "eye_clinic"}
    assert desk.apply(desk.free("eye_clinic")[0]) == "booked"


def test_an_appointment_outside_the_directory_is_named_and_can_be_cancelled(desk):
    _, appointment = booked_by_staff("DEMO-1", "patel", THURSDAY)
    appointment["participant"][1]["actor"] = {"reference": "Practitioner/9", "display": "Dr. Fictional"}
    desk.server.put(appointment)
    assert desk.call("move my appointment", *MARIA, "Friday").move.action != "rescheduled"
    call = desk.call("cancel my appointment", *MARIA)
    assert "with Dr. Fictional" in call.said
    assert call.say("yes").move.action == "cancelled"


def test_a_directory_that_does_not_map_says_so(desk, tmp_path):
    with pytest.raises(Problem, match="add a fhir column"):
        Desk(tmp_path, fhir_site(tmp_path / "unmapped", {}), FakeFhirServer())
    with pytest.raises(Problem, match=r"add \[fhir\]"):
        Desk(tmp_path, desk.settings.site)
    with pytest.raises(Problem, match=r"outbound\.hosts"):
        Desk(tmp_path, desk.settings.site, FakeFhirServer(), url="https://fhir.hospital.example")
    change(desk.server, "Schedule/patel", active=False)
    with pytest.raises(Refused, match=r"no active Schedule for dermatology \(Practitioner/patel\)"):
        desk.free()


def test_a_creation_with_no_body_is_a_booking(desk):
    desk.server.bare_created = True
    assert (desk.apply(desk.free()[0]), len(desk.booked())) == ("booked", 1)


def test_an_appointment_that_the_server_only_proposes_is_not_called_booked(desk):
    pending = {"resourceType": "Appointment", "id": "1", "status": "pending"}
    desk.server.fault = on("POST", "Appointment", httpx.Response(201, json=pending))
    with pytest.raises(Undecided):
        desk.apply(desk.free()[0])


@pytest.mark.parametrize(("status", "outcome"), [(422, "failed"), (403, "failed"), (409, "taken")])
def test_a_refused_creation_releases_the_slot(desk, status, outcome):
    slots = desk.free()
    desk.server.fault = on("POST", "Appointment", status)
    assert (desk.apply(slots[0]), desk.free(), desk.booked()) == (outcome, slots, [])


def test_a_move_whose_cancellation_is_refused_is_taken_back(desk):
    slots, (old,) = desk.free("cardiology"), desk.booked("DEMO-2")
    desk.server.fault = lambda r: 403 if r.method == "PUT" and r.url.path.endswith(old.id) else None
    assert desk.apply(slots[0], old, "DEMO-2") == "failed"
    assert (desk.booked("DEMO-2"), desk.free("cardiology")) == ([old], slots)


def test_what_has_changed_since_it_was_read_back_is_left_alone(desk):
    offers, (old,) = desk.free(), desk.booked("DEMO-2")
    change(desk.server, f"Slot/{offers[0].id}", start="2027-01-04T15:05:00Z")
    change(desk.server, f"Slot/{offers[1].id}", schedule={"reference": "Schedule/okafor"})
    change(desk.server, f"Appointment/{old.id}", start="2027-01-13T18:05:00Z")
    assert [desk.apply(offer) for offer in offers[:2]] == ["taken", "taken"]
    assert desk.apply(old=old, patient="DEMO-2") == "gone"
    assert {request.method for request in desk.server.requests} == {"GET"}


def test_a_slot_that_is_occupied_but_called_free_is_neither_booked_nor_offered_again(desk):
    desk.server.put(booked_by_staff("DEMO-4", "patel", THURSDAY.replace(hour=8))[1])
    call = desk.call(*TO_READ_BACK, "yes")
    assert [time.hour for time in call.move.expect.offers] == [9, 10, 11]


def test_a_shared_slot_stays_busy_and_a_group_is_not_cancelled(desk):
    (old,) = desk.booked("DEMO-2")
    theirs = desk.server.put(booked_by_staff("DEMO-4", "okafor", old.start)[1] | {"id": "second"})
    assert desk.apply(old=old, patient="DEMO-2") == "cancelled"
    assert len(desk.server.all("Slot", "busy")) == 1
    group = [*theirs["participant"], {"actor": {"reference": "Patient/DEMO-2"}}]
    change(desk.server, "Appointment/second", participant=group)
    assert desk.call("cancel my appointment", *JAMES, "yes").move.action != "cancelled"
    assert len(desk.booked("DEMO-4")) == 1


def test_a_server_that_frees_slots_itself_does_not_lose_the_next_patient_theirs(desk):
    (old,), server = desk.booked("DEMO-2"), desk.server
    (busy,) = server.all("Slot", "busy")
    server.on_commit = lambda _: server.put(busy | {"comment": "freed, and claimed at once by a rival"})
    assert desk.apply(old=old, patient="DEMO-2") == "cancelled"
    assert len(server.all("Slot", "busy")) == 1


def test_a_server_that_drops_our_key_never_costs_the_patient_both_appointments(desk):
    (old,), server, moving, new = desk.booked("DEMO-2"), desk.server, attempt(), desk.free("cardiology")[0]
    server.fault = on("PUT", "Appointment", "reset_after_commit")
    with pytest.raises(Unavailable):
        desk.apply(new, old, "DEMO-2", moving)
    change(server, f"Appointment/{old.id}", identifier=[])
    with pytest.raises(Undecided):
        desk.apply(new, old, "DEMO-2", moving)
    assert [visit.start for visit in desk.booked("DEMO-2")] == [new.start]


@pytest.mark.parametrize("drops_repeats", [False, True])
def test_a_lost_creation_is_sent_again_only_where_repeats_are_dropped(open_desk, drops_repeats):
    desk, booking = open_desk("fake_fhir", demo_resources(), drops_repeats=drops_repeats), attempt()
    wanted, desk.server.fault = desk.free()[0], on("POST", "Appointment", "delay_commit")
    for _ in range(2):
        with pytest.raises(Unavailable):
            desk.apply(wanted, trying=booking)
    posts = [request for request in desk.server.requests if request.method == "POST"]
    assert ["if-none-exist" in post.headers for post in posts] == ([True, True] if drops_repeats else [False])
    desk.loop.now += 10
    assert (desk.apply(wanted, trying=booking), len(desk.booked())) == ("booked", 1)


def test_a_version_may_be_only_in_the_etag_but_must_be_somewhere(desk):
    def reads(with_etag):
        def answer(request):
            if request.method == "GET" and "/Slot/" in request.url.path:
                found = desk.server.answer(request)
                headers = {"etag": found.headers["etag"]} if with_etag else {}
                return httpx.Response(200, json=found.json() | {"meta": {}}, headers=headers)
            return None

        return answer

    wanted, desk.server.fault = desk.free()[0], reads(with_etag=False)
    with pytest.raises(Refused, match="no versions"):
        desk.apply(wanted)
    desk.server.fault = reads(with_etag=True)
    assert desk.apply(wanted) == "booked"


def test_round_trips(desk):
    def trips(action):
        before = desk.loop.now
        action()
        return round(desk.loop.now - before)

    slots, (old,) = desk.free("cardiology"), desk.booked("DEMO-2")
    desk.server.latency = 0.5
    assert trips(lambda: desk.apply(slots[0])) == 3
    assert trips(lambda: desk.apply(slots[1], old, "DEMO-2")) == 6
    (booked,) = desk.booked()
    assert trips(lambda: desk.apply(old=booked)) == 4
