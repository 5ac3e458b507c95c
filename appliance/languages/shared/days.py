"""Days and stretches of days, reckoned from today."""

from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

HORIZON = timedelta(days=90)  # where a stretch with no stated end stops
DAY = timedelta(days=1)
WEEK = timedelta(days=7)
_OLDEST = 125


@dataclass(frozen=True)
class Days:
    first: date
    end: date  # exclusive
    weekday: bool = False  # named by its weekday alone, so a week named beside it can move it
    bare: bool = False  # named by its number alone, so a month named beside it can move it

    @property
    def single(self) -> bool:
        return self.end - self.first == DAY

    def inside(self, stretch: "Days") -> "Days":
        if self.weekday:
            first = on_or_after(stretch.first, self.first.weekday())
            return Days(first, first + (self.end - self.first))
        if self.bare and stretch.first.day == 1:
            with suppress(ValueError):
                return one_day(stretch.first.replace(day=self.first.day))
        return self

    def moved_to(self, stretch: "Days") -> "Days":
        """ "Thursday, next week": the day within the stretch, or else the stretch."""
        moved = self.inside(stretch)
        return moved if stretch.first <= moved.first < stretch.end else stretch

    def through(self, last: "Days") -> "Days":
        first = self.first
        if self.bare and not last.bare and first.day < last.first.day:
            first = last.first.replace(day=first.day)
        end = on_or_after(first, last.first.weekday()) + DAY if last.weekday else last.end
        return Days(first, end, self.weekday) if end > first else last

    def or_else(self, other: "Days") -> "Days":
        """Neighbours make one stretch; otherwise the first named is the first choice."""
        return Days(self.first, other.end, self.weekday) if other.first == self.end else self

    def week(self, nth: int | None) -> "Days":
        """Seven days of a month, counted from one; None for the last seven."""
        first = self.end - WEEK if nth is None else self.first + WEEK * (nth - 1)
        return Days(first, first + WEEK)

    def third(self, third: int) -> "Days":
        """The start (0), middle or end of a month, or of a week that begins on Monday."""
        if self.end - self.first == WEEK:
            first, end = ((0, 3), (1, 4), (3, 7))[third]
            return Days(self.first + DAY * first, self.first + DAY * end)
        start = self.first + DAY * 10 * third
        return Days(start, self.end if third == 2 else start + DAY * 10)


def one_day(day: date, *, weekday: bool = False, bare: bool = False) -> Days:
    return Days(day, day + DAY, weekday, bare)


def onwards(first: date) -> Days:
    return Days(first, first + HORIZON)


def month_from(first: date) -> Days:
    return Days(first, first + DAY * monthrange(first.year, first.month)[1])


def on_or_after(day: date, weekday: int) -> date:
    return day + DAY * ((weekday - day.weekday()) % 7)


@dataclass(frozen=True)
class Calendar:
    """A date that does not exist raises ValueError."""

    today: date

    def coming(self, month: int, day: int, year: str | None) -> Days:
        if year:
            return one_day(date(int(year) + 2000 * (len(year) == 2), month, day))
        passed = (month, day) < (self.today.month, self.today.day)
        return one_day(date(self.today.year + passed, month, day))

    def next_numbered(self, day: int) -> Days:
        for month in map(self.month, range(3)):
            if day <= monthrange(month.year, month.month)[1] and month.replace(day=day) >= self.today:
                return one_day(month.replace(day=day), bare=True)
        raise ValueError(day)

    def month(self, ahead: int) -> date:
        years, month = divmod(self.today.month - 1 + ahead, 12)
        return date(self.today.year + years, month + 1, 1)

    def months_later(self, start: date, count: int) -> date:
        month = self.month(count)
        return month.replace(day=min(start.day, monthrange(month.year, month.month)[1]))

    def week_ahead(self, ahead: int) -> Days:
        monday = self.today - DAY * self.today.weekday() + WEEK * ahead
        return Days(monday, monday + WEEK)


def birth_date(year: str, month: str, day: str, today: date) -> date | None:
    """A two-digit year is the latest that is not in the future."""
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    for full in (int(year),) if len(year) == 4 else (2000 + int(year), 1900 + int(year)):
        try:
            born = date(full, int(month), int(day))
        except ValueError:
            continue
        if born <= today and today.year - full <= _OLDEST:
            return born
    return None
