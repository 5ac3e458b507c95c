import pytest

from tests.dialogue.phone import Hospital


@pytest.fixture(scope="session")
def demo_hospital(tmp_path_factory):
    return Hospital(tmp_path_factory.mktemp("hospital"))


@pytest.fixture
def hospital(demo_hospital):
    return demo_hospital.reset()
