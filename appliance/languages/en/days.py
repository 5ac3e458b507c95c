"""Days and stretches of days: "the 12th", "Thursday next week", "the end of March"."""

import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from appliance.languages.en.calendar import MONTH, MONTHS, WEEKDAY, WEEKDAYS
from appliance.languages.en.utterance import phrases

HORIZON = timedelta(days=90)  # where a stretch with no stated end stops
DAY = timedelta(days=1)
WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Days:
    first: date
    end: date  # exclusive
    weekday: bool = False  # named by its weekday alone, so a week named beside it can move it
    bare: bool = False  # named by its number alone, so a month named beside it can move it

    @property
    def single(self) -> bool:
        return self.end - self.first == DAY


def one_day(day: date, *, weekday: bool = False, bare: bool = False) -> Days:
    return Days(day, day + DAY, weekday, bare)


def on_or_after(day: date, weekday: int) -> date:
    return day + DAY * ((weekday - day.weekday()) % 7)


@dataclass(frozen=True)
class Today:
    """Reads each form of phrase against one day. A date that does not exist raises ValueError."""

    today: date
    day_first: bool

    def dated(self, match: re.Match[str]) -> Days:
        return self._coming(MONTHS.index(match["month"]) + 1, int(match["day"]), match["year"])

    def slashed(self, match: re.Match[str]) -> Days:
        first, second, year = match.groups()
        if len(first) == 4:
            return self._coming(int(second), int(year or 0), first)
        month, day = (second, first) if self.day_first or int(first) > 12 else (first, second)
        return self._coming(int(month), int(day), year)

    def day_of_month(self, match: re.Match[str]) -> Days:
        day = int(match["day"])
        if match["which"]:
            return one_day(self._month(int(match["which"] != "this")).replace(day=day))
        for month in map(self._month, range(3)):
            if day <= monthrange(month.year, month.month)[1] and month.replace(day=day) >= self.today:
                return one_day(month.replace(day=day), bare=True)
        raise ValueError(day)

    def nth_in_month(self, match: re.Match[str]) -> Days:
        month = self.whole_month(match)
        last = match["nth"] == "last"
        first = month.end - WEEK if last else month.first + WEEK * (int(match["nth"][0]) - 1)
        if match["what"] == "week":
            return Days(first, first + WEEK)
        return one_day(on_or_after(first, WEEKDAYS.index(match["what"])))

    def whole_month(self, match: re.Match[str]) -> Days:
        if match["month"] in MONTHS:
            first = self._month((MONTHS.index(match["month"]) + 1 - self.today.month) % 12)
            first = first.replace(year=int(match["year"] or first.year))
        else:
            first = self._month(int(bool(re.search("next|following|coming", match["month"]))))
        return Days(first, first + DAY * monthrange(first.year, first.month)[1])

    def part_of_month(self, match: re.Match[str]) -> Days:
        month = self.whole_month(match)
        third = _third(match["part"])
        first = month.first + DAY * 10 * third
        return Days(first, month.end if third == 2 else first + DAY * 10)

    def week(self, match: re.Match[str]) -> Days:
        ahead = 2 if "after" in match[0] else int(bool(re.search("next|following|coming", match[0])))
        monday = self._monday() + WEEK * ahead
        if match["part"]:
            first, end = ((0, 3), (1, 4), (3, 7))[_third(match["part"])]
            return Days(monday + DAY * first, monday + DAY * end)
        return Days(monday, monday + WEEK)

    def weekend(self, match: re.Match[str]) -> Days:
        monday = self._monday() + WEEK * ("next" in match[0])
        return Days(monday + DAY * 5, monday + WEEK)

    def weekday(self, match: re.Match[str]) -> Days:
        weekday = WEEKDAYS.index(match["weekday"])
        if match["which"] in ("next", "following"):
            return one_day(self._monday() + WEEK + DAY * weekday, weekday=True)
        day = on_or_after(self.today + DAY * (match["which"] != "this"), weekday)
        return one_day(day + WEEK * bool(match["later"]), weekday=True)

    def named_day(self, match: re.Match[str]) -> Days:
        return one_day(self.today + DAY * (("tomorrow" in match[0]) + ("after" in match[0])))

    def counted(self, match: re.Match[str]) -> Days:
        """ "In two weeks", "a week from Friday", "three Fridays from now"."""
        count, unit, origin = _count(match["count"]), match["unit"], match.groupdict().get("origin")
        if unit in WEEKDAYS:
            return one_day(on_or_after(self.today + DAY, WEEKDAYS.index(unit)) + WEEK * (count - 1))
        start = self.today + DAY * (origin == "tomorrow")
        if origin in WEEKDAYS:
            start = on_or_after(self.today + DAY, WEEKDAYS.index(origin))
        day = self._later(start, count, unit)
        return one_day(day) if unit == "day" or origin not in (None, "now") else Days(day, day + WEEK)

    def within(self, match: re.Match[str]) -> Days:
        return Days(self.today, self._later(self.today, _count(match["count"]), match["unit"]) + DAY)

    def _later(self, start: date, count: int, unit: str) -> date:
        if unit == "month":
            month = self._month(count)
            return month.replace(day=min(start.day, monthrange(month.year, month.month)[1]))
        return start + DAY * count * {"day": 1, "week": 7, "fortnight": 14}[unit]

    def _coming(self, month: int, day: int, year: str | None) -> Days:
        if year:
            return one_day(date(int(year) + 2000 * (len(year) == 2), month, day))
        passed = (month, day) < (self.today.month, self.today.day)
        return one_day(date(self.today.year + passed, month, day))

    def _month(self, ahead: int) -> date:
        years, month = divmod(self.today.month - 1 + ahead, 12)
        return date(self.today.year + years, month + 1, 1)

    def _monday(self) -> date:
        return self.today - DAY * self.today.weekday()


