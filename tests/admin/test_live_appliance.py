"""Real calls to `serve`, with recording on. They take real time, so they are placed side by side."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from appliance.lab.caller import Caller
from appliance.lab.running import running
from appliance.lab.trials import write_lab_site
from appliance.records.database import open_database
from appliance.records.sessions import add_token

pytestmark = pytest.mark.slow
NUMBER = "2025550188"
# A surname that no file of the demo or the cache has, so that a match can only be a leak.
SURNAME = "thompson"


def give_a_name(appliance, clip):
    with Caller(appliance.address, "main", number=NUMBER) as caller:
        caller.wait_for_reply()
        caller.press("6")  # a callback, which asks for a name
        caller.wait(0.5)
        caller.listen(0.8)
        caller.say(clip)
        caller.wait_for_reply()


@pytest.fixture(scope="module")
def appliance(installed, say, tmp_path_factory):
    """`named` is a call that is under way, and `token` an admin's header."""
    folder, clip, started = tmp_path_factory.mktemp("live"), say("My name is Margaret Thompson."), time.time()
    write_lab_site(folder / "site")
    (folder / "tmp").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(folder / "tmp"))
        toml = 'site = "site"\n[records]\nrecord_audio = true'
        with running(folder, installed, toml) as appliance, ThreadPoolExecutor(1) as pool:
            with closing(open_database(appliance.settings)) as database:
                appliance.token = {"Authorization": f"Bearer {add_token(database, 'test', 'admin')}"}
            appliance.started, appliance.named = started, pool.submit(give_a_name, appliance, clip)
            yield appliance


def gap_of_a_new_call(appliance, request):
    with Caller(appliance.address, "main", number="new") as caller:
        caller.listen(0.5)
        (phrase,) = caller.say(request)
        caller.wait_for_reply(30)
    return caller.observer.gap(phrase)


def test_a_new_call_uses_a_change_while_a_live_one_goes_on_without_it(appliance, say):
    request = say("I need to cancel my appointment.")
    with ThreadPoolExecutor(1) as pool, Caller(appliance.address, "main", number="live") as live:
        live.listen(0.5)
        changed = httpx.patch(
            f"http://127.0.0.1:{appliance.settings.admin.port}/api/settings",
            json={"turns": {"min_delay": 1.5}},
            headers=appliance.token,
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


def test_a_callers_name_number_and_voice_are_nowhere_readable(appliance, installed):
    appliance.named.result()
    assert SURNAME in str(appliance.events(NUMBER)).lower()
    with closing(open_database(appliance.settings)) as database:
        query = "SELECT id, pcm FROM recordings JOIN calls USING (moment) WHERE caller = ?"
        ((id, pcm),) = database.execute(query, (NUMBER,))
    assert SURNAME in appliance.get(f"/api/calls/{id}", appliance.token).text.lower()
    metrics = appliance.get("/metrics", appliance.token).raise_for_status().content

    parent = appliance.process.pid
    for process in (parent, *Path(f"/proc/{parent}/task/{parent}/children").read_text().split()):
        assert re.search(r"Max core file size +0 +0 ", Path(f"/proc/{process}/limits").read_text())
    files = [path for path in appliance.log.parent.rglob("*") if path.is_file()]
    files += [
        path
        for path in installed.cache_dir.rglob("*")
        if path.is_file() and path.stat().st_mtime > appliance.started
    ]
    written = {path: path.read_bytes() for path in files} | {"metrics": metrics}

    voice = max((pcm[at : at + 64] for at in range(0, len(pcm), 64)), key=lambda piece: len(set(piece)))
    secrets = (SURNAME.encode(), NUMBER.encode(), voice.lower())
    assert appliance.log in written
    assert [
        place for place, content in written.items() if any(each in content.lower() for each in secrets)
    ] == []
