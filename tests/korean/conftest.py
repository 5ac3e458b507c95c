import shutil

import pytest

from appliance.demo import demo_folder
from tests.dialogue.phone import Hospital


@pytest.fixture(scope="session")
def korean_hospital(tmp_path_factory):
    return Hospital(tmp_path_factory.mktemp("korean"), demo_language="ko")


@pytest.fixture
def hospital(korean_hospital):
    return korean_hospital.reset()


@pytest.fixture
def site(tmp_path):
    return shutil.copytree(demo_folder("ko"), tmp_path / "site")
