"""The real `serve` over fake processes, with a socket in the place of systemd."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from appliance.cli import serve
from appliance.errors import Problem
from appliance.reloading import differences, reloaded
from appliance.site.settings import load_settings
from tests.pbx.asterisk import eventually

CHECKOUT = Path(__file__).parents[2]
# Python runs this as each process starts.
FAKES = """
import sys
from tests.deploy import fake_process
for package in ("media", "calls", "inference", "admin"):
    sys.modules[f"appliance.{package}.process"] = fake_process
"""


class Service:
    def __init__(self, state, process, systemd):
        self.state, self.process, self._systemd, self._told = state, process, systemd, []

    @property
    def told(self):
        with suppress(BlockingIOError):
            while True:
                self._told += self._systemd.recv(4096, socket.MSG_DONTWAIT).decode().splitlines()
        return self._told

    @property
    def status(self):
        return next((field[7:] for field in reversed(self.told) if field.startswith("STATUS=")), "")

    @property
    def log(self):
        return (self.state / "log").read_text()

    def running(self, name):
        """Its process id, and two of the settings that it was given."""
        assert self.wait_until((self.state / f"{name}.running").exists), self.log
        return tuple(map(int, (self.state / f"{name}.running").read_text().split()))

    def wait_until(self, condition):
        """It goes on reading, since a full socket would hold `serve` up."""
        return eventually(lambda: self.told is not None and condition(), 60)

    def is_fed(self, seconds=1):
        before, deadline = self.told.count("WATCHDOG=1"), time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() > deadline)
        return self.told.count("WATCHDOG=1") > before


@contextmanager
def service(state, *files, options=()):
    for name in files:
        (state / name).touch()
    (state / "sitecustomize.py").write_text(FAKES)
    address = f"wardphone-test-{os.getpid()}-{state.name}"
    environment = os.environ | {"NOTIFY_SOCKET": f"@{address}", "PYTHONPATH": f"{state}:{CHECKOUT}"}
    command = [sys.executable, "-m", "appliance", "serve", "--demo", "--state-dir", state, *options]
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, (state / "log").open("w") as log:
        systemd.bind(f"\0{address}")
        with subprocess.Popen(command, env=environment, stderr=log) as process:
            try:
                yield Service(state, process, systemd)
            finally:
                systemd.close()
                process.send_signal(signal.SIGINT)


@pytest.mark.slow
def test_from_a_trial_start_to_a_drained_stop(tmp_path):
    with service(tmp_path, "inference.loading", "core.unregistered", options=["--trial"]) as serving:
        assert serving.wait_until(lambda: serving.status == "No PBX. READY=1 Live calls: 0.")
        assert not serving.is_fed()
        assert not (tmp_path / "media.running").exists()
        (tmp_path / "inference.loading").unlink()
        media = serving.running("media")
        assert serving.wait_until(serving.is_fed)
        assert "READY=1" not in serving.told
        (tmp_path / "core.unregistered").unlink()
        assert serving.wait_until(lambda: "READY=1" in serving.told)
        assert serving.status == "Taking calls. Live calls: 0."
        policies = {os.sched_getscheduler(int(t.name)) for t in Path(f"/proc/{media[0]}/task").iterdir()}
        allowed = subprocess.run(["chrt", "--rr", "10", "true"], capture_output=True).returncode == 0
        assert policies == {os.SCHED_OTHER, os.SCHED_RR if allowed else os.SCHED_OTHER}

        (tmp_path / "wardphone.toml").write_text("[admin]\nidle_minutes = 0")
        serving.process.send_signal(signal.SIGHUP)
        assert serving.wait_until(lambda: "The settings in use are kept" in serving.log)
        (tmp_path / "wardphone.toml").write_text("[admin]\nidle_minutes = 5\n[sip]\nmax_calls = 2")
        serving.process.send_signal(signal.SIGHUP)
        assert serving.wait_until(lambda: serving.running("admin")[1:] == (5, 8))
        assert serving.status.endswith("A restart is needed for sip.max_calls.")
        assert serving.running("media") == media
        assert "ended with status" not in serving.log

        (tmp_path / "call").touch()
        serving.process.terminate()
        assert serving.wait_until(lambda: "EXTEND_TIMEOUT_USEC=165000000" in serving.told)
        assert serving.wait_until(serving.is_fed)
        (tmp_path / "call").unlink()
        assert serving.wait_until(lambda: serving.process.poll() == 0)


@pytest.mark.slow
def test_a_stalled_process_starves_the_watchdog_and_alone_is_restarted(tmp_path):
    with service(tmp_path) as serving:
        before = {name: serving.running(name) for name in ("media", "core", "inference", "admin")}
        assert serving.wait_until(serving.is_fed)
        assert not serving.log
        (tmp_path / "inference.misconfigured").touch()
        os.kill(before["inference"][0], signal.SIGSTOP)
        (tmp_path / "core.spinning").touch()
        assert serving.wait_until(lambda: "inference process cannot start: A fake fault" in serving.log)
        assert not serving.is_fed()
        (tmp_path / "inference.misconfigured").unlink()
        assert serving.wait_until(lambda: all(serving.running(n) != before[n] for n in ("core", "inference")))
        assert serving.wait_until(serving.is_fed)
        assert all(serving.running(name) == before[name] for name in ("media", "admin"))
        assert serving.log.count("has stalled") == 2


def test_a_reload_leaves_what_calls_use_and_names_it(tmp_path):
    running = load_settings(state_dir=tmp_path, pbx={"host": "a", "extension": "1", "password": "old"})
    wanted = load_settings(
        state_dir=tmp_path,
        pbx={"host": "a", "extension": "1", "password": "new"},
        records={"record_audio": True, "call_days": 7},
    )
    assert reloaded(running, wanted).records.call_days == 7
    assert differences(reloaded(running, wanted), wanted) == ["pbx.password", "records.record_audio"]


def test_an_empty_pbx_password_is_taken_from_the_credentials(tmp_path, monkeypatch):
    given = []
    monkeypatch.setattr("appliance.supervisor.serve", lambda read, _trial: given.append(read()))
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    (tmp_path / "wardphone.toml").write_text('[pbx]\nhost = "pbx"\nextension = 1\npassword = ""')
    with pytest.raises(Problem, match=r"pbx\.password: No such file"):
        serve.run(state_dir=tmp_path)
    (tmp_path / "pbx.password").write_text("a fictional secret\n")
    serve.run(state_dir=tmp_path)
    assert given[0].pbx.password.get_secret_value() == "a fictional secret"
