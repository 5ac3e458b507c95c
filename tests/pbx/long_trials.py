"""Trials that are mostly waiting, so they run beside other tests, each with its own ports and a fake core."""

import time

from appliance.lab.caller import Caller
from appliance.media import messages as m
from tests.pbx.asterisk import ADDRESS, EXTENSION, PASSWORD, asterisk, eventually
from tests.pbx.fake_core import media

HOST = ADDRESS[0]
LOGIN = {"host": HOST, "extension": EXTENSION, "password": PASSWORD, "expires": 10, "retry": 1}


def takes_a_call(core, port):
    before = len(core.heard(m.Incoming))
    with Caller((HOST, port), EXTENSION, number="patient"):
        return len(core.heard(m.Incoming)) == before + 1


def restarts_over_udp(root, installed):
    with asterisk(root, port=5160) as pbx, media(installed, pbx=LOGIN | {"port": 5160}) as core:
        for long_outage in (False, False, True, False, False, False, False):
            pbx.stop()
            assert not long_outage or eventually(lambda: "unreachable" in (core.fault or ""), 30)
            pbx.start()
            assert eventually(pbx.knows_us, 60)
        assert takes_a_call(core, 5160)


def restarts_over_tcp(root, installed):
    """The lost connection is noticed, long before the registration runs out."""
    tcp = f"[tcp]\ntype=transport\nprotocol=tcp\nbind={HOST}:5260\n"
    settings = {"pbx": LOGIN | {"port": 5260, "expires": 3600}, "sip": {"transport": "tcp"}}
    with asterisk(root, tcp, port=5260) as pbx, media(installed, **settings) as core:
        for _ in range(5):
            pbx.stop()
            pbx.start()
            assert eventually(pbx.knows_us, 60)
        assert takes_a_call(core, 5260)


def backup_and_back(root, installed):
    settings = LOGIN | {"port": 5360, "backup": f"{HOST}:5460"}
    with (
        asterisk(root, port=5360) as first,
        asterisk(root, port=5460) as backup,
        media(installed, pbx=settings) as core,
    ):
        assert not backup.knows_us()
        first.stop()
        assert eventually(backup.knows_us, 40)
        assert eventually(lambda: core.fault is None)
        with Caller((HOST, 5460), EXTENSION, number="patient"):
            core.send(m.Consult(core.heard(m.Incoming)[-1].call, "leg", "2000"))
            core.wait_for(m.LegAnswered, call="leg")
        first.start()
        assert eventually(lambda: first.knows_us() and not backup.knows_us(), 60)
        assert takes_a_call(core, 5360)


def switched_off_and_on(root, installed):
    with asterisk(root, port=5560) as pbx, media(installed, pbx=LOGIN | {"port": 5560}) as core:
        core.accepting = False
        time.sleep(0.5)
        assert pbx.knows_us(), "a blip changes nothing"
        assert eventually(lambda: not pbx.knows_us(), 30)
        core.accepting = True
        assert eventually(pbx.knows_us, 30)
        assert takes_a_call(core, 5560)


def session_refresh(_, installed):
    with (
        media(installed, sip={"session_expires": 90}) as core,
        Caller(core.address, "main", headers={"Allow": "INVITE, ACK, BYE, UPDATE"}) as caller,
    ):
        assert caller.wait_until(lambda: caller.dialog.asked, 80)
        assert caller.dialog.asked == ["UPDATE"]


TRIALS = (restarts_over_udp, restarts_over_tcp, backup_and_back, switched_off_and_on, session_refresh)
