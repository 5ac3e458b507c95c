"""Chooses the few free slots to offer."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import groupby
from typing import Any

from appliance.dialogue.facts import Visit
from appliance.dialogue.meaning import When
from appliance.dialogue.moves import ToolResult
from appliance.dialogue.values import covers
from appliance.site.model import Site
from appliance.tools.scheduling import Scheduler

OFFERS = 3
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
HORIZON = 366 * DAY


def find_openings(scheduler: Scheduler, site: Site, facts: Mapping[str, Any], now: datetime) -> ToolResult:
    """All on one day, so that they are quick to say and "the nine o'clock" is enough."""
    when: When = facts["when"]
    earliest = now + timedelta(minutes=site.profile.lead_minutes)
    if facts["closure"]:
        earliest = max(earliest, _midnight(now) + DAY)
    booked = scheduler.appointments(facts["patient"].id, now) if "patient" in facts else []
    busy = [visit for visit in booked if visit != facts.get("appointment")]
    declined = {visit.start for visit in facts.get("declined", ())}

    def free(start: datetime, end: datetime) -> Iterator[Visit]:
        for slot in scheduler.free_slots(facts["department"].id, max(start, earliest), end):
            clash = any(visit.start < slot.end and slot.start < visit.end for visit in busy)
            if not clash and slot.start.date() not in site.calendar.holidays:
                yield slot

    def fresh(start: datetime, end: datetime) -> Iterator[Visit]:
        return (slot for slot in free(start, end) if slot.start not in declined)

    if one_time := when.end - when.start <= HOUR:
        for slot in free(when.start, when.end):
            if slot.start == when.start:
                return ToolResult("found", (slot,))
    elif day := _first_day(slot for slot in fresh(when.start, when.end) if covers(when, slot.start)):
        return ToolResult("found", _spread(day))

    # Nothing as asked. For a time, the closest that day; else those hours on a later day; else anything.
    midnight = _midnight(when.start)
    if one_time and (day := _first_day(fresh(midnight, midnight + DAY))):
        closest = sorted(day, key=lambda slot: abs(slot.start - when.start))[:OFFERS]
        return ToolResult("others", tuple(sorted(closest, key=lambda slot: slot.start)))
    later = replace(when, end=when.start + 14 * DAY)
    day = (
        _first_day(slot for slot in fresh(later.start, later.end) if covers(later, slot.start))
        or _first_day(fresh(midnight, midnight + HORIZON))
        or _first_day(free(now, now + HORIZON))
    )
    return ToolResult("others", _spread(day)) if day else ToolResult("none")


def _first_day(slots: Iterable[Visit]) -> list[Visit]:
    """The first day's slots, one for each time."""
    for _, day in groupby(slots, key=lambda slot: slot.start.date()):
        return [next(same) for _, same in groupby(day, key=lambda slot: slot.start)]
    return []


def _spread(slots: list[Visit]) -> tuple[Visit, ...]:
    """The earliest, and others an hour or more apart where there are enough."""
    chosen = slots[:1]
    for slot in slots:
        if slot.start - chosen[-1].start >= HOUR:
            chosen.append(slot)
    return tuple((chosen if len(chosen) >= OFFERS else slots)[:OFFERS])


def _midnight(moment: datetime) -> datetime:
    return datetime.combine(moment.date(), time())
