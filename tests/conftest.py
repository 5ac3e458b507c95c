import os
from functools import cache, partial
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis

import models  # noqa: F401 (switches telemetry off before any test imports onnxruntime)
from appliance.site.settings import load_settings

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """Keeps tests away from the developer's own key, state and settings."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            patch.setenv(variable, str(tmp_path_factory.mktemp("home")))
        for variable in [v for v in os.environ if v.startswith("WARDPHONE_") and v != "WARDPHONE_CACHE_DIR"]:
            patch.delenv(variable)
        yield


@pytest.fixture
def settings(tmp_path):
    return load_settings(state_dir=tmp_path / "state", demo=True, key_file=tmp_path / "key")


@pytest.fixture(scope="session")
def recordings():
    if not DATA.is_dir():
        pytest.skip(f"the public recordings are not in {DATA}")
    return DATA


@pytest.fixture(scope="session")
def require():
    """Skips with the reason, except in CI, where nothing may skip for want of root or a download."""

    def check(condition, reason):
        if not condition:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(autouse=True)
def slow_tests_need_setup(request):
    if request.node.get_closest_marker("slow"):
        request.getfixturevalue("installed")


@pytest.fixture(scope="session")
def installed(require):
    """Settings whose cache holds pjsua2 and the models."""
    from appliance.installing import is_installed

    settings = load_settings(demo=True)
    require(is_installed(settings), "the models are not downloaded; run `make setup`")
    return settings


@pytest.fixture(scope="session")
def say(installed):
    """Turns a script into the second voice's speech."""
    from appliance.lab.clips import spoken
    from appliance.lab.experiment import caller_voice

    return cache(partial(spoken, caller_voice(installed)))
