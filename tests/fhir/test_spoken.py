"""Three callers speak over SIP to `wardphone serve`, whose diary is Medplum's router."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, time, timedelta

import pytest

from appliance.lab.caller import Caller
from appliance.lab.running import running
from tests.dialogue.phone import edit
from tests.fhir.clinic import ZONE, booked_by_staff, demo_resources, fhir_site, slot

pytestmark = pytest.mark.slow
CALLS = {
    "moving": (
        "Move my appointment to tomorrow at two p.m.",
        "March second, nineteen forty eight.",
        "James Wilson.",
        "Zero, one, seven, seven.",
    ),
    "booking": (
        "I'd like to see a dermatologist tomorrow at nine in the morning.",
        "September fifteenth, nineteen sixty five.",
        "Maria Garcia.",
        "Zero, one, four, two.",
    ),
    "cancelling": (
        "I need to cancel my appointment.",
        "November thirtieth, nineteen eighty two.",
        "Susan Chen.",
        "Zero, one, one, nine.",
    ),
}
CUT_IN_AFTER = 1.2  # seconds of each question; only the read-back must be heard out
FINISHED_AFTER = 1.2  # seconds of silence


def test_a_spoken_booking_move_and_cancellation(installed, say, medplum, tmp_path):
    today = datetime.combine(datetime.now(ZONE), time())
    tomorrow, later = today + timedelta(days=1), today + timedelta(days=5, hours=10)
    nine, two = slot("patel", tomorrow.replace(hour=9)), slot("okafor", tomorrow.replace(hour=14))
    server = medplum([*demo_resources(today, days=0), nine, two, *booked_by_staff("DEMO-4", "patel", later)])
    site = fhir_site(tmp_path)
    edit(site / "site.yaml", "holidays:", "holidays:\n  public: false")
    toml = f'site = "{site}"\n[outbound]\nhosts = ["127.0.0.1"]\n[fhir]\nurl = "{server.url}"'

    def converse(number):
        with Caller(appliance.address, "main", number=number) as caller:
            caller.wait_for_reply()
            caller.wait(0.7 * list(CALLS).index(number))
            for clip in clips[number]:
                caller.wait(CUT_IN_AFTER)
                caller.say(clip)
                caller.wait_for_reply()
            caller.listen(FINISHED_AFTER)
            caller.say(yes)
            caller.wait_for_reply()
            caller.listen(0.5, seconds=3)
        return [event for event in appliance.events(number) if event["event"] in ("Commit", "Said")]

    with running(tmp_path, installed, toml, wait=False) as appliance, ThreadPoolExecutor(3) as pool:
        clips = {number: [say(line) for line in lines] for number, lines in CALLS.items()}
        yes = say("Yes please.")
        appliance.wait_until_ready()
        records = list(pool.map(converse, CALLS))

    for record, news in zip(records, ("has been moved", "is booked", "is cancelled"), strict=True):
        words = [event.get("text") or event.get("heard", "") for event in record]
        assert news in words[-1], "\n".join(words)
    booked = server.all("Appointment", "booked")
    assert {a["participant"][0]["actor"]["reference"]: a["start"] for a in booked} == {
        "Patient/DEMO-1": nine["start"],
        "Patient/DEMO-2": two["start"],
    }
    assert len(booked) == len(server.all("Appointment", "cancelled")) == 2
    assert {each["id"] for each in server.all("Slot", "busy")} == {nine["id"], two["id"]}
    assert not [
        word for word in ("1965", "DEMO-", "Garcia", "Traceback") if word in appliance.log.read_text()
    ]
