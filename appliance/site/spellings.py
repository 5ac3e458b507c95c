"""Dates and times as spreadsheets write them. What could mean two things is refused, never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time

OLDEST = 115  # years
ORDER_OPTIONS = "add --day-first or --month-first"
_NUMERIC = re.compile(r"(\d{1,2})([./ -]) ?(\d{1,2})\2 ?(\d{4}|\d\d)\.?")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[./ -] ?(\d{1,2})[./ -] ?(\d{1,2})\.?|(\d\d)(\d\d))")
_WITH_TIME = re.compile(
    r"(.*?),?(?:[T ]+(\d{1,2}:\d\d(?::\d\d(?:\.0+)?)?(?: ?[ap]\.?m\.?)?))?", re.IGNORECASE
)
_TIME = re.compile(r"(\d{1,2})(?:[:.h]?([0-5]\d)(?::00(?:\.0+)?)?)? ?(?:([ap])\.?m\.?)?", re.IGNORECASE)
_NAMED_MONTH = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")


class Dates:
    """Reads one column, whose own values show whether the day or the month comes first."""

    def __init__(
        self, column: Iterable[str], day_first: bool | None, births_until: date | None = None
    ) -> None:
        matches = (_NUMERIC.fullmatch(split_time(text)[0]) for text in column)
        shown = {int(m[1]) > 12 for m in matches if m and (int(m[1]) > 12) != (int(m[3]) > 12)}
        self._mixed = day_first is None and len(shown) > 1
        self._day_first = shown.pop() if day_first is None and len(shown) == 1 else day_first
        self._today = births_until

    def read(self, text: str) -> date:
        """Raises ValueError with the cause and the cure. The value may be a patient's, so is left out."""
        text = split_time(text)[0]
        if match := _YEAR_FIRST.fullmatch(text):
            year, month, day = (int(part) for part in match.groups() if part)
        elif match := _NUMERIC.fullmatch(text):
            month, day, year = int(match[1]), int(match[3]), self._year(match[4])
            if self._day_first is None and month != day:
                cause = (
                    "the file mixes day-first and month-first dates" if self._mixed else "it reads two ways"
                )
                raise ValueError(f"is ambiguous: {cause}; {ORDER_OPTIONS}, or write YYYY-MM-DD")
            if self._day_first:
                month, day = day, month
        else:
            return self._with_named_month(text)
        try:
            return date(year, month, day)
        except ValueError:
            raise ValueError("is not a day of the calendar; correct it, or write YYYY-MM-DD") from None

    def _with_named_month(self, text: str) -> date:
        plain = re.sub(
            r"(?<=\d)(st|nd|rd|th)\b|\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=sep)t\b", "", text.lower()
        )
        words = re.findall(r"[a-z]+|\d+", plain)
        if len(words) == 3 and re.fullmatch(r"\d\d", words[2]) and not re.fullmatch(r"\d{4}", words[0]):
            words[2] = str(self._year(words[2]))
        for form in _NAMED_MONTH:
            with suppress(ValueError):
                return datetime.strptime(" ".join(words), form).date()
        raise ValueError("cannot be read as a date; format the column as dates, or write YYYY-MM-DD")

    def _year(self, digits: str) -> int:
        year = int(digits)
        if len(digits) == 4:
            return year
        if self._today is None:
            return 2000 + year
        years = [each for each in (1900 + year, 2000 + year) if 0 <= self._today.year - each <= OLDEST]
        if len(years) != 1:
            raise ValueError("has a two-digit year that fits two centuries; write all four digits")
        return years[0]


def split_time(text: str) -> tuple[str, str]:
    match = _WITH_TIME.fullmatch(text)
    return (match[1], match[2] or "") if match else (text, "")


def read_time(text: str) -> time:
    match = _TIME.fullmatch(text)
    if match and (match[2] or match[3]):
        hour, half = int(match[1]), (match[3] or "").lower()
        if not half and match[1] in list("123456"):  # far likelier the afternoon than the small hours
            raise ValueError("may be morning or afternoon; add AM or PM, or write the hour with two digits")
        if 1 <= hour <= 12 if half else hour < 24:
            return time(hour % 12 + 12 * (half == "p") if half else hour, int(match[2] or 0))
    raise ValueError("cannot be read as a time; write it like 14:30 or 2:30 PM")
