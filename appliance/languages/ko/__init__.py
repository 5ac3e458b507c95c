"""Korean, as spoken in South Korea."""

import re
from collections.abc import Sequence
from datetime import date, time
from typing import Literal

from appliance.dialogue.meaning import Expectation
from appliance.languages.ko import (
    birth_dates,
    claims,
    directory,
    hangul,
    lesson,
    masking,
    names,
    reading,
    speech,
    switching,
)
from appliance.languages.ko.days import WEEKDAYS
from appliance.languages.ko.spreadsheets import SPREADSHEETS
from appliance.languages.protocol import Language, Listening

_PHONE = re.compile(r"(02|0\d\d|)(\d{3,4})(\d{4})")


class Korean:
    code = "ko"
    name = "Korean"
    lesson = lesson.LESSON
    listening = Listening(
        short_words=("아니요", "그만", "잠깐", "음", "어"),
        stop_words=("그만", "잠깐"),
        agreeing_words=("네", "예", "맞아요"),
        digit_words=("공", "일", "이", "삼", "사", "오", "육", "칠", "팔", "구"),
        phantoms=("감사합니다", "고맙습니다", "시청해주셔서 감사합니다", "아멘"),
        spelled="육십이 년 일 월 십오 일. 공, 일, 사, 이.",
    )
    spreadsheets = SPREADSHEETS
    speak = staticmethod(speech.speak)
    clauses = staticmethod(speech.clauses)
    names_match = staticmethod(names.names_match)
    sound = staticmethod(hangul.sound)
    keyed_date = staticmethod(birth_dates.keyed_date)
    mask = staticmethod(masking.mask)
    requested_language = staticmethod(switching.requested_language)
    name_of = staticmethod(switching.name_of)
    claims = staticmethod(claims.claims)
    read = staticmethod(reading.read)
    terms = staticmethod(directory.terms)

    def format_day(self, day: date) -> str:
        return f"{day.month}월 {day.day}일 {WEEKDAYS[day.weekday()]}요일"

    def format_time(self, moment: time) -> str:
        half = "오전" if moment.hour < 12 else "낮" if moment.hour == 12 else "오후"
        minutes = f" {moment.minute}분" if moment.minute else ""
        return f"{half if moment.hour else '밤'} {moment.hour % 12 or 12}시{minutes}"

    def format_birth_date(self, day: date) -> str:
        return f"{day.year}년 {day.month}월 {day.day}일"

    def format_digits(self, digits: str) -> str:
        phone = _PHONE.fullmatch(digits)
        return ", ".join(" ".join(group) for group in (phone.groups() if phone else (digits,)) if group)

    def format_list(self, items: Sequence[str], conjunction: Literal["and", "or"]) -> str:
        if len(items) < 2:
            return "".join(items)
        return f"{', '.join(items[:-1])}{' 또는' if conjunction == 'or' else ', 그리고'} {items[-1]}"

    def hint(self, expectation: Expectation, names: Sequence[str]) -> str:
        return ", ".join(names) if expectation.kind == "department" else ""


LANGUAGE: Language = Korean()
