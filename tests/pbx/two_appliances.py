"""Two whole appliances behind Kamailio. One is stopped while a caller on a bad line is booking on it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from appliance.lab.caller import Caller
from appliance.lab.demonstration import bookings, converse
from appliance.lab.running import running
from appliance.lab.speaker import Channel
from appliance.records.calls import recent_calls
from appliance.records.database import open_database
from tests.pbx.asterisk import eventually, loopback_only
from tests.pbx.kamailio import DISPATCHER, PEER, kamailio


def place_calls(count):
    for _ in range(count):
        with Caller(DISPATCHER, "7000") as caller:
            assert caller.wait_for_reply()


def calls_taken(appliance):
    with closing(open_database(appliance.settings)) as database:
        return len(recent_calls(database))


def stop_one(root, installed, clips, folders):
    toml = f'[trunk]\npeers = ["{PEER}"]\n'
    with loopback_only(), ExitStack() as stack, ThreadPoolExecutor() as pool:
        boxes = [stack.enter_context(running(folder, installed, toml, wait=False)) for folder in folders]
        for box in boxes:
            box.wait_until_ready()
        stack.enter_context(kamailio(root, [box.address for box in boxes]))
        place_calls(2)
        assert eventually(lambda: [calls_taken(box) for box in boxes] == [1, 1])
        with Caller(DISPATCHER, "7000", Channel(loss=0.05, jitter=0.04), number="patient") as patient:
            booking = pool.submit(converse, patient, clips)
            (stopped,) = [box for box in boxes if f":{box.address[1]}" in patient.dialog.contact]
            before = bookings(stopped.settings)
            stopped.process.terminate()  # it drains, so the patient can finish
            assert eventually(lambda: "Stopping" in stopped.get("/healthz").text)
            place_calls(4)
            booking.result()
        assert stopped.process.wait(20) == 0
        place_calls(4)
        new = [(b.patient_name, b.visit.department) for b in bookings(stopped.settings) if b not in before]
        assert new == [("Maria Garcia", "dermatology")], stopped.events("patient")
