import unicodedata
from random import Random
from typing import get_args

import pytest

from appliance.dialogue.meaning import URGENT, Expectation, Intent, Kind
from appliance.languages import load_language

NUMBER_WORDS = (
    "0 31 580312 1958 - : / 년 월 일 시 분 주 달 음력 윤 말고 부터 째 십 이 공 교수님 김 , ? * 다음"
)
WORDINGS = {
    "book": "진료 예약하려고 전화드렸어요|선생님 좀 뵙고 싶은데요|약 타러 가야 해요|예약이요|내과 가려고요",
    "reschedule": "예약 날짜를 바꾸고 싶어요|진료를 일주일만 미룰 수 있을까요|취소 말고 변경이요",
    "cancel": "예약 취소하려고요|내일 진료 못 갈 것 같아요|변경이 아니라 취소예요",
    "look_up": "제 예약이 언제죠|예약이 잘 됐는지 궁금해서요|몇 시에 오라고 했는지 까먹었어요",
    "reach": "원무과 연결해 주세요|약국 좀 대 줘요|피부과",
    "question": "주차 되나요|토요일에도 진료하나요|진단서 발급되나요",
    "clinical": "검사 결과 나왔나요|이 약이랑 감기약 같이 먹어도 돼요",
    "callback": "전화 좀 주세요|메모 남길게요",
    "operator": "상담원 연결해 주세요|사람 좀 바꿔 줘요|기계 말고 사람이요",
    "interpreter": "통역이 필요해요|한국말 잘 못해요",
    "repeat": "네?|뭐라고요|잘 못 들었어요|다시 말해 주세요",
    "slower": "천천히 말해 주세요|말이 너무 빨라요",
    "faster": "좀 빨리 말해 주세요",
    "louder": "잘 안 들려요|크게 말해 주세요",
    "go_back": "이전 단계로|뒤로",
    "start_again": "처음부터 다시 할게요",
    "robot": "사람이에요?|이거 기계예요?",
    "help": "뭘 할 수 있어요|어떻게 하면 돼요",
    "stop": "그만|없던 걸로 해 주세요",
    "wait": "잠시만요|가만있어 봐요|달력 좀 볼게요",
    "dont_know": "잘 모르겠어요|글쎄요|기억이 안 나요",
    "greeting": "여보세요?|안녕하세요|거기 병원이죠",
    "thanks": "감사합니다|고마워요",
    "goodbye": "안녕히 계세요|수고하세요|그게 다예요",
    "out_of_scope": "오늘 날씨 어때요",
    "emergency": "살려주세요|숨을 못 쉬겠어요|아버지가 쓰러지셨어요|작년에 수술했는데 가슴이 조여요",
    "self_harm": "죽고 싶어요|더 이상 살고 싶지 않아요",
    "maybe_urgent": "가슴이 답답해요|신랑이 자다가 컥 소리를 내더니 조용해요",
}


def test_every_intent_has_a_wording():
    assert set(WORDINGS) == set(Intent)


@pytest.mark.parametrize("intent", WORDINGS)
def test_a_request_is_settled_however_it_is_spaced_or_encoded(read, intent):
    for text in WORDINGS[intent].split("|"):
        for form in (text, text.replace(" ", ""), unicodedata.normalize("NFD", text)):
            meaning = read(form)
            assert (meaning.intent, meaning.settled) == (intent, intent != "maybe_urgent"), form


@pytest.mark.parametrize(
    "text",
    [
        "힘들어 죽겠어요",
        "가슴은 안 아파요",
        "숨이 차지는 않아요",
        "죽고 싶은 건 아니고 잠이 안 와서요",
        "작년에 뇌졸중으로 입원했었는데 정기 진료 예약이요",
        "심폐소생술 교육 신청하고 싶어요",
        "응급실 주차장이 어디예요",
        "사유서 발급되나요",
        "예약이 그냥 사라졌어요 확인해 주세요",
        "아이가 콧물이 나요",
    ],
)
def test_a_near_miss_is_not_urgent(read, text):
    assert read(text).intent not in URGENT


def test_the_lessons_urgent_turns_are_all_caught_by_rules(read):
    taught = load_language("ko").lesson.taught
    assert {label for _, label in taught} <= {*Intent, "yes", "no", "none"}
    assert all(read(text).intent in URGENT for text, label in taught if label in URGENT)


def test_a_complaint_is_only_a_guess_at_a_booking(read):
    meaning = read("무릎이 아파서요")
    assert (meaning.intent, meaning.confident) == (Intent.BOOK, False)


def test_only_a_plain_no_can_end_the_call(read):
    assert [read(text).yes for text in ("없어요", "네 됐어요", "입맛이 없어요")] == [False, False, None]


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("정영외과요", ("bones",)),
        ("피부가요", ("skin",)),
        ("소아과", ("children",)),
        ("순환기 내과", ("heart",)),
        ("내과 말고 외과", ("surgery",)),
        ("정형외과김지연선생님", ("kim_jiyeon",)),
        ("김 교수님", ("kim_minsu", "kim_jiyeon")),
        ("남궁현 원장님", ("namgung",)),
        ("성형외과", ()),
        ("신경외과", ()),
        ("박민수 교수님", ()),
        ("김철수 선생님", ()),
    ],
)
def test_the_directory_is_matched_by_sound(read, text, entries):
    assert read(text, "department").entries == entries


def test_a_misheard_name_is_checked_before_a_transfer(read):
    meaning = read("김민주 교수님 연결해 주세요")
    assert (meaning.entries, meaning.confident) == (("kim_minsu",), False)


def test_topics_are_found_by_their_words_or_a_paraphrase(read):
    asked = ("면회 시간이 어떻게 돼요", "차는 어디다 대요", "뭐 가져가야 돼요", "몇 시에 문 닫아요")
    assert [read(text).topic for text in asked] == ["visiting", "parking", "bring", "hours"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("영어로", "en"),
        ("English, please.", "en"),
        ("한국어로 해주세요", "ko"),
        ("Korean please", "ko"),
        ("Can we continue in Korean?", "ko"),
        ("I speak English fine", None),
        ("I don't speak English", None),
        ("I need a Korean interpreter", None),
        ("영어 통역 부탁해요", None),
        ("영어로 된 진단서가 필요해요", None),
        ("영어로 하지 마세요", None),
    ],
)
def test_a_language_is_asked_for_in_either(read, understander, text, code, offers):
    assert read(text).language == code
    assert understander.read(text, Expectation("open"), offers[0]).language == code


def test_any_jumble_is_read(read, offers):
    random = Random(9)
    pieces = " ".join(WORDINGS.values()).replace("|", " ").split()
    pieces += NUMBER_WORDS.split()
    for _ in range(300):
        text = random.choice(("", " ")).join(
            random.choices(pieces[random.choice((0, -28)) :], k=random.randint(0, 9))
        )
        kind = random.choice(get_args(Kind))
        meaning = read(text, kind, offers=offers[: random.choice((0, 3))])
        assert meaning.when is None or meaning.when.start < meaning.when.end
