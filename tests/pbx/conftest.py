import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from appliance.lab.scenarios import scripts
from tests.pbx.asterisk import loopback_only
from tests.pbx.two_appliances import stop_one


@pytest.fixture(scope="session")
def debian_root(installed, require):
    """Where Asterisk, Kamailio and SIPp are."""
    root = installed.cache_dir / "asterisk"
    ready = root / "ready"
    require(ready.exists() and ready.read_text(), "Asterisk is not installed; run `make test` as root")
    require(shutil.which("ip"), "iproute2 is missing")
    try:
        with loopback_only():
            return root
    except PermissionError:
        require(False, "a network namespace needs root")


@pytest.fixture(scope="module")
def pbx_root(debian_root):
    """The same, and the module's tests get a network of their own."""
    with loopback_only():
        yield debian_root


@pytest.fixture(scope="session")
def two_appliances(debian_root, installed, say, tmp_path_factory):
    clips = [say(line) for line in scripts("en")["booking"]]
    folders = [tmp_path_factory.mktemp("box") for _ in range(2)]
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(stop_one, debian_root, installed, clips, folders)


@pytest.fixture(scope="session")
def head_start(request):
    """For tests without models: the minute's trial of two appliances, if wanted, runs beside them."""
    if any("two_appliances" in test.fixturenames for test in request.session.items):
        with suppress(pytest.skip.Exception):
            request.getfixturevalue("two_appliances")
