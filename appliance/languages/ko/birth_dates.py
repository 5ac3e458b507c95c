"""Birth dates, year first: 580312, 58년 3월 12일, and either by the lunar calendar."""

import re
from dataclasses import dataclass, replace
from datetime import date

from korean_lunar_calendar import KoreanLunarCalendar  # type: ignore[import-untyped]

from appliance.languages.ko.utterance import Utterance, phrases
from appliance.languages.shared.days import birth_date

_PIECE = phrases(
    r"(?P<calendar>[음양]력)|(?P<leap>윤달|윤(?=\d+월))|(?:쥐|소|범|호랑이|토끼|용|뱀|말|양|원숭이|닭|개|"
    r"돼지)띠",
    r"(?<![\d:])(?:(?P<year>\d{4}|\d\d)년도?생?(?!전|동안|째|간|후|뒤)|(?P<month>\d\d?)월달?|"
    r"(?P<day>\d\d?)일(?!요일)생?|"
    r"(?P<run>\d+(?:[-/. ]\d+)*)(?![\d:]*[년월시분살세번:])(?!\d|일(?!요일)))",
)
_REFUSED = phrases("(?:생|으?로)?@(?:말고|아니[라고])")
_ANNOUNCED = phrases(r"생년월일|생일|생신|태어|출생|주민|[년일]생|\d생")
_PHONE = phrases("(?:전화|폰|연락처|뒷자리|끝자리|뒷번호)[^0-9]{0,6}$")
_CORRECTS = phrases("아니|말고|아참|잘못")


@dataclass(frozen=True)
class _Said:
    year: str = ""
    month: str = ""
    day: str = ""
    lunar: bool = False
    leap: bool = False

    @property
    def whole(self) -> bool:
        return bool(self.year and self.month and self.day)

    def readings(self, today: date) -> list[date]:
        """A lunar date is converted, and also kept as said: older records hold the lunar numbers."""
        as_said = birth_date(self.year, self.month, self.day, today) if self.whole else None
        year = birth_date(self.year, "1", "1", today) if self.whole and (self.lunar or self.leap) else None
        calendar, solar = KoreanLunarCalendar(), None
        if year and calendar.setLunarDate(year.year, int(self.month), int(self.day), self.leap):
            solar = date.fromisoformat(calendar.SolarIsoFormat())
        return [day for day in (solar, as_said) if day and day <= today]


def read_birth_dates(utterance: Utterance, expected: bool, today: date) -> tuple[tuple[date, ...], bool]:
    """Every reading of the date given, and whether one was begun and left unfinished."""
    text = utterance.text
    asked = expected or bool(_ANNOUNCED.search(text))
    said, others, spans = [_Said()], list[_Said](), list[tuple[int, int]]()
    for piece in _PIECE.finditer(utterance.rest):
        now, before = said[0], text[spans[-1][1] if spans else 0 : piece.start()]
        fields = {name: piece[name] for name in ("year", "month", "day") if piece[name]}
        if now.whole and (fields or piece["run"]) and not (_CORRECTS.search(before) or "력" in text):
            continue  # a phone number, or the day that they would like to come
        if piece["run"]:
            splits = _splits(piece["run"], now, today) if asked and not _PHONE.search(before) else []
            if not splits:
                continue
            said = splits
        elif piece["calendar"] and not _REFUSED.match(text, piece.end()):
            # "음력으로 3월 12일, 양력으로 4월 30일" gives the one day twice.
            if now.whole and re.search(r"\d", text[piece.end() :]) and "력" in text[: piece.start()]:
                others.append(now)
            said = [replace(each, lunar=piece["calendar"] == "음력") for each in said]
        else:
            said = [replace(each, leap=each.leap or bool(piece["leap"]), **fields) for each in said]  # type: ignore[arg-type]
        spans.append(
            (piece.start(), piece.end() if not piece["run"] else piece.start() + _used(piece["run"]))
        )
    solar = [each for each in [*said, *others] if not each.lunar] if others else []
    found = [day for each in [*solar, *said, *others] for day in each.readings(today)]
    if not (expected or (asked and found) or (found and found[0].year < today.year - 1)):
        return (), False
    for span in spans:
        utterance.blank(*span)
    unread = expected and bool(re.search(r"\d", utterance.rest))
    return tuple(dict.fromkeys(found)), not found and not said[0].whole and bool(spans or unread)


def keyed_date(keys: str, day_first: bool, today: date) -> date | None:
    """Korean dates start with the year, whatever the site's order."""
    parts = re.fullmatch(r"([0-9]{2}|[0-9]{4})([0-9]{2})([0-9]{2})|([0-9]+)\*([0-9]+)\*([0-9]+)", keys)
    year, month, day = [part for part in parts.groups() if part] if parts else ("", "", "")
    return birth_date(year, month, day, today)


def _used(run: str) -> int:
    """How much of a run is the date, where a phone number follows it."""
    front = re.match(r"(?:\d{6}|\d{8}|(?:\d\d|\d{4})[-/. ]\d\d?[-/. ]\d\d?)(?= \d{3})", run)
    return front.end() if front else len(run)


def _splits(run: str, said: _Said, today: date) -> list[_Said]:
    """Each way to read bare digits as the parts of a date that are still missing."""
    groups = re.findall(r"\d+", run[: _used(run)])
    digits = "".join(groups)
    if said.month and not said.day and len(digits) <= 2:
        return [replace(said, day=digits)]
    if said.month and not said.year and len(digits) in (2, 4):
        return [replace(said, year=digits)]
    if said.year and not said.month and len(digits) <= 4:
        groups, digits = [said.year, *groups], said.year + digits
    elif len(digits) < 5 and len(groups) < 3:
        return []
    if len(groups) == 3 and len(groups[0]) > 1:
        fields = [(groups[0], groups[1], groups[2])]
    else:
        size = 4 if len(digits) > 6 or len(groups[0]) == 4 else 2
        year, rest = digits[:size], digits[size:]
        fields = [(year, rest[:cut], rest[cut:]) for cut in (1, 2) if 0 < len(rest) - cut <= 2]
    splits = [replace(said, year=year, month=month, day=day) for year, month, day in fields]
    return [each for each in splits if replace(each, lunar=True).readings(today)]
