"""Days and stretches of days: "the 12th", "Thursday next week", "the end of March"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from appliance.languages.en.calendar import MONTH, MONTHS, WEEKDAY, WEEKDAYS
from appliance.languages.en.utterance import phrases
from appliance.languages.shared.days import DAY, WEEK, Calendar, Days, month_from, on_or_after, one_day


@dataclass(frozen=True)
class Today(Calendar):
    """Reads each form of phrase against one day. A date that does not exist raises ValueError."""

    day_first: bool

    def dated(self, match: re.Match[str]) -> Days:
        return self.coming(MONTHS.index(match["month"]) + 1, int(match["day"]), match["year"])

    def slashed(self, match: re.Match[str]) -> Days:
        first, second, year = match.groups()
        if len(first) == 4:
            return self.coming(int(second), int(year or 0), first)
        month, day = (second, first) if self.day_first or int(first) > 12 else (first, second)
        return self.coming(int(month), int(day), year)

    def day_of_month(self, match: re.Match[str]) -> Days:
        day = int(match["day"])
        if match["which"]:
            return one_day(self.month(int(match["which"] != "this")).replace(day=day))
        return self.next_numbered(day)

    def nth_in_month(self, match: re.Match[str]) -> Days:
        week = self.whole_month(match).week(None if match["nth"] == "last" else int(match["nth"][0]))
        if match["what"] == "week":
            return week
        return one_day(on_or_after(week.first, WEEKDAYS.index(match["what"])))

    def whole_month(self, match: re.Match[str]) -> Days:
        if match["month"] in MONTHS:
            first = self.month((MONTHS.index(match["month"]) + 1 - self.today.month) % 12)
            first = first.replace(year=int(match["year"] or first.year))
        else:
            first = self.month(int(bool(re.search("next|following|coming", match["month"]))))
        return month_from(first)

    def part_of_month(self, match: re.Match[str]) -> Days:
        return self.whole_month(match).third(_third(match["part"]))

    def week(self, match: re.Match[str]) -> Days:
        ahead = 2 if "after" in match[0] else int(bool(re.search("next|following|coming", match[0])))
        week = self.week_ahead(ahead)
        return week.third(_third(match["part"])) if match["part"] else week

    def weekend(self, match: re.Match[str]) -> Days:
        week = self.week_ahead("next" in match[0])
        return Days(week.first + DAY * 5, week.end)

    def weekday(self, match: re.Match[str]) -> Days:
        weekday = WEEKDAYS.index(match["weekday"])
        if match["which"] in ("next", "following"):
            return one_day(self.week_ahead(1).first + DAY * weekday, weekday=True)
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
            return self.months_later(start, count)
        return start + DAY * count * {"day": 1, "week": 7, "fortnight": 14}[unit]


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
