"""Two whole appliances behind a real Kamailio, with the configuration in deploy/."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from appliance.lab.caller import Caller
from appliance.lab.demonstration import bookings, converse
from appliance.lab.running import running
from appliance.lab.scenarios import scripts
from appliance.lab.signalling import CallRefused, options
from appliance.lab.speaker import Channel
from appliance.records.calls import recent_calls
from appliance.records.database import open_database
from tests.pbx.asterisk import asterisk, eventually
from tests.pbx.fake_core import media, talk_and_transfer
from tests.pbx.kamailio import DISPATCHER, kamailio

pytestmark = pytest.mark.slow
PEER = "{}:{}".format(*DISPATCHER)


def place_calls(count):
    for _ in range(count):
        with Caller(DISPATCHER, "7000") as caller:
            assert caller.wait_for_reply()


def calls_taken(appliance):
    with closing(open_database(appliance.settings)) as database:
        return len(recent_calls(database))


def test_one_appliance_is_stopped_while_a_caller_on_a_bad_line_books_and_every_call_succeeds(
    pbx_root, installed, say, tmp_path_factory
):
    clips = [say(line) for line in scripts("en")["booking"]]
    toml = f'[trunk]\npeers = ["{PEER}"]\n'
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        boxes = [
            stack.enter_context(running(tmp_path_factory.mktemp("box"), installed, toml, wait=False))
            for _ in range(2)
        ]
        for box in boxes:
            box.wait_until_ready()
        stack.enter_context(kamailio(pbx_root, [box.address for box in boxes]))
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


def test_a_transfer_passes_through_and_a_dead_appliance_is_passed_over(pbx_root, installed):
    pjsip = f"[wardphone](phone)\naors=wardphone\n[wardphone]\ntype=aor\ncontact=sip:{PEER}\n"
    dialplan = "exten => 7000,1,Dial(PJSIP/7000@wardphone,20)\n"
    dead = ("127.0.0.1", 5099)
    with (
        asterisk(pbx_root, pjsip, dialplan),
        media(installed, trunk={"peers": [PEER]}) as core,
        kamailio(pbx_root, [dead, core.address]),
    ):
        for _ in range(2):
            assert talk_and_transfer(core, "7000") == "7000"
        core.accepting = False
        assert eventually(lambda: options(core.address) == 503)
        with pytest.raises(CallRefused, match="503"):
            Caller(DISPATCHER, "7000")
        assert options(DISPATCHER, 0.5, source="127.0.0.2") == 0
