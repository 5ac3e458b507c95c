"""Runs the packaging tools, and turns their failures into one line."""

import os
import subprocess
from pathlib import Path

from appliance.errors import Problem


def output_of(purpose: str, *command: str | Path, folder: Path | None = None) -> str:
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        lines = done.stderr.strip().splitlines() or [f"status {done.returncode}"]
        cause = next((line for line in lines if line.lower().startswith(("e:", "error"))), lines[-1])
        raise Problem(f"Cannot {purpose} ({cause}); check the connection and free space, and try again.")
    return done.stdout
