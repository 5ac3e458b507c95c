"""Opening hours and holidays."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import groupby

from appliance.site.spellings import read_time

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


def read_typed_spans(text: str) -> tuple[Span, ...]:
    """One day's hours as people type them: "8am - 12:30 pm, 13:30 to 17:00", "closed" or nothing."""
    if text.strip().lower() in ("", "closed"):
        return ()
    spans = []
    for span in re.split(r"[,;]| and ", text):
        ends = [end.strip() for end in re.split(r"[-\u2013\u2014~]| to ", span)]
        if len(ends) != 2:
            raise ValueError(f"{span.strip()!r} is not a span of hours; write it like 08:00-17:00")
        spans.append(read_span("-".join(map(_clock, ends))))
    return tuple(sorted(spans))


def _clock(text: str) -> str:
    try:
        return text if text == "24:00" else f"{read_time(text):%H:%M}"
    except ValueError as error:
        raise ValueError(f"{text!r} {error}") from None


def write_spans(spans: tuple[Span, ...]) -> str:
    def clock(moment: timedelta) -> str:
        hours, minutes = divmod(moment // timedelta(minutes=1), 60)
        return f"{hours - 24 if moment > timedelta(days=1) else hours:02}:{minutes:02}"

    return ", ".join(f"{clock(start)}-{clock(end)}" for start, end in spans)


def write_week(week: Week) -> dict[str, str]:
    """As `read_week` takes it, with like days in one range."""
    written = {}
    for spans, group in groupby(zip(DAYS, week, strict=True), lambda day: day[1]):
        days = [day for day, _ in group]
        if spans:
            written[f"{days[0]}-{days[-1]}" if days[1:] else days[0]] = write_spans(spans)
    return written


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
