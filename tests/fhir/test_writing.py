"""Refusals, rivals and vendors' habits in writes, against the fake server."""

from datetime import datetime

import httpx
import pytest

from appliance.tools.attempt import Refused, Unavailable, Undecided
from tests.dialogue.phone import JAMES, TO_READ_BACK
from tests.fhir.clinic import booked_by_staff, demo_resources
from tests.fhir.desk import attempt

THURSDAY = datetime(2027, 1, 7)


def on(method, kind, fault):
    return lambda request: (
        fault if (request.method, request.url.path.split("/")[2]) == (method, kind) else None
    )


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
    desk.server.amend(f"Slot/{offers[0].id}", start="2027-01-04T15:05:00Z")
    desk.server.amend(f"Slot/{offers[1].id}", schedule={"reference": "Schedule/okafor"})
    desk.server.amend(f"Appointment/{old.id}", start="2027-01-13T18:05:00Z")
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
    desk.server.amend("Appointment/second", participant=group)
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
    server.amend(f"Appointment/{old.id}", identifier=[])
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


def test_a_rerun_cancellation_leaves_a_rivals_fresh_claim_alone(desk):
    (old,), (busy,), cancelling = desk.booked("DEMO-2"), desk.server.all("Slot", "busy"), attempt()
    desk.apply(old=old, patient="DEMO-2", trying=cancelling)
    desk.server.put(busy)
    assert desk.apply(old=old, patient="DEMO-2", trying=cancelling) == "cancelled"
    assert len(desk.server.all("Slot", "busy")) == 1


def test_a_claim_that_is_still_on_its_way_is_shut_out_before_failure_is_reported(desk):
    slots, booking = desk.free(), attempt()
    desk.server.fault = on("PUT", "Slot", "delay_commit")
    with pytest.raises(Unavailable):
        desk.apply(slots[0], trying=booking)
    desk.server.fault = lambda _: None
    assert desk.apply(slots[0], trying=attempt(booking, in_time=False)) == "failed"
    desk.loop.now += 10
    assert (desk.free(), desk.server.on_their_way) == (slots, 0)


def test_a_move_is_not_taken_back_while_its_cancellation_may_be_on_its_way(desk):
    (old,), moving, new = desk.booked("DEMO-2"), attempt(), desk.free("cardiology")[0]
    for fault in ("delay_commit", 403):
        desk.server.fault = on("PUT", "Appointment", fault)
        with pytest.raises(Unavailable):
            desk.apply(new, old, "DEMO-2", moving)
    desk.loop.now += 10
    assert desk.apply(new, old, "DEMO-2", moving) == "rescheduled"
    assert [visit.start for visit in desk.booked("DEMO-2")] == [new.start]
