"""Times of day, in minutes from midnight, and how they join with days to make a `When`."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from appliance.dialogue.meaning import When
from appliance.languages.shared.days import DAY, HORIZON, Days, one_day

Half = Literal["am", "pm"]
HOUR = 60
NOON = 12 * HOUR
MIDNIGHT = 24 * HOUR
EXACT = 30  # minutes that a named time stands for
_FIRST_MORNING_HOUR = 7  # with nothing to say which, "at six" is the evening and "at seven" the morning


@dataclass(frozen=True)
class Clock:
    span: tuple[int, int]
    hour: int
    minutes: int  # negative for "ten to"
    half: Half | None

    def minute_of_day(self, half: Half | None) -> int:
        half = self.half or half
        if self.hour > 12 or self.hour == 0:
            return (self.hour * HOUR + self.minutes) % MIDNIGHT
        afternoon = half == "pm" if half else self.hour == 12 or self.hour < _FIRST_MORNING_HOUR
        return (self.hour % 12 * HOUR + NOON * afternoon + self.minutes) % MIDNIGHT


@dataclass(frozen=True)
class Part:
    span: tuple[int, int]
    start: int
    end: int
    today: bool  # "this afternoon", "tonight"

    @property
    def half(self) -> Half:
        return "am" if self.end <= NOON else "pm"

    def other_half(self) -> "Part":
        if self.half == "am":
            return replace(self, start=self.end, end=MIDNIGHT)
        return replace(self, start=0, end=self.start)


def from_minute(minute: int, part: Part | None) -> tuple[int, int]:
    return minute, part.end if part and part.end > minute else MIDNIGHT


def until_minute(minute: int, part: Part | None) -> tuple[int, int]:
    return part.start if part and part.start < minute else 0, minute


def to_when(days: Days | None, hours: tuple[int, int] | None, now: datetime) -> When | None:
    """Hours with no day fall on the next day that still has them."""
    today, names_day = now.date(), days is not None
    if days is None and hours:
        days = one_day(today + DAY * (_at(today, hours[1]) <= now))
    if days is None or days.end <= today:
        return None
    first, (start, end) = max(days.first, today), hours or (0, MIDNIGHT)
    daily = (_at(first, start).time(), _at(first, end).time() if end < MIDNIGHT else time.max)
    return When(_at(first, start), _at(days.end - DAY, end), names_day, daily if hours else None)


def beside_offers(later: bool, offers: tuple[datetime, ...], now: datetime) -> When:
    """ "Anything later?" and "something earlier" are measured from the times on offer."""
    if later:
        return When(max(offers) + timedelta(minutes=1), max(offers) + HORIZON)
    return When(min(now, min(offers)), min(offers))


def fitting(when: When, offers: tuple[datetime, ...]) -> list[int]:
    """The offers that a day or time could refer to."""
    start, end = when.hours or (None, None)
    exact = when.hours and (when.end - when.start).seconds <= EXACT * 60
    return [
        place
        for place, offer in enumerate(offers)
        if (not when.names_day or when.start <= offer < when.end)
        and (
            start is None or end is None or (offer.time() == start if exact else start <= offer.time() < end)
        )
    ]


def numbered_offer(number: int, offers: tuple[datetime, ...]) -> int | None:
    """A bare number is a place in the list, unless it is also an offer's hour."""
    return number - 1 if number <= len(offers) and all(o.hour % 12 != number for o in offers) else None


def _at(day: date, minutes: int) -> datetime:
    return datetime.combine(day, time()) + timedelta(minutes=minutes)
