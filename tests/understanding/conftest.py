from datetime import datetime

import pytest

from appliance.dialogue.meaning import Expectation
from appliance.dialogue.understanding import Understander
from appliance.languages import load_language
from appliance.site.loading import load_site
from appliance.site.settings import DEMO_SITE

MONDAY_MORNING = datetime(2027, 1, 4, 8, 30)


@pytest.fixture(scope="session")
def understander():
    return Understander(load_language("en"), load_site(DEMO_SITE).vocabulary)


@pytest.fixture(scope="session")
def read(understander):
    def read(text, kind="open", now=MONDAY_MORNING, **expected):
        return understander.read(text, Expectation(kind, **expected), now)

    return read


@pytest.fixture(scope="session")
def offers():
    return datetime(2027, 1, 7, 9), datetime(2027, 1, 7, 9, 30), datetime(2027, 1, 8, 14)
