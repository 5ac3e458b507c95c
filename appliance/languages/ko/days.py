"""Words for days and stretches of days: 모레, 다다음 주, 3월 12일, 월말."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from appliance.languages.ko.utterance import phrases
from appliance.languages.shared.days import DAY, WEEK, Calendar, Days, month_from, on_or_after, one_day

WEEKDAYS = "월화수목금토일"
_AHEAD = {
    "다다다음": 3,
    "다다음": 2,
    "다음다음": 2,
    "그다음": 2,
    "다음": 1,
    "내": 1,
    "차": 1,
    "새": 1,
    "훗": 1,
}
_NAMED_DAYS = {
    "오늘": 0,
    "금일": 0,
    "당일": 0,
    "내일": 1,
    "명일": 1,
    "익일": 1,
    "모레": 2,
    "글피": 3,
    "그글피": 4,
}
_ORDINALS = {"첫": 1, "둘": 2, "셋": 3, "넷": 4, "다": 5}
_THIRDS = {"초": 0, "상": 0, "중": 1, "말": 2, "하": 2, "후": 2}
_YEARS = {"올해": 0, "금년": 0, "내년": 1, "명년": 1, "내후년": 2}


@dataclass(frozen=True)
class Today(Calendar):
    """Reads each form of phrase against one day. A date that does not exist raises ValueError."""

    def dated(self, match: re.Match[str]) -> Days:
        return self.coming(int(match["month"]), int(match["day"]), self._year(match))

    def numbered(self, match: re.Match[str]) -> Days:
        return self.next_numbered(int(match["day"]))

    def in_month(self, match: re.Match[str]) -> Days:
        """A month, or the day, week or third of it that the words go on to name."""
        month = self._named_month(match)
        if match["day"]:
            return one_day(month.first.replace(day=int(match["day"])))
        if match["last"]:
            return one_day(month.end - DAY)
        if nth := match["nth"]:
            week = month.week(None if nth == "마지막" else _ORDINALS.get(nth[0]) or int(nth[0]))
            weekday = match["weekday"]
            return one_day(on_or_after(week.first, WEEKDAYS.index(weekday))) if weekday else week
        return month.third(_THIRDS[match["third"][0]]) if match["third"] else month

    def week(self, match: re.Match[str]) -> Days:
        week = self.week_ahead(_AHEAD.get(match["which"], 0))
        if match["weekend"]:
            return Days(week.first + DAY * 5, week.end)
        return week.third(_THIRDS[match["third"][0]]) if match["third"] else week

    def weekend(self, match: re.Match[str]) -> Days:
        monday = self.week_ahead(0).first
        return Days(monday + DAY * 5, monday + WEEK, weekday=True)

    def weekday(self, match: re.Match[str]) -> Days:
        weekday = WEEKDAYS.index(match["weekday"])
        if ahead := _AHEAD.get(match["which"]):
            return one_day(self.week_ahead(ahead).first + DAY * weekday, weekday=True)
        return one_day(on_or_after(self.today + DAY * (match["which"] != "이번"), weekday), weekday=True)

    def named_day(self, match: re.Match[str]) -> Days:
        return one_day(self.today + DAY * _NAMED_DAYS[match["name"].replace("모래", "모레")])

    def counted(self, match: re.Match[str]) -> Days:
        """ "사흘 뒤" is a day, "2주 뒤" the week from then, and "2주 안에" everything until then."""
        count, unit = int(match["count"]), match["unit"]
        start = self.today + DAY * _NAMED_DAYS.get(match["origin"], 0)
        in_days = start + DAY * count * (1 if unit == "일" else 7)
        day = self.months_later(start, count) if unit in ("달", "개월") else in_days
        if not match["later"]:
            return Days(self.today, day + DAY)
        return one_day(day) if unit in ("일", "주일") else Days(day, day + WEEK)

    def _year(self, match: re.Match[str]) -> str | None:
        year: str | None = match["year"]
        return str(self.today.year + _YEARS[year]) if year in _YEARS else year and year.rstrip("년-/. ")

    def _named_month(self, match: re.Match[str]) -> Days:
        if not match["month"]:
            return month_from(self.month(_AHEAD.get(match["which"], 0)))
        month, year = int(match["month"]), self._year(match)
        if year:
            return month_from(self.coming(month, 1, year).first)
        return month_from(date(self.today.year + (month < self.today.month), month, 1))


_YEAR = rf"(?P<year>(?:20)?\d\d년|{'|'.join(sorted(_YEARS, key=len, reverse=True))})?도?"
_WHICH = "다다다음|다다음|다음다음|그다음|다음|이번|요번|돌아오는|오는"
_DAY = r"(?P<day>\d\d?)일(?!요일|주|간|동안|째|전|치|분)"
_WEEKDAY = f"(?P<weekday>[{WEEKDAYS}])요일"
_THIRD = "(?P<third>초[순반]?(?![진음])|[상중하]순|[중후]반|말(?![고씀이해하])|말(?=이요|이나))"
_WITHIN_MONTH = (
    rf"(?:에?(?:{_DAY}|(?P<last>말일|마지막날)|(?P<nth>첫(?:번?째|(?=주))|[둘셋넷]째|다섯째|"
    r"[1-5](?:번?째|(?=주차))|마지막)"
    rf"(?=주|[{WEEKDAYS}]요일)(?:주차?)?(?:{_WEEKDAY})?|{_THIRD}))"
)
_NOT_AFTER_DIGIT = r"(?<![\d:/.-])"

# Longer forms come first: each takes its words before the next is tried.
FORMS: list[tuple[re.Pattern[str], Callable[[Today, re.Match[str]], Days]]] = [
    (phrases(pattern), reader)
    for pattern, reader in (
        (
            rf"{_NOT_AFTER_DIGIT}(?P<year>20\d\d[-/. ]|\d\d[-/.](?=\d\d?[-/.]))?(?P<month>\d\d?)"
            r"(?(year)[-/. ]|/)(?P<day>\d\d?)(?![\d:/-])",
            Today.dated,
        ),
        (
            r"(?:(?P<origin>오늘|내일|모레)(?:로?부터|에서))?(?:앞으로)?(?<![\d월])(?P<count>\d{1,3})"
            r"(?P<unit>일|주일|주|달|개월)"
            r"(?:정도|쯤)?(?:(?P<later>후|뒤|있다가?|지나서)|이?내(?!과|일|시)|안[에으])",
            Today.counted,
        ),
        (
            rf"{_YEAR}{_NOT_AFTER_DIGIT}(?P<month>\d\d?)월달?(?P<day>\d\d?)(?:일(?!요일)|(?![\d시주번째:]))",
            Today.dated,
        ),
        (
            rf"(?:{_YEAR}(?:다음|오는|이번)?{_NOT_AFTER_DIGIT}(?P<month>\d\d?)월(?!요)달?|"
            rf"(?P<which>{_WHICH}|새|훗|내|이)달(?![라려력]))"
            rf"{_WITHIN_MONTH}?",
            Today.in_month,
        ),
        (
            r"(?P<year>)(?P<month>)(?P<which>)(?:월(?=[초말])|(?=말일|[첫둘셋넷]째주|"
            rf"마지막주)){_WITHIN_MONTH}",
            Today.in_month,
        ),
        (
            rf"(?P<which>{_WHICH}|(?<![가-힣])[금내차])주(?![세시실차사소])(?:(?P<weekend>주?말(?![고씀]))|"
            rf"{_THIRD})?",
            Today.week,
        ),
        ("주말", Today.weekend),
        (f"(?P<which>{_WHICH})?{_WEEKDAY}", Today.weekday),
        (f"(?:내일(?=모[레래]))?(?P<name>그글피|{'|'.join(_NAMED_DAYS)}|모래)", Today.named_day),
        (_NOT_AFTER_DIGIT + _DAY, Today.numbered),
    )
]
