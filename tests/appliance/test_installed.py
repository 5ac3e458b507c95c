"""The product as a user gets it: installed outside the checkout, and run from elsewhere."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
CHECKOUT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1500, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_demo_passes_from_a_wheel_and_from_a_git_url(tmp_path, require):
    require((CHECKOUT / ".git").exists(), "this is not a git checkout")
    built = subprocess.run([UV, "build", "--wheel", "-o", tmp_path, CHECKOUT], capture_output=True, text=True)
    require("Failed to fetch" not in built.stderr, "the package index cannot be reached")
    assert built.returncode == 0, built.stderr
    sources = {"wheel": next(tmp_path.glob("*.whl")), "git": f"git+file://{CHECKOUT}"}
    # The same flags as the Makefile's, so that llama.cpp comes from uv's cache.
    environment = os.environ | {"CMAKE_ARGS": "-DLLAVA_BUILD=OFF"}
    for name, source in sources.items():
        run(UV, "venv", "--python", sys.executable, tmp_path / name)
        locked = ("--constraint", CHECKOUT / "requirements.lock")
        run(UV, "pip", "install", "--python", tmp_path / name, *locked, source, env=environment)

    def demo(name):
        return run(tmp_path / name / "bin/wardphone", "demo", cwd=tmp_path)

    with ThreadPoolExecutor() as pool:
        for output in pool.map(demo, sources):
            assert "[interrupted]" in output
            assert "In the diary: Maria Garcia, dermatology, Thursday" in output
