from datetime import date, datetime, timedelta
from random import Random

import pytest

from appliance.languages import load_language

KOREAN = load_language("ko")


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("모레", "01-06 00:00"),
        ("글피", "01-07 00:00"),
        ("사흘 뒤", "01-07 00:00"),
        ("다다음 주 화요일", "01-19 00:00"),
        ("유월 육일", "06-06 00:00"),
        ("시월 십일 오전 열한 시 십오 분", "10-10 11:15"),
        ("2월 둘째 주 수요일", "02-10 00:00"),
        ("세 시 십 분 전", "01-04 14:50"),
        ("다음주수요일말고목요일오후두시반", "01-14 14:30"),
        ("내일 오후 두 시 말고 세 시", "01-05 15:00"),
        ("오전 열 시 말고 두 시요", "01-04 14:00"),
        ("삼월 오일 아니 육일", "03-06 00:00"),
        ("수요일은 안 되고 금요일이요", "01-08 00:00"),
        ("수요일은 안 돼요?", "01-06 00:00"),
        ("어제부터 아파서 내일 가려고요", "01-05 00:00"),
        ("내일 예약을 모레로 바꿔 주세요", "01-06 00:00"),
        ("수요일은 안 돼요", None),
        ("2월 30일", None),
    ],
)
def test_days_and_times(read, text, start):
    when = read(text, "when").when
    assert (when and f"{when.start:%m-%d %H:%M}") == start


@pytest.mark.parametrize(
    ("text", "choice"),
    [("첫 번째 말고 두 번째", 1), ("마지막 거", 2), ("아홉 시 반", 1), ("금요일 거요", 2), ("이 번이요", 1)],
)
def test_choices(read, offers, text, choice):
    assert read(text, "choice", offers=offers).choice == choice


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("580312", "1958-03-12"),
        ("오팔공삼일이요", "1958-03-12"),
        ("오십팔 년 삼월 십이일", "1958-03-12"),
        ("오팔년 개띠 유월 초닷새요", "1958-06-05"),
        ("58년 3월 12일 아니 13일", "1958-03-13"),
        ("58112", "1958-01-12 1958-11-02"),
        ("음력 58년 3월 12일", "1958-04-30 1958-03-12"),
        ("음력으로 60년 윤6월 5일", "1960-07-28 1960-06-05"),
        ("250312-1234567", "1925-03-12"),
        ("58년 3월", ""),
    ],
)
def test_birth_dates(read, text, days):
    assert " ".join(map(str, read(text, "birth_date").birth_dates)) == days


def test_what_we_say_is_read_back_to_the_same_value(read):
    random = Random(4)
    for _ in range(60):
        born = date(1925, 1, 1) + timedelta(days=random.randrange(36500))
        moment = datetime(2027, 1, 5) + timedelta(
            days=random.randrange(300), minutes=5 * random.randrange(12, 288)
        )
        digits = f"010{random.randrange(10**8):08}"
        visit = f"{KOREAN.format_day(moment.date())} {KOREAN.format_time(moment.time())}"
        for form in (str, lambda text: KOREAN.speak(text, {})):
            assert read(form(KOREAN.format_birth_date(born)), "birth_date").birth_dates == (born,)
            assert read(form(visit), "when").when.start == moment
            assert read(form(KOREAN.format_digits(digits)), "digits").digits == digits


@pytest.mark.parametrize(
    ("text", "digits"),
    [("공일사이요", "0142"), ("공일사삼이요", "0143"), ("영 하나 넷 둘", "0142"), ("0142 아니 0143", "0143")],
)
def test_digits(read, text, digits):
    assert read(text, "digits", lengths=(4,)).digits == digits


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("김영숙이요", "김영숙"),
        ("제 이름은 박철수입니다", "박철수"),
        ("남궁민수라고 합니다", "남궁민수"),
        ("김영희가 아니라 김영미요", "김영미"),
        ("박 자 철 자 수 자", "박철수"),
        ("마리아 가르시아", "마리아 가르시아"),
        ("이름은 왜 물어봐요", None),
    ],
)
def test_names(read, text, name):
    assert read(text, "name").name == name


def test_one_turn_can_give_everything(read):
    meaning = read("저는 김영희고 어머니 박순자 씨 380312 목요일 오전에 피부과 예약해 주세요 생년월일이에요")
    assert (meaning.caller_name, meaning.relation, meaning.name) == ("김영희", "어머니", "박순자")
    assert (meaning.birth_dates, meaning.entries) == ((date(1938, 3, 12),), ("skin",))
    assert read("고혈압인데요").name is None


@pytest.mark.parametrize(
    ("text", "at_read_back", "elsewhere"),
    [
        ("네", True, True),
        ("네맞습니다", True, True),
        ("네 괜찮아요", True, True),
        ("괜찮아요", None, False),
        ("됐어요", False, False),
        ("안 맞아요", False, False),
        ("네?", None, None),
        ("맞아요?", None, None),
        ("네 근데요", None, None),
        ("네 아니 아니요", False, False),
    ],
)
def test_yes_and_no(read, offers, text, at_read_back, elsewhere):
    assert read(text, "yes_no", offers=offers[:1]).yes is at_read_back
    assert read(text, "yes_no").yes is elsewhere
