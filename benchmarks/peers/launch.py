"""Starts a peer for the lab's caller to dial. This module needs neither framework installed."""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path

from appliance.errors import Problem
from appliance.lab.caller import Caller
from appliance.lab.clips import Clip
from appliance.lab.signalling import Address, CallRefused
from appliance.site.settings import Settings
from benchmarks.peers import script
from benchmarks.peers.bridge import HOST
from benchmarks.peers.configurations import PEERS
from models.audio import TELEPHONE_RATE, from_pcm
from models.store import ModelStore

__all__ = ["PEERS", "running_peer", "versions"]

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
REPOSITORY = Path(__file__).resolve().parents[2]
REPORTED = ("livekit-agents", "livekit-local-inference", "pipecat-ai", "faster-whisper")
WARM_WITHIN = 60  # seconds


@contextmanager
def running_peer(name: str, settings: Settings) -> Iterator[Address]:
    store = ModelStore(settings.cache_dir, dict(settings.models))
    environment = _environment(settings)
    speech, log = environment.parent / "speech" / store.folder("tts").name, environment.parent / f"{name}.log"
    script.render(speech, store.folder("tts"))
    # A LIVEKIT_ variable would send LiveKit to its cloud. Importing `models` has switched telemetry off.
    variables = {key: value for key, value in os.environ.items() if not key.startswith(("LIVEKIT_", "OTEL_"))}
    variables |= {"PYTHONPATH": str(REPOSITORY), "LOGURU_LEVEL": "WARNING"}
    variables["OPENBLAS_NUM_THREADS"] = "1"  # as for the appliance: a spinning pool would slow Whisper
    command = [environment / "bin/python", "-P", "-m", "benchmarks.peers.serve"]
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [*command, name, store.folder("stt"), speech],
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process,
    ):
        try:
            port = process.stdout.readline()
            if not port or not _warm_up((HOST, int(port)), script.load(speech)["main"].opening):
                raise Problem(f"{name} did not answer its first call; {log} should say why.")
            yield HOST, int(port)
        finally:
            process.kill()


def versions(settings: Settings) -> dict[str, str]:
    folders = [str(folder) for folder in _environment(settings).glob("lib/python*/site-packages")]
    return {name: next(iter(distributions(name=name, path=folders))).version for name in REPORTED}


def _environment(settings: Settings) -> Path:
    environment = settings.cache_dir / "peers" / "environment"
    environment.parent.mkdir(parents=True, exist_ok=True)
    installed, uv = environment / REQUIREMENTS.name, Path(sys.executable).with_name("uv")
    with (environment.parent / "environment.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not installed.exists() or installed.read_text() != REQUIREMENTS.read_text():
            subprocess.run([uv, "venv", "-q", "--clear", "--python", sys.executable, environment], check=True)
            subprocess.run([uv, "pip", "sync", "-q", "--python", environment, REQUIREMENTS], check=True)
            shutil.copy(REQUIREMENTS, installed)
    return environment


def _warm_up(address: Address, line: script.Line) -> bool:
    """A whole turn, because both frameworks load models and code on first use."""
    samples = from_pcm(line.pcm)
    try:
        with Caller(address, "main", within=WARM_WITHIN) as caller:
            caller.listen(0.4)
            caller.say(Clip(samples, ((0.0, len(samples) / TELEPHONE_RATE),)))
            return caller.wait_for_reply(WARM_WITHIN)
    except CallRefused:
        return False
