"""Runs `wardphone serve --demo` as a user would, for the demo, the lab and the tests."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from appliance.errors import Problem
from appliance.lab.signalling import Address
from appliance.records.calls import call_events, recent_calls
from appliance.records.database import open_database
from appliance.site.settings import PREFIX, Settings, load_settings

READY_WITHIN = 900  # seconds; a first start may have to prepare the LLM


@dataclass
class Appliance:
    settings: Settings
    process: "subprocess.Popen[bytes]"
    log: Path
    ready_after: float = 0.0

    @property
    def address(self) -> Address:
        return "127.0.0.1", self.settings.sip.port

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> httpx.Response:
        url = f"http://127.0.0.1:{self.settings.admin.port}{path}"
        return httpx.get(url, headers=headers, trust_env=False, verify=False)

    def wait_until_ready(self) -> None:
        started = time.monotonic()
        while self.process.poll() is None and time.monotonic() - started < READY_WITHIN:
            with suppress(httpx.TransportError):
                if self.get("/healthz").is_success:
                    self.ready_after = time.monotonic() - started
                    return
            time.sleep(0.1)
        raise Problem(self.log.read_text().strip() or f"The appliance was not ready within {READY_WITHIN} s.")

    def events(self, number: str) -> list[dict[str, Any]]:
        """The record of the latest call from `number`, which is written as the call ends."""
        with closing(open_database(self.settings)) as database:
            for _ in range(100):
                for call in recent_calls(database):
                    if call["caller"] == number:
                        return call_events(database, call["id"]) or []
                time.sleep(0.05)
        raise Problem(f"The call from {number} left no record; the appliance said: {self.log.read_text()}")


def free_port(kind: socket.SocketKind) -> int:
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(
    folder: Path, base: Settings, toml: str = "", wrapper: Sequence[str] = (), wait: bool = True
) -> Iterator[Appliance]:
    """Takes only the cache and the models from `base`, so it cannot reach a real PBX or a real database."""
    config, log = folder / "wardphone.toml", folder / "serve.log"
    config.write_text(toml)
    variables = {
        "STATE_DIR": folder / "state",
        "KEY_FILE": folder / "database.key",
        "CACHE_DIR": base.cache_dir,
        "SIP__PORT": free_port(socket.SOCK_DGRAM),
        "ADMIN__PORT": free_port(socket.SOCK_STREAM),
        "MODELS": base.models.model_dump_json(exclude_defaults=True),
    }
    environment = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    environment |= {PREFIX + name: str(value) for name, value in variables.items()}
    settings = load_settings(
        config,
        state_dir=folder / "state",
        demo=True,
        key_file=variables["KEY_FILE"],
        sip={"port": variables["SIP__PORT"]},
        admin={"port": variables["ADMIN__PORT"]},
    )
    command = [*wrapper, sys.executable, "-P", "-m", "appliance", "serve", "--demo", "--config", str(config)]
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process,
    ):
        try:
            appliance = Appliance(settings, process, log)
            if wait:
                appliance.wait_until_ready()
            yield appliance
        finally:
            process.send_signal(signal.SIGINT)
