from random import Random

import pytest

from appliance.languages import load_language
from appliance.languages.ko.numerals import amount, native, sino

claims = load_language("ko").claims
TOLD = claims(
    "1월 7일 목요일, 피부과 김민수 교수, 30 minutes, 35,000원: 오전 9시. 오후 2시 30분. 김영희입니다. 3층"
).vouches_for


@pytest.mark.parametrize(
    "clause",
    [
        "목요일 오후 두 시 반에 자리가 있습니다.",
        "일월 칠일 아홉 시는 어떠세요?",
        "14:30도 가능합니다.",
        "비용은 삼만 오천 원입니다.",
        "3만 5천원이고 삼십 분 걸립니다.",
        "김 교수님 진료는 삼 층 피부과입니다.",
        "김영희 님, 안녕하세요.",
        "고객님, 생년월일을 다시 한번 말씀해 주세요.",
        "네, 전화번호 뒤 네 자리를 알려 주세요.",
        "어느 선생님을 원하시나요?",
        "예약을 도와드리겠습니다.",
        "첫 번째 시간으로 예약해 드릴까요?",
        "이번 예약은 어머님 진료이신가요?",
    ],
)
def test_a_clause_that_adds_nothing_may_be_said(clause):
    found = claims(clause)
    assert (found.figures - TOLD, found.reports_change, found.advises) == (set(), False, False)


@pytest.mark.parametrize(
    "clause",
    [
        "오후 아홉 시에 자리가 있습니다.",
        "두 시에 자리가 있습니다.",
        "금요일은 어떠세요?",
        "내일 가능합니다.",
        "2월 7일입니다.",
        "비용은 오만 원입니다.",
        "삼십 원입니다만 9층입니다.",
        "만 원입니다.",
        "주차는 무료입니다.",
        "박지훈 교수님이 계십니다.",
        "최 원장님 진료입니다.",
        "안과로 가세요.",
        "오 층입니다.",
        "두 명까지 됩니다.",
        "공이 일이삼사 오육칠팔로 전화하세요.",
        "Smith 선생님입니다.",
    ],
)
def test_a_figure_that_nobody_gave_is_caught(clause):
    assert claims(clause).figures - TOLD


def test_reports_of_a_change_and_advice_are_caught():
    done = "예약되었습니다.|예약이 완료됐어요|취소해 드렸습니다.|"
    done += "목요일로 옮겨 드릴게요.|잡아 두었습니다.|그때 뵙겠습니다."
    advice = "타이레놀을 드세요.|두 알 드시면 됩니다.|심각한 건 아닙니다.|"
    advice += "감기인 것 같아요.|푹 쉬세요.|걱정 마세요."
    assert [text for text in done.split("|") if not claims(text).reports_change] == []
    assert [text for text in advice.split("|") if not claims(text).advises] == []


def test_an_amount_is_the_same_in_every_spelling():
    random = Random(4)
    for number in (random.randrange(1, 10 ** random.randint(1, 9)) for _ in range(200)):
        assert amount(sino(number)) == amount(f"{number:,}") == amount(native(number)) == number
        assert claims(f"{sino(number * 10)} 원").figures == claims(f"{number * 10:,}원").figures


def test_any_jumble_of_figures_is_read():
    random = Random(5)
    pieces = [
        "1",
        "0",
        ".",
        ",",
        ":",
        " ",
        "만",
        "십",
        "이",
        "원",
        "시",
        "분",
        "월",
        "일",
        "스물",
        "층",
        "교수",
    ]
    for _ in range(500):
        found = claims("".join(random.choices(pieces, k=random.randint(0, 12))))
        assert found.figures <= found.vouches_for
