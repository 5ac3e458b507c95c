"""The units, as systemd judges them."""

import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
SERVICES = sorted((CHECKOUT / "deploy").glob("*.service"))


@pytest.fixture(autouse=True)
def tools(require):
    require(
        shutil.which("systemd-analyze") and Path("/usr/sbin/nft").exists(), "systemd or nftables is missing"
    )


def test_systemd_finds_nothing_to_say_of_the_units():
    units = [*SERVICES, *(CHECKOUT / "deploy").glob("*.timer")]
    done = subprocess.run(
        ["systemd-analyze", "verify", "--recursive-errors=no", *units], capture_output=True, text=True
    )
    assert (done.returncode, [line for line in done.stderr.splitlines() if "wardphone" in line]) == (0, [])


@pytest.mark.parametrize("unit", SERVICES, ids=lambda unit: unit.name)
def test_the_exposure_is_at_most_two(unit):
    command = ["systemd-analyze", "security", "--offline=yes", "--threshold=20", unit]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
