import pytest

from tests.fhir.backends import open_desk  # noqa: F401
from tests.fhir.clinic import demo_resources
from tests.fhir.medplum import medplum  # noqa: F401


@pytest.fixture
def desk(open_desk):  # noqa: F811
    """Against the fake server, which is `desk.server`."""
    return open_desk("fake_fhir", demo_resources())
