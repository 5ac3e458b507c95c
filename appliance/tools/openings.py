"""Chooses the few free slots to offer."""

from collections.abc import Callable, Mapping
from contextlib import aclosing
from dataclasses import replace
from datetime import datetime, time, timedelta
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


async def find_openings(
    scheduler: Scheduler, site: Site, facts: Mapping[str, Any], now: datetime
) -> ToolResult:
    """All on one day, so that they are quick to say and "the nine o'clock" is enough."""
    when: When = facts["when"]
    earliest = _midnight(now) + DAY if facts["closure"] else now
    booked = await scheduler.appointments(facts["patient"].id, now) if "patient" in facts else []
    moving: Visit | None = facts.get("appointment")
    busy = [visit for visit in booked if visit != moving]
    asked: str = facts.get("visit_type", "")
    kind = (asked or (moving.type if moving else "")).casefold()
    listing: int = facts.get("openings_wanted", 0)  # the LLM weighs many, where a caller can take in three
    declined = {visit.start for visit in facts.get("declined", ())}

    def real(moment: datetime) -> float:
        """Wall times run backwards for an hour when the clocks do."""
        return moment.replace(tzinfo=site.zone).timestamp()

    def suits(slot: Visit) -> bool:
        clash = any(
            real(visit.start) < real(slot.end) and real(slot.start) < real(visit.end) for visit in busy
        )
        is_open = slot.start.date() not in site.calendar.holidays
        # Staff often give an appointment a type that no slot has, and it must still be movable.
        fits = kind in ("", slot.type.casefold()) or not (asked or slot.type)
        on_staff = not slot.clinician or slot.clinician in site.directory
        return is_open and on_staff and not clash and fits and site.may_book(slot, now)

    async def first_day(start: datetime, end: datetime, wanted: Callable[[Visit], bool]) -> list[Visit]:
        day: list[Visit] = []
        async with aclosing(scheduler.free_slots(facts["department"].id, max(start, earliest), end)) as slots:
            async for slot in slots:
                if day and slot.start.date() != day[0].start.date():
                    break
                new = listing or all(slot.start != other.start for other in day)
                if new and wanted(slot) and suits(slot):
                    day.append(slot)
        return day

    def fresh(within: When | None = None) -> Callable[[Visit], bool]:
        return lambda slot: slot.start not in declined and (within is None or covers(within, slot.start))

    def few(day: list[Visit]) -> list[Visit]:
        return day[:listing] or _spread(day)

    one_time = when.end - when.start <= HOUR
    if day := await first_day(
        when.start, when.end, (lambda slot: slot.start == when.start) if one_time else fresh(when)
    ):
        return _offer("found", few(day))

    # Nothing as asked. For a time, the closest that day; else those hours on a later day; else anything.
    midnight = _midnight(when.start)
    if one_time and (day := await first_day(midnight, midnight + DAY, fresh())):
        closest = sorted(day, key=lambda slot: abs(slot.start - when.start))[: listing or OFFERS]
        return _offer("others", sorted(closest, key=lambda slot: slot.start))
    later = replace(when, end=when.start + 14 * DAY)
    day = (
        await first_day(later.start, later.end, fresh(later))
        or await first_day(midnight, midnight + HORIZON, fresh())
        or await first_day(now, now + HORIZON, lambda _: True)
    )
    return _offer("others", few(day)) if day else ToolResult("none")


def _offer(outcome: str, slots: list[Visit]) -> ToolResult:
    return ToolResult(outcome, {"openings": tuple(slots)})


def _spread(slots: list[Visit]) -> list[Visit]:
    """The earliest, and others an hour or more apart where there are enough."""
    chosen = slots[:1]
    for slot in slots:
        if slot.start - chosen[-1].start >= HOUR:
            chosen.append(slot)
    return (chosen if len(chosen) >= OFFERS else slots)[:OFFERS]


def _midnight(moment: datetime) -> datetime:
    return datetime.combine(moment.date(), time())
