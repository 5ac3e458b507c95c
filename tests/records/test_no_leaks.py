"""After a real call, with recording on, nothing that the appliance wrote shows who called."""

import re
import time
from contextlib import closing
from pathlib import Path

import pytest

from appliance.lab.caller import Caller
from appliance.lab.running import running
from appliance.records import sessions
from appliance.records.database import open_database

pytestmark = pytest.mark.slow
NUMBER = "2025550188"
# A surname that no file of the demo or the cache has, so that a match can only be a leak.
SURNAME = "thompson"


def test_a_callers_name_number_and_voice_are_nowhere_readable(installed, say, tmp_path, monkeypatch):
    clip, started = say("My name is Margaret Thompson."), time.time()
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with running(tmp_path, installed, "[records]\nrecord_audio = true") as appliance:
        with Caller(appliance.address, "main", number=NUMBER) as caller:
            caller.wait_for_reply()
            caller.press("6")  # a callback, which asks for a name
            caller.wait(0.5)
            caller.listen(0.8)
            caller.say(clip)
            caller.wait_for_reply()
        assert SURNAME in str(appliance.events(NUMBER)).lower()
        with closing(open_database(appliance.settings)) as database:
            ((id, pcm),) = database.execute("SELECT id, pcm FROM recordings JOIN calls USING (moment)")
            token = {"Authorization": f"Bearer {sessions.add_token(database, 'test', 'admin')}"}
        assert SURNAME in appliance.get(f"/api/calls/{id}", token).text.lower()
        metrics = appliance.get("/metrics", token).raise_for_status().content

        parent = appliance.process.pid
        for process in (parent, *Path(f"/proc/{parent}/task/{parent}/children").read_text().split()):
            assert re.search(r"Max core file size +0 +0 ", Path(f"/proc/{process}/limits").read_text())
        files = [path for path in tmp_path.rglob("*") if path.is_file()]
        files += [
            path
            for path in installed.cache_dir.rglob("*")
            if path.is_file() and path.stat().st_mtime > started
        ]
        written = {path: path.read_bytes() for path in files} | {"metrics": metrics}

    voice = max((pcm[at : at + 64] for at in range(0, len(pcm), 64)), key=lambda piece: len(set(piece)))
    secrets = (SURNAME.encode(), NUMBER.encode(), voice.lower())
    written[appliance.log] = appliance.log.read_bytes()
    assert [
        place for place, content in written.items() if any(each in content.lower() for each in secrets)
    ] == []
