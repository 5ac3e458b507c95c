import shutil
from contextlib import ExitStack

import pytest

from tests.pbx.asterisk import loopback_only


@pytest.fixture(scope="module")
def pbx_root(installed, require):
    """The Debian root with Asterisk, Kamailio and SIPp. The module's tests get a network of their own."""
    root = installed.cache_dir / "asterisk"
    ready = root / "ready"
    require(ready.exists() and ready.read_text(), "Asterisk is not installed; run `make test` as root")
    require(shutil.which("ip"), "iproute2 is missing")
    with ExitStack() as stack:
        try:
            stack.enter_context(loopback_only())
        except PermissionError:
            require(False, "a network namespace needs root")
        yield root
