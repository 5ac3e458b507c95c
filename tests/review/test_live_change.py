from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest

from appliance.lab.caller import Caller
from appliance.lab.running import running
from appliance.lab.trials import write_lab_site
from appliance.records.database import open_database
from appliance.records.sessions import add_token

pytestmark = pytest.mark.slow


def gap_of_a_new_call(appliance, request):
    with Caller(appliance.address, "main", number="new") as caller:
        caller.listen(0.5)
        (phrase,) = caller.say(request)
        caller.wait_for_reply(30)
    return caller.observer.gap(phrase)


def test_a_new_call_uses_a_change_while_a_live_one_goes_on_without_it(installed, say, tmp_path):
    write_lab_site(tmp_path / "site")
    request = say("I need to cancel my appointment.")
    with running(tmp_path, installed, 'site = "site"') as appliance:
        with closing(open_database(appliance.settings)) as database:
            token = add_token(database, "tuner", "admin")
        with ThreadPoolExecutor(1) as pool, Caller(appliance.address, "main", number="live") as live:
            live.listen(0.5)
            changed = httpx.patch(
                f"http://127.0.0.1:{appliance.settings.admin.port}/api/settings",
                json={"turns": {"min_delay": 1.5}},
                headers={"Authorization": f"Bearer {token}"},
                trust_env=False,
                timeout=30,
            )
            assert changed.json()["version"] == 1
            new_call = pool.submit(gap_of_a_new_call, appliance, request)
            live.say(request)
            assert live.wait_for_reply(30)
            live.listen(0.3)
        steps = {
            number: {x["step"]: x["policy"]["min_delay"] for x in appliance.events(number) if "policy" in x}
            for number in ("live", "new")
        }
    assert steps["live"] == {"main.request": 0.3, "identify.birth_date": 0.3}
    assert steps["new"]["main.request"] == 1.5
    assert new_call.result() > 1.3
