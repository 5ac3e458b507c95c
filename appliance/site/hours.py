"""Opening hours and holidays."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

ALWAYS = "always"
DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SPAN = re.compile(r"(\d\d?):([0-5]\d) *- *(\d\d?):([0-5]\d)")

Span = tuple[timedelta, timedelta]  # on the wall clock from a midnight; a night shift ends past 24 hours
Week = tuple[tuple[Span, ...], ...]  # Monday first


def read_week(written: object) -> Week:
    """From `{"mon-fri": "08:00-12:00, 13:00-17:00", "sat": "09:00-12:00"}`."""
    if not isinstance(written, Mapping) or not written:
        raise ValueError("write days and times under it, such as mon-fri: 08:00-17:00")
    week: list[tuple[Span, ...]] = [()] * len(DAYS)
    for days, spans in written.items():
        for day in read_days(days):
            week[day] += tuple(read_span(span) for span in str(spans).split(","))
    return tuple(week)


def read_days(text: str) -> list[int]:
    first, _, last = (part.strip() for part in text.lower().partition("-"))
    if first not in DAYS or (last or first) not in DAYS:
        raise ValueError(f"{text!r} is not a day; write one of {', '.join(DAYS)}, or a range such as mon-fri")
    start = DAYS.index(first)
    return [(start + day) % 7 for day in range((DAYS.index(last or first) - start) % 7 + 1)]


def read_span(text: str) -> Span:
    match = _SPAN.fullmatch(text.strip())
    if match:
        start, end = (timedelta(hours=int(match[i]), minutes=int(match[i + 1])) for i in (1, 3))
        if start != end and start < timedelta(days=1) >= end:
            return start, end if end > start else end + timedelta(days=1)
    raise ValueError(f"{text.strip()!r} is not a span of hours; write it like 08:00-17:00")


@dataclass(frozen=True)
class Calendar:
    weeks: Mapping[str, Week]
    holidays: Container[date]

    def is_open(self, hours: str, now: datetime) -> bool:
        return self.next_open(hours, now) == now

    def next_open(self, hours: str, now: datetime) -> datetime | None:
        """`now` if these hours are open, else when they open, if that is within a month."""
        if hours == ALWAYS:
            return now
        for offset in range(-1, 31):  # from yesterday, whose night shift may still be on
            midnight = datetime.combine(now.date() + timedelta(days=offset), time())
            for start, end in sorted(self.weeks[hours][midnight.weekday()]):
                if now < midnight + end and midnight.date() not in self.holidays:
                    return max(now, midnight + start)
        return None
