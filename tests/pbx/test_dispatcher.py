"""A real Kamailio, with the configuration in deploy/."""

import pytest

from appliance.lab.caller import Caller
from appliance.lab.signalling import CallRefused, options
from tests.pbx.asterisk import asterisk, eventually
from tests.pbx.fake_core import media, talk_and_transfer
from tests.pbx.kamailio import DISPATCHER, PEER, kamailio

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("head_start")]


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


def test_with_one_of_two_appliances_stopped_all_calls_succeed_and_a_booking_survives_loss_and_jitter(
    two_appliances,
):
    two_appliances.result()
