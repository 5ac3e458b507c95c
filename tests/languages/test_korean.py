import re
from datetime import date
from pathlib import Path
from random import Random

import pytest
from ruamel.yaml import YAML

from appliance import languages
from appliance.languages import load_language
from appliance.site import listings, rosters

KOREAN = load_language("ko")


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("6월 10일 오후 2시 30분", "유월 십 일 오후 두 시 삼십 분"),
        ("10월 1일(목) 14:00", "시월 일 일 목요일 오후 두 시"),
        ("119에 전화하세요.", "일일구에 전화하세요."),
        ("02-123-4567", "공 이, 일 이 삼, 사 오 육 칠"),
        ("B1층 MRI실, 302호", "지하 일 층 엠알아이실, 삼백이 호"),
        ("1시간에 2,000원, 2명, 3개월", "한 시간에 이천 원, 두 명, 삼 개월"),
        ("월~금 09:00~17:30", "월요일부터 금요일까지 오전 아홉 시부터 오후 다섯 시 삼십 분까지"),
        ("0번", "영 번"),
    ],
)
def test_speech(written, said):
    assert KOREAN.speak(written, {}) == said


@pytest.mark.parametrize(
    ("template", "line"),
    [
        ("김철수은(는) 김영숙은(는)", "김철수는 김영숙은"),
        ("응급실(으)로 약국(으)로 109(으)로", "응급실로 약국으로 109로"),
        ("0 1 4 2이(가) 0 1 4 0이(가)", "0 1 4 2가 0 1 4 0이"),
        ("MRI을(를) 3층와(과) 영희(이)라고", "MRI를 3층과 영희라고"),
    ],
)
def test_a_particle_follows_the_spoken_word(template, line):
    assert KOREAN.clauses(template) == [line]


def test_a_particle_follows_a_sites_pronunciation():
    assert KOREAN.speak("ICU는 닫혔습니다.", {"ICU": "중환자실"}) == "중환자실은 닫혔습니다."


def test_a_long_sentence_is_cut_where_a_speaker_would_pause():
    text = "네. 본관 정문으로 들어오셔서 오른쪽 엘리베이터를 타시면 3층 복도 끝에 접수 창구가 있습니다."
    assert [clause.split()[-1] for clause in KOREAN.clauses(text)] == ["네.", "타시면", "있습니다."]


@pytest.mark.parametrize(
    ("heard", "record", "same"),
    [
        ("김영이", "김영희", True),
        ("유제석", "류재석", True),
        ("김철이", "김철", True),
        ("김영희", "김영희B", True),
        ("김영희", "영희 김", True),
        ("김영미", "김영희", False),
        ("김지연", "김지현", False),
        ("전민수", "정민수", False),
        ("영희", "김영희", False),
        ("", "", False),
    ],
)
def test_names_match_by_sound_alone(heard, record, same):
    assert KOREAN.names_match(heard, record) is same


def test_a_keyed_date_starts_with_the_year():
    keyed = [KOREAN.keyed_date(keys, False, date(2027, 1, 4)) for keys in ("580312", "19580312", "5803")]
    assert keyed == [date(1958, 3, 12), date(1958, 3, 12), None]


def test_any_registration_number_is_masked_in_digits_or_words():
    random = Random(2)
    for _ in range(200):
        front = f"{random.randrange(100):02}{random.randint(1, 12):02}{random.randint(1, 28):02}"
        back = f"{random.randint(1, 4)}{random.randrange(10**6):06}"
        number = front + random.choice(("", " ", "-", ", ", " 다시 ")) + back
        spoken = number.translate(str.maketrans("0123456789", "공일이삼사오육칠팔구"))
        for form in (number, spoken):
            masked = KOREAN.mask(f"그러니까 {form}입니다")
            assert masked == KOREAN.mask(masked) == f"그러니까 {front}-{back[0]}******입니다"


@pytest.mark.parametrize(
    ("code", "text", "masked"),
    [
        ("ko", "뒷자리는 2234567이요", "뒷자리는 2******이요"),
        ("ko", "580312-123", "580312-1******"),
        ("ko", "580312이고 뒷자리는 1234567", "580312-1******"),
        ("ko", "58년 3월 12일 1234567", "58년 3월 12일 1******"),
        ("ko", "010-1234-5678", None),
        ("ko", "01012345678 580312", None),
        ("ko", "580312 뒷자리 1234", None),
        ("ko", "1958312", None),
        ("en", "It's 123-45-6789.", "It's [masked]."),
        ("en", "My social is one two three, 45 6789", "My social is [masked]"),
        ("en", "Call 555-010-0142.", None),
    ],
)
def test_masking(code, text, masked):
    assert load_language(code).mask(text) == (masked or text)


def test_headings_name_real_columns_and_each_only_one():
    tables = {
        "directory": listings.DIRECTORY,
        "answers": listings.ANSWERS,
        "patients": rosters.PATIENTS,
        "schedules": rosters.SCHEDULES,
    }
    for table, columns in ((name, KOREAN.spreadsheets.headings[name]) for name in tables):
        assert {*tables[table].required} <= {*columns} <= {*tables[table].required, *tables[table].optional}
        headings = [heading.encode("cp949") for names in columns.values() for heading in names]
        assert len(headings) == len(set(headings))


def test_both_wordings_have_the_same_keys_and_placeholders():
    def placeholders(code):
        wording = YAML(typ="safe").load(Path(languages.__file__).parent / code / "wording.yaml")
        return {key: set(re.findall(r"\{\w+\}", str(lines))) for key, lines in wording.items()}

    assert placeholders("ko") == placeholders("en")
