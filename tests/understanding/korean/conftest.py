from datetime import datetime

import pytest

from appliance.dialogue.meaning import Expectation, Named, Vocabulary
from appliance.dialogue.understanding import Understander
from appliance.languages import load_language

MONDAY_MORNING = datetime(2027, 1, 4, 8, 30)
DEPARTMENTS = {
    "skin": "피부과",
    "internal": "내과",
    "heart": "심장내과",
    "bones": "정형외과",
    "surgery": "외과",
    "nerves": "신경과",
    "children": "소아청소년과",
    "ent": "이비인후과",
    "eyes": "안과",
    "billing": "원무과",
    "pharmacy": "약국",
    "emergency": "응급실",
    "screening": "건강 검진 센터",
}
DOCTORS = {"kim_minsu": "김민수 교수", "kim_jiyeon": "김지연", "lee": "이서준 과장", "namgung": "남궁현 원장"}
TOPICS = {
    "hours": ("진료 시간", "몇 시까지"),
    "parking": ("주차", "주차장"),
    "visiting": ("면회 시간", "면회"),
    "directions": ("위치", "오시는 길"),
    "bring": ("준비물",),
}
FICTIONAL = Vocabulary(
    (
        *(Named(id, (name,)) for id, name in DEPARTMENTS.items()),
        *(Named(id, (name,), person=True) for id, name in DOCTORS.items()),
    ),
    tuple(Named(id, names) for id, names in TOPICS.items()),
)


@pytest.fixture(scope="session")
def read_korean():
    understander = Understander(load_language("ko"), FICTIONAL)

    def read(text, kind="open", now=MONDAY_MORNING, **expected):
        return understander.read(text, Expectation(kind, **expected), now)

    return read


@pytest.fixture
def read(read_korean):
    return read_korean
