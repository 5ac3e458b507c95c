"""The product as a user gets it: installed outside the checkout, and run from elsewhere."""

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


def test_the_demo_passes_from_a_wheel_and_from_a_git_url(installed, tmp_path, require):
    require((CHECKOUT / ".git").exists(), "this is not a git checkout")
    require((installed.cache_dir / "wheels").exists(), "llama.cpp has not been compiled; run `make setup`")
    built = subprocess.run([UV, "build", "--wheel", "-o", tmp_path, CHECKOUT], capture_output=True, text=True)
    require("Failed to fetch" not in built.stderr, "the package index cannot be reached")
    assert built.returncode == 0, built.stderr
    sources = {"wheel": next(tmp_path.glob("*.whl")), "git": f"git+file://{CHECKOUT}"}
    for name, source in sources.items():
        run(UV, "venv", "--python", sys.executable, tmp_path / name)
        compiled = ("--no-deps", "--no-index", "--find-links", installed.cache_dir / "wheels")
        run(UV, "pip", "install", "--python", tmp_path / name, *compiled, "llama-cpp-python")  # saves minutes
        locked = ("--constraint", CHECKOUT / "requirements.lock")
        run(UV, "pip", "install", "--python", tmp_path / name, *locked, source)

    def demo(name):
        return run(tmp_path / name / "bin/wardphone", "demo", cwd=tmp_path)

    with ThreadPoolExecutor() as pool:
        for output in pool.map(demo, sources):
            assert "[interrupted]" in output
            assert "In the diary: Maria Garcia, dermatology, Thursday" in output
