"""Two whole appliances behind Kamailio. One is stopped while a caller on a bad line is booking on it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from appliance.lab.caller import Caller
from appliance.lab.demonstration import bookings
from appliance.lab.running import running
from appliance.lab.speaker import Channel
from appliance.records.calls import recent_calls
from appliance.records.database import open_database
from appliance.records.health import read_health
from tests.pbx.asterisk import eventually, loopback_only
from tests.pbx.kamailio import DISPATCHER, PEER, kamailio


def place_calls(count):
    for _ in range(count):
        with Caller(DISPATCHER, "7000") as caller:
            assert caller.wait_for_reply()


def calls_taken(appliance):
    with closing(open_database(appliance.settings)) as database:
        return len(recent_calls(database))


def book(patient, box, clips):
    """Answers whichever question is open, as a person would: a lost packet can make one be asked again."""
    steps = ("request", "birth_date", "name", "phone_ending", "slot", "confirm")
    answers = dict(zip(steps, clips, strict=True)) | {"when": clips[0], "department": clips[0]}
    before = bookings(box.settings)
    with closing(open_database(box.settings)) as database:
        for _ in range(20):
            patient.listen(1.0, 30)
            if patient.over or bookings(box.settings) != before:
                break
            call = min(read_health(database)[1].calls, key=lambda call: call.started)
            if (clip := answers.get(call.step.rpartition(".")[2])) is None:
                break
            patient.say(clip)
    return [(b.patient_name, b.visit.department) for b in bookings(box.settings) if b not in before]


def bad_line(seed):
    return Caller(DISPATCHER, "7000", Channel(loss=0.05, jitter=0.04, seed=seed), number="patient")


def stop_one(root, installed, clips, folders):
    toml = f'[trunk]\npeers = ["{PEER}"]\n'
    with loopback_only(), ExitStack() as stack, ThreadPoolExecutor() as pool:
        boxes = [stack.enter_context(running(folder, installed, toml, wait=False)) for folder in folders]
        for box in boxes:
            box.wait_until_ready()
        stack.enter_context(kamailio(root, [box.address for box in boxes]))
        place_calls(2)
        assert eventually(lambda: [calls_taken(box) for box in boxes] == [1, 1])
        with bad_line(0) as patient:
            (stopped,) = [box for box in boxes if f":{box.address[1]}" in patient.dialog.contact]
            booking = pool.submit(book, patient, stopped, clips)
            stopped.process.terminate()  # it drains, so the patient can finish
            assert eventually(lambda: "Stopping" in stopped.get("/healthz").text)
            place_calls(4)
            booked = booking.result()
            assert not patient.over
        assert stopped.process.wait(20) == 0
        place_calls(4)
        if not booked:  # a name misheard twice goes to staff, and that is no fault
            with bad_line(1) as patient:
                booked = book(patient, next(box for box in boxes if box is not stopped), clips)
        assert booked == [("Maria Garcia", "dermatology")], stopped.events("patient")
