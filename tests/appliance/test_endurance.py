"""Many calls, and a full disk."""

import errno
import os
import subprocess
from contextlib import closing

import pytest

from appliance.lab.caller import Caller
from appliance.lab.running import running
from appliance.records.database import open_database
from benchmarks.soak import soak

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def appliance(installed, require, tmp_path_factory):
    """Its state folder is a small disk of its own."""
    folder = tmp_path_factory.mktemp("endurance")
    (state := folder / "state").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m,mode=700", "tmpfs", state]
    require(subprocess.run(mount, capture_output=True).returncode == 0, "mounting a small disk needs root")
    try:
        with running(folder, installed, "[sip]\nmax_calls = 12") as appliance:
            yield appliance
    finally:
        subprocess.run(["umount", "--lazy", state], check=True)


def test_memory_threads_and_descriptors_are_flat_over_500_calls(appliance):
    def place(number):
        with Caller(appliance.address, ("main", "visiting", "hold")[number % 3]) as caller:
            caller.wait(0.1)

    early, late = soak(appliance, place, rest=1)
    before, after = (sum(memory for memory, *_ in level.values()) for level in (early, late))
    assert after < 1.05 * before
    assert late["wp-core"][0] < early["wp-core"][0] + 15  # megabytes; the models' would hide a leak here
    assert all(late[name][1] <= early[name][1] + 2 and late[name][2] <= early[name][2] + 2 for name in early)


def test_with_a_full_disk_a_write_is_refused_honestly_and_the_caller_is_put_through(appliance, say):
    name, filler = say("My name is Peter Novak."), appliance.settings.state_dir / "filler"
    with closing(open_database(appliance.settings)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # or the log's old room would do for a while
        with filler.open("wb", buffering=0) as file, pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            file.writelines(iter(lambda: bytes(4096), b""))
        with Caller(appliance.address, "main", number="2025550100") as caller:
            caller.wait(0.5)
            caller.press("6")
            assert caller.listen(0.6)
            caller.say(name)
            assert caller.listen(1.2)
            caller.press("1")
            assert caller.listen(1.2)
            assert appliance.process.poll() is None
            filler.unlink()
        events = appliance.events("2025550100")
        assert database.execute("SELECT count(*) FROM tasks").fetchone()[0] == 0
    assert any("Nothing has been changed" in event.get("heard", "") for event in events)
    assert [event["target"] for event in events if event["event"] == "TargetTried"] == ["operator"]
    assert "check the disk" in appliance.log.read_text()
