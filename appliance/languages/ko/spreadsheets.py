"""How a Korean hospital heads and fills its tables."""

import re

from appliance.languages.ko.days import WEEKDAYS
from appliance.languages.protocol import Spreadsheets

_DEPARTMENT = ("진료과", "부서", "진료과목", "과", "소속")
_DAYS = dict(zip(WEEKDAYS, ("mon", "tue", "wed", "thu", "fri", "sat", "sun"), strict=True))
_DAY_SETS = {"평일": "mon-fri", "주중": "mon-fri", "주말": "sat-sun", "매일": "mon-sun"}
_CLOCK = re.compile(
    r"(?:(오[전후]) ?)?(?<![\d:])(\d\d?)(?::(\d\d)(?::00)?|시(?!간)(?: ?(\d\d?)분| ?(반))?)(?![\d:])"
)


def _clock(match: re.Match[str]) -> str:
    hour, minute = match[2], 30 if match[5] else int(match[3] or match[4] or 0)
    half = {"오전": " AM", "오후": " PM"}.get(match[1], "")
    return f"{hour}:{minute:02}{'' if half == ' PM' and int(hour) > 12 else half}"


def standard(cell: str) -> str:
    """A lunar date keeps its 음력, so that it is refused and not taken for a solar one."""
    if cell.isascii():
        return cell
    if re.fullmatch(rf"(?:[{WEEKDAYS}](?:요일)?[ ,~/·-]*)+", cell):
        days = re.findall(rf"([{WEEKDAYS}])(?:요일)? ?([~-]?)", cell)
        return "".join(_DAYS[day] + ("-" if to else ",") for day, to in days).rstrip(",")
    cell = re.sub(r"(?<!\d)(\d{4}) ?년 ?(\d\d?) ?월 ?(\d\d?) ?일생?", r"\1-\2-\3", cell)
    cell = re.sub(rf" ?\([{WEEKDAYS}](?:요일)?\)| [{WEEKDAYS}]요일", "", cell)
    cell = re.sub(r"^(\d+) ?분$", r"\1", _CLOCK.sub(_clock, cell))
    return (_DAY_SETS | dict.fromkeys(("휴무", "휴진"), "closed")).get(cell, cell)


SPREADSHEETS = Spreadsheets(
    encoding="cp949",
    standard=standard,
    headings={
        "directory": {
            "name": ("이름", "명칭", "성명", "부서명"),
            "number": ("내선", "내선번호", "번호", "전화", "전화번호", "연락처"),
            "id": ("아이디", "코드", "부서코드"),
            "aliases": ("별칭", "다른 이름", "약칭"),
            "kind": ("구분", "종류", "유형"),
            "department": _DEPARTMENT,
            "hours": ("운영시간", "진료시간", "근무시간"),
            "transfer": ("연결 방식", "전환 방식"),
            "overflow": ("부재 시 연결", "대체 연결"),
        },
        "answers": {
            "topic": ("주제", "항목", "제목"),
            "answer": ("답변", "답", "안내", "안내 문구", "내용"),
            "asked_as": ("질문", "키워드", "검색어"),
            "department": _DEPARTMENT,
        },
        "patients": {
            "id": ("환자번호", "등록번호", "차트번호", "병록번호", "환자 ID"),
            "birth_date": ("생년월일", "생일", "출생일"),
            "phone": (
                "전화번호",
                "전화",
                "휴대전화",
                "휴대폰",
                "휴대폰 번호",
                "핸드폰",
                "핸드폰 번호",
                "연락처",
            ),
            "name": ("이름", "성명", "환자명", "환자 이름", "성함"),
            "last_name": ("성",),
        },
        "schedules": {
            "department": _DEPARTMENT,
            "start": ("시작", "시작 시간", "시작 시각", "시간"),
            "date": ("날짜", "일자", "진료일", "진료일자"),
            "end": ("종료", "종료 시간", "종료 시각", "끝"),
            "minutes": ("분", "간격", "진료 간격", "소요 시간"),
            "clinician": ("의사", "담당의", "진료의", "의료진", "담당 의사", "의사명"),
            "visit_type": ("진료 유형", "진료 구분", "구분"),
        },
        "timetable": {
            "name": ("이름", "구분"),
            "days": ("요일",),
            "hours": ("시간", "운영시간", "진료시간"),
            "opens": ("시작", "시작 시간"),
            "closes": ("종료", "종료 시간"),
            "date": ("날짜", "일자", "휴진일", "휴일"),
        },
    },
    keywords={
        "kind": dict.fromkeys(("부서", "진료과"), "department")
        | dict.fromkeys(("의사", "의료진", "직원", "사람"), "person"),
        "transfer": {"확인 후 연결": "warm", "바로 연결": "blind"},
        "hours": dict.fromkeys(("항상", "24시간", "상시"), "always"),
    },
)