def _third(part: str) -> int:
    return 1 if "mid" in part else 2 if re.search("end|late", part) else 0


def _count(said: str) -> int:
    return int(said) if said.isdigit() else 2 if "couple" in said else 3 if "few" in said else 1


_NUMBER = r"(?P<day>[0-3]?\d)"
_TH = "(?:st|nd|rd|th)"
_NOT_A_TIME = r"(?! (?:[ap]m|oclock))"
_YEAR = r"(?: (?:of )?(?P<year>20\d\d))?"
_COUNT = r"(?P<count>\d{1,3}|(?:a )?couple(?: of)?|(?:a )?few|an?|one)"
_UNIT = r"(?P<unit>day|week|fortnight|month)s?"
_PART = r"(?P<part>early|mid|late|later|(?:beginning|start|middle|end) of)(?: in)?"
_THIS_OR_NEXT = r"(?:the |this )?(?:this|the|current|next|following|(?:up)?coming)"
_ANY_MONTH = rf"(?P<month>{MONTH}|(?:{_THIS_OR_NEXT} )?month){_YEAR}"
_NOT_A_DATE = (
    "one|available|opening|appointment|slot|option|choice|time|thing|visit|floor|name|opinion|of all"
)

# Longer forms come first: each takes its words before the next is tried.
FORMS: list[tuple[re.Pattern[str], Callable[[Today, re.Match[str]], Days]]] = [
    (phrases(pattern), reader)
    for pattern, reader in (
        (r"(\d{1,4}) slash (\d\d?)(?: slash (\d{4}|\d\d?))?", Today.slashed),
        (rf"(?P<nth>[1-4]{_TH}|last) (?P<what>week|{WEEKDAY}) (?:of|in) {_ANY_MONTH}", Today.nth_in_month),
        (rf"{_NUMBER}{_TH}(?: day)?(?: of)? (?P<month>{MONTH}){_YEAR}", Today.dated),
        (rf"(?P<month>{MONTH})(?: the)? {_NUMBER}{_TH}?{_NOT_A_TIME}{_YEAR}", Today.dated),
        (rf"(?<!at ){_NUMBER}(?: of)? (?P<month>{MONTH})(?! (?:be|work|i)\b){_YEAR}", Today.dated),
        (
            rf"{_NUMBER}{_TH}(?! (?:{_NOT_A_DATE})\b)(?: (?:of )?(?:the )?(?P<which>this|next) month)?",
            Today.day_of_month,
        ),
        (rf"(?:within(?: the next)?|next|(?:up)?coming) {_COUNT} {_UNIT}", Today.within),
        (
            rf"{_COUNT} (?P<unit>day|week|fortnight|month|{WEEKDAY})s? (?:from|on|after) (?:this )?"
            rf"(?P<origin>now|today|tomorrow|{WEEKDAY})",
            Today.counted,
        ),
        (rf"(?:in|after) (?:about |around )?{_COUNT} {_UNIT}(?:(?:'s)? time)?", Today.counted),
        (r"(?:the )?day after tomorrow|tomorrow(?:'?s)?|(?:later )?today(?:'s)?", Today.named_day),
        (
            rf"(?:{_PART} )?(?:(?:the )?week after(?: next)?|{_THIS_OR_NEXT} week(?:'s)?(?! end| of))",
            Today.week,
        ),
        (r"(?:(?:this|the|next) )?week ?end", Today.weekend),
        (
            rf"(?:(?:this |the )?(?P<which>this|next|following|(?:up)?coming) )?(?P<weekday>{WEEKDAY})"
            r"(?:'?s)?"
            r"(?: (?P<later>after next|week))?",
            Today.weekday,
        ),
        (rf"{_PART} {_ANY_MONTH}", Today.part_of_month),
        (
            rf"(?P<month>(?!may){MONTH}|(?:(?<=in )|(?<=for )|^)may(?! (?:i|we|be)\b)|"
            rf"{_THIS_OR_NEXT} month){_YEAR}",
            Today.whole_month,
        ),
    )
]
