"""Seeded faults at any request of rival writes, under the real ledger, against the fake server."""

import asyncio
import logging
import random
from collections import Counter
from datetime import timedelta

import pytest
from pydantic import TypeAdapter

from appliance.dialogue.moves import ToolResult
from appliance.tools.ledger import LOOK_FOR, Ledger
from appliance.tools.scheduling import Change
from tests.dialogue.phone import MONDAY
from tests.fhir.clinic import booked_by_staff, schedule, slot
from tests.fhir.fake_server import FAULTS, FakeFhirServer

RUNS = 200
CHANGE = TypeAdapter(Change)
TIMES = [MONDAY + timedelta(days=1, hours=n) for n in range(4)]
DONE = ("booked", "rescheduled", "cancelled")


def restock(server, dice):
    """A and B have an appointment each, and two slots are free."""
    stock = [schedule("patel"), *(slot("patel", time) for time in TIMES[2:])]
    stock += [*booked_by_staff("A", "patel", TIMES[0]), *booked_by_staff("B", "patel", TIMES[1])]
    FakeFhirServer.__init__(server, stock, server.conditional_create)
    server.latency, server.commit_delay = dice.choice([0, 0.05, 0.4]), dice.choice([0.3, 3, 30, 200])
    server.bare_created = dice.random() < 0.3


async def write_and_maybe_die(desk, change, dice):
    """What the caller was told, if anything, and what the ledger came to."""
    loop, owner = desk.loop, f"appliance {dice.random()}"

    async def send(write, attempt):
        return ToolResult(await desk.scheduler.apply(CHANGE.validate_python(write.payload), attempt, MONDAY))

    await asyncio.sleep(dice.choice([0, 0, dice.uniform(0, 4)]))
    ledger = Ledger(desk.systems.store, owner, loop.time)
    write = ledger.draft(owner, "book", change.patient, CHANGE.dump_python(change, mode="json"), {})
    call = asyncio.create_task(ledger.perform(write, send, 20))
    await asyncio.wait([call], timeout=dice.uniform(0.01, 3) if dice.random() < 0.4 else None)
    told = call.result().outcome if call.done() else None
    if not told:
        call.cancel()
        await ledger.stop()
        await asyncio.sleep(dice.choice([0.1, 5, 150]))
        await Ledger(desk.systems.store, owner, loop.time).resume(send, starting=True)
    await asyncio.sleep(LOOK_FOR + 400)
    row = desk.database.execute("SELECT outcome, task FROM writes WHERE key = ?", (write.key,)).fetchone()
    assert told in (None, "unknown", row["outcome"])
    assert row["outcome"] in (*DONE, "taken", "gone", "failed") or row["task"]
    return write.key, row["outcome"]


async def together(desk, changes, dice):
    return await asyncio.gather(*(write_and_maybe_die(desk, change, dice) for change in changes))


def marked(server, system, key):
    mark = {"system": f"urn:wardphone:{system}", "value": key}
    return [each for each in server.all("Appointment") if mark in each.get("identifier", ())]


def run_one(desk, seed):
    dice, server = random.Random(seed), desk.server
    restock(server, dice)
    free, (a,), (b,) = desk.free(), desk.booked("A"), desk.booked("B")
    vacated = type(a)(slot("patel", TIMES[1])["id"], b.start, b.end, b.department, b.clinician)
    wishes = [
        *(Change("A", each, a) for each in free),
        Change("A", None, a),
        Change("B", None, b),
        Change("C", free[0]),
        Change("D", free[0]),
        Change("E", vacated),
    ]
    changes, rate = dice.sample(wishes, dice.randint(1, 4)), dice.choice([0.05, 0.15, 0.3])
    server.fault = lambda _: dice.choice([*FAULTS, 403, 422, 429]) if dice.random() < rate else None
    results = desk.run(together(desk, changes, dice))

    live = server.all("Appointment", "booked")
    occupied = [each["slot"][0]["reference"] for each in live]
    busy = {f"Slot/{each['id']}" for each in server.all("Slot", "busy")}
    assert len(set(occupied)) == len(occupied), "two patients in one slot"
    assert busy >= set(occupied), "a booked slot is on offer"
    for change, (key, outcome) in zip(changes, results, strict=True):
        created, ended = marked(server, "booked-by", key), marked(server, "ended-by", key)
        standing = [each for each in created if each in live]
        cancelled = [each for each in ended if each not in created]
        assert len(created) <= 1, "a duplicate"
        assert standing or not (cancelled and change.slot), "a move lost the booking"
        if outcome != "unknown":
            assert bool(standing) == (outcome in ("booked", "rescheduled"))
            assert bool(cancelled) == (outcome in ("cancelled", "rescheduled"))
            held = [s for s in server.all("Slot", "busy") if key in str(s.get("identifier"))]
            assert len(held) == len(standing), "a claim was left behind"
    return [outcome for _, outcome in results]


@pytest.mark.slow
@pytest.mark.parametrize("drops_repeats", [False, True])
def test_no_duplicate_no_lost_booking_and_no_false_result(open_desk, drops_repeats, caplog):
    caplog.set_level(logging.CRITICAL)
    desk, outcomes = open_desk("fake_fhir", [], drops_repeats=drops_repeats), Counter()
    for seed in range(RUNS):
        try:
            outcomes.update(run_one(desk, seed))
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
    print(outcomes)
    assert outcomes.keys() == {*DONE, "taken", "gone", "failed", "unknown"}
    assert outcomes["unknown"] < 0.15 * outcomes.total()
