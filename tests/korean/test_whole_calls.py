"""Korean calls as `wardphone chat --demo --language ko --json` gives them."""

import json
import re

import pytest
import typer
from typer.testing import CliRunner

from appliance.cli import chat, check, demo, init, understand
from appliance.errors import Problem
from appliance.lab.scenarios import scripts
from appliance.records.database import open_database
from appliance.site.settings import load_settings

CHEOLSU = ("사십팔 년 삼월 이일", "박철수입니다", "공일칠칠")


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    return tmp_path_factory.mktemp("state")


def wardphone(command, *arguments, typed=()):
    app = typer.Typer()
    app.command()(command.run)
    lines = "".join(f"{line}\n" for line in typed)
    return CliRunner().invoke(app, [*map(str, arguments)], lines, catch_exceptions=False).stdout


@pytest.fixture
def call(state, monkeypatch):
    monkeypatch.setenv("WARDPHONE_KEY_FILE", str(state / "key"))

    def call(*typed, options=("--demo", "--language", "ko")):
        common = ("--json", "--now", "2027-01-04T10:00", "--state-dir", state)
        turns = [json.loads(line) for line in wardphone(chat, *common, *options, typed=typed).splitlines()]
        assert len(turns) == len(typed) + 1
        assert not re.search(r"[{}()]", " ".join(turn["say"] for turn in turns))
        return turns

    return call


def test_the_labs_six_lines_book_in_a_database_of_the_demos_own(call, state):
    turns = call(*scripts("ko")["booking"])
    assert turns[0]["say"] == (
        "가온누리병원 자동 안내입니다. 응급 상황이면 119에 전화하세요. "
        "For English, press 9. 무엇을 도와드릴까요?"
    )
    assert "오전 9시, 오전 10시 또는 오전 11시가 가능합니다." in turns[4]["say"]
    assert "김영희 님, 피부과 김민수 교수 진료입니다. 1월 7일 목요일 오전 9시입니다." in turns[5]["say"]
    assert turns[6]["action"] == "booked"
    assert not list(state.glob("*.db"))
    database = open_database(load_settings(state_dir=state, demo=True, demo_language="ko"))
    assert "김영희" in [name for (name,) in database.execute("SELECT name FROM patients")]


def test_moving_and_then_cancelling(call):
    turns = call(
        "예약을 바꾸고 싶어요",
        *CHEOLSU,
        "다음 주 목요일 오후요",
        "두 시로 해주세요",
        "네",
        "취소할게요",
        "네",
    )
    assert "1월 13일 수요일 오후 1시로 예약되어 있습니다." in turns[4]["say"]
    assert "1월 14일 목요일 오후 2시입니다. 이 예약을 취소할까요?" in turns[8]["say"]
    assert [turn["action"] for turn in turns[7:]] == ["rescheduled", None, "cancelled"]


@pytest.mark.parametrize("number", ["공일공 일이삼사 오육칠팔", "02-123-4567", "0311234567#"])
def test_a_callback_takes_any_length_of_korean_number(call, number):
    assert call("전화 좀 주세요", "김영희", number, "네")[-1]["action"] == "callback"


@pytest.mark.parametrize(
    ("words", "reply", "target"),
    [
        ("약국은 몇 시까지 해요", "약제과는 평일 오전 8시부터", None),
        ("원무과 연결해 주세요", "원무과로 연결해 드리겠습니다.", "billing"),
        ("위기 대응팀 연결해 주세요", "위기 대응팀으로 연결해", "crisis"),
        ("김민수 교수님 바꿔 주세요", "김민수 교수님께 연결해", "kim_minsu"),
        ("아버지가 숨을 못 쉬세요", "119에 전화하세요", "emergency"),
        ("죽고 싶어요", "109에서", "crisis"),
    ],
)
def test_a_question_a_transfer_and_an_emergency(call, words, reply, target):
    turn = call(words)[-1]
    assert (reply in turn["say"], turn["target"]) == (True, target)


def test_a_new_korean_site_is_written_in_korean_and_can_add_english(call, tmp_path):
    site = tmp_path / "site"
    wardphone(init, site, "--language", "ko")
    assert "생년월일을 말씀해 주세요." in (site / "flows" / "identify.yaml").read_text()
    assert "no mistakes" in wardphone(check, site)
    turns = call("예약할게요", "580312", "김영희", "01012345678", options=("--site", site))
    assert turns[-1]["say"] == "어느 진료과인가요?"

    with (site / "site.yaml").open("a") as profile:
        profile.write("languages:\n  en:\n")
    assert 'en: the name "우리 병원" has no translation' in wardphone(check, site)
    assert call("예약할게요", "English please", options=("--site", site))[-1]["say"] == (
        "I'll go on in English. What is your date of birth?"
    )


def test_understand_knows_the_korean_demos_directory():
    line = wardphone(
        understand, "--language", "ko", "--expect", "department", typed=['{"text": "심장내과요"}']
    )
    assert json.loads(line)["value"] == "cardiology"


def test_the_spoken_demo_says_why_it_cannot_run():
    with pytest.raises(Problem, match=r"No spoken call was made.*chat --demo --language ko"):
        wardphone(demo, "--language", "ko")
