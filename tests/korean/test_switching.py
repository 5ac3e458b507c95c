"""One site, two languages."""

import re
from datetime import datetime
from random import Random

import pytest

from appliance.dialogue.engine import Opening
from appliance.records.tasks import open_tasks
from tests.dialogue.phone import MONDAY, Hospital, edit

TO_READ_BACK = ("목요일 오전에 피부과 예약하고 싶어요", "580312", "김영희", "0142", "첫 번째요")
HANGUL = re.compile("[가-힣]")


def talk(hospital, *typed, dial="main"):
    run, reception = hospital.run, hospital.reception
    move = run(reception.start(dial, ""))
    for turn in typed:
        move = run(reception.settle("call", run(reception.read(move, turn))))
    return move


def text(lines):
    return " ".join(line.text for line in lines)


def test_a_number_answers_in_its_own_language_and_offers_the_other(hospital):
    lines = talk(hospital, dial="7001").lines
    assert [(line.language, line.spoken) for line in lines[1:]] == [
        ("en", "In an emergency, call one one nine."),
        ("ko", "한국어 안내는 팔 번을 눌러 주세요."),
        ("en", "How can I help you?"),
    ]


@pytest.mark.parametrize(
    "ask",
    [
        "9",
        "영어로 해주세요",
        "English please",
        "영어로 부탁해요",
        "영어로 하고 싶어요",
        "Can you speak English?",
    ],
)
def test_a_switch_at_the_greeting_gives_all_of_it_again(hospital, ask):
    assert text(talk(hospital, ask).lines).startswith(
        "Gaonnuri Hospital, automated assistant. In an emergency"
    )


@pytest.mark.parametrize("seed", range(8))
def test_switching_there_and_back_at_any_steps_books_the_same(hospital, seed):
    random, turns = Random(seed), []
    for turn in (*TO_READ_BACK, "네"):
        if random.random() < 0.5:
            turns += [random.choice(("9", "영어로", "English please")), random.choice(("8", "Korean please"))]
        turns.append(turn)
    assert talk(hospital, *turns).action == "booked"
    assert hospital.booked() == [("dermatology", "2027-01-07T00:00")]


def test_a_read_back_and_a_guess_are_put_again_in_the_new_language(hospital):
    assert text(talk(hospital, *TO_READ_BACK, "9").lines).endswith(
        "with Dr. Minsu Kim in Dermatology. Thursday, January 7 at 9 am. Shall I book it?"
    )
    assert talk(hospital, *TO_READ_BACK, "9", "yes").action == "booked"
    assert text(talk(hospital, "감기에 걸렸어요", "9").lines).endswith(
        "Would you like to book an appointment?"
    )
    assert text(talk(hospital, "가슴이 답답해요", "9").lines).endswith(
        "Is this a medical emergency right now?"
    )


@pytest.mark.parametrize(
    ("words", "dial", "language"),
    [
        ("English please, my husband is not breathing", "main", "en"),
        ("my husband is not breathing", "main", "en"),
        ("영어로 해주세요 숨을 못 쉬겠어요", "main", "en"),
        ("살려주세요", "7001", "ko"),
    ],
)
def test_an_emergency_wins_in_whichever_language_it_is_said(hospital, words, dial, language):
    move = talk(hospital, words, dial=dial)
    assert (move.target, {line.language for line in move.lines}) == ("emergency", {language})


def test_a_language_that_the_site_lacks_goes_to_an_interpreter(hospital):
    move = talk(hospital, "중국어로 해 주세요")
    assert (move.target, "통역" in text(move.transfer.briefing)) == ("operator", True)


def test_staff_are_briefed_in_their_own_language(hospital):
    move = talk(hospital, "I want to book an appointment for my knee", "operator", dial="7001")
    assert not HANGUL.search(text(move.lines))
    assert text(move.transfer.briefing) == (
        "성함은 듣지 못했습니다. 영어로 통화하시는 분입니다. "
        "용건은 진료 예약입니다. 직원과 통화를 원하십니다."
    )
    assert [line.language for line in hospital.reception.apology] == ["ko"] * 3 + ["en"] * 3


@pytest.mark.parametrize(
    "number", ["580312-2345678", "5803122345678", "오팔공삼일이 이삼사오육칠팔", "580312 2345678"]
)
def test_a_resident_number_reaches_no_task_or_briefing(hospital, number):
    opening = f"제 주민번호 {number} 인데 전화 좀 주세요"
    talk(hospital, opening, "김영희", "01000000142", "네")
    kept = repr([task.details for task in open_tasks(hospital.database)])
    kept += text(talk(hospital, opening, "0").transfer.briefing)
    kept += repr(talk(hospital, f"my number is {number}, call me back", dial="7001").state.facts)
    assert "580312-2*" in kept
    assert not re.search("345678|삼사오육칠팔", kept)


def test_what_has_no_translation_is_not_said_in_the_wrong_language(site, tmp_path):
    edit(site / "answers.csv", "약제과는 평일 오전 8시부터", "약제과는 평일 오전 7시부터")
    hospital = Hospital(tmp_path, site, demo=False)
    assert "오전 7시부터" in text(talk(hospital, "약국 몇 시까지 해요").lines)
    assert text(talk(hospital, "9", "what are the pharmacy's opening hours").lines).startswith(
        "I don't have that"
    )
    closed = hospital.reception.dialogue.start("main", MONDAY, Opening(closure="폭설입니다.", language="en"))
    assert ("closed for now" in text(closed.lines), "폭설" in text(closed.lines)) == (True, False)


def test_korean_holidays_close_the_clinics(hospital):
    hospital.now = datetime(2027, 9, 15, 10)  # 추석
    assert "원무과는 지금 업무 시간이 아닙니다. 9월 17일 금요일 오전 9시부터" in text(
        talk(hospital, "원무과").lines
    )
