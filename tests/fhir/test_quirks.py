"""Paging, loose searches and vendors' habits in reads, against the fake server."""

from datetime import date, datetime, timedelta, timezone

import httpx
import pytest

from appliance.errors import Problem
from appliance.tools.attempt import Refused, Unavailable
from tests.dialogue.phone import MARIA, TO_OFFER, TO_READ_BACK
from tests.fhir.clinic import booked_by_staff, demo_resources, fhir_site, patient, schedule, slot
from tests.fhir.desk import Desk
from tests.fhir.fake_server import BASE, FakeFhirServer

BORN, THURSDAY = date(1965, 9, 15), datetime(2027, 1, 7)


def bundle(*resources, **more):
    entries = [{"resource": each} for each in resources]
    return httpx.Response(200, json={"resourceType": "Bundle", "entry": entries, **more})


def born_then(desk, ending="0142"):
    return desk.run(desk.scheduler.patients(BORN, ending))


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
    desk.server.amend("Patient/DEMO-1", name=names, telecom=phones)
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
    desk.server.amend("Schedule/patel", serviceType=[{"coding": [{"code": "57", "display": "Skin check"}]}])
    desk.apply(desk.free()[0])
    assert desk.free()[0].type == desk.booked()[0].type == "Skin check"


def test_a_clinicians_schedule_in_another_department_belongs_to_that_one(desk):
    both = [*schedule("patel")["actor"], *schedule("eye_clinic")["actor"]]
    desk.server.amend("Schedule/eye-clinic", actor=both)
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
    desk.server.amend("Schedule/patel", active=False)
    with pytest.raises(Refused, match=r"no active Schedule for dermatology \(Practitioner/patel\)"):
        desk.free()
