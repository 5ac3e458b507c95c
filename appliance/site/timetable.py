"""The opening hours and holidays in site.yaml: changed in place, or read from a table."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import Any

import holidays

from appliance.site import editing, round_trip
from appliance.site.documents import Document
from appliance.site.faults import Faults
from appliance.site.hours import ALWAYS, DAYS, Span, Week, read_days, read_typed_spans, read_week, write_week
from appliance.site.model import Holidays, Profile
from appliance.site.settings import Settings
from appliance.site.spellings import Dates
from appliance.site.tables import Columns, Table

HOURS = Columns(
    {"name": ("set", "set of hours"), "days": ("day", "weekday")},
    {
        "hours": ("times", "opening hours"),
        "opens": ("open", "from", "start"),
        "closes": ("close", "to", "end"),
    },
)
HOLIDAYS = Columns({"date": ("day", "holiday date")}, {})
LONGEST_NAME = 40

Change = Callable[[Profile], Mapping[str, Any]]  # gives new values for hours, office_hours or holidays


def read_profile(settings: Settings) -> Profile:
    faults = Faults()
    profile = Document(settings.site_folder / editing.PROFILE, faults).read(Profile)
    faults.raise_any()
    assert profile
    return profile


def changed_profile(settings: Settings, change: Change) -> bytes:
    """site.yaml with the change. What keeps its meaning keeps its spelling."""
    profile = read_profile(settings)
    text = editing.content_of(settings, editing.PROFILE).decode("utf-8-sig")
    document = json.loads(json.dumps(round_trip.read(text)))
    for name, value in change(profile).items():
        if name == "hours":
            old = document.get(name, {})
            document[name] = {
                title: old[title] if profile.hours.get(title) == week else write_week(week)
                for title, week in value.items()
            }
        elif name == "holidays":
            document[name] = document.get(name, {}) | _holiday_lines(profile.holidays, value)
            document[name] = {field: lines for field, lines in document[name].items() if lines}
        else:
            document[name] = value
    for name in ("hours", "holidays"):
        if document.get(name) == {}:
            del document[name]
    return round_trip.rewrite(text, document).encode()


def save_profile(settings: Settings, change: Change) -> None:
    with editing.alone(settings):
        editing.replace(settings, editing.PROFILE, changed_profile(settings, change))


def _holiday_lines(old: Holidays, new: Holidays) -> dict[str, Any]:
    lines = new.model_dump(mode="json") | {"public": "true" if new.public else "false"}
    return {field: value for field, value in lines.items() if getattr(old, field) != getattr(new, field)}


def checked_week(name: str, week: Week) -> Week:
    """Raises ValueError with the cause and the cure."""
    if not re.fullmatch(rf"\w[\w '&-]{{0,{LONGEST_NAME - 1}}}", name) or name.casefold() == ALWAYS:
        raise ValueError(f"{name!r} cannot name hours; use up to {LONGEST_NAME} letters, and not {ALWAYS}")
    if not any(week):
        raise ValueError(f"{name} is never open; give it hours on at least one day")
    return read_week(write_week(week))


def read_hours(table: Table, known: Iterable[str]) -> dict[str, Week]:
    weeks: dict[str, list[tuple[Span, ...]]] = {}
    names = {name.casefold(): name for name in known}
    for row in table.rows:
        week = weeks.setdefault(names.setdefault(row["name"].casefold(), row["name"]), [()] * len(DAYS))
        written = row["hours"] or "-".join(filter(None, (row["opens"], row["closes"])))
        try:
            if not written:
                raise ValueError("this row has no hours; write them like 08:00-17:00, or write closed")
            spans = read_typed_spans(written)
            for day in _days(row["days"]):
                week[day] = tuple(sorted({*week[day], *spans}))
        except ValueError as error:
            table.fault(row, str(error))
    table.faults.raise_any()
    checked = {}
    for name, week in weeks.items():
        try:
            checked[name] = checked_week(name, tuple(week))
        except ValueError as error:
            table.fault(next(row for row in table.rows if names[row["name"].casefold()] == name), str(error))
    return checked


def _days(written: str) -> list[int]:
    short = re.sub(rf"\b({'|'.join(DAYS)})(?:s|r|rs|[a-z]*days?)?\b\.?", r"\1", written.lower())
    return [
        day for days in re.split(r"[,;]| and ", short) for day in read_days(re.sub(r"\u2013| to ", "-", days))
    ]


def read_holidays(table: Table, day_first: bool | None) -> tuple[date, ...]:
    dates, days = Dates((row["date"] for row in table.rows), day_first), set()
    for row in table.rows:
        try:
            days.add(dates.read(row["date"]))
        except ValueError as error:
            table.fault(row, f"date {row['date']!r} {error}")
    return tuple(sorted(days))


def public_holidays(country: str, region: str | None, today: date) -> dict[str, date]:
    """The next day of each, by its name. Its name also covers a day on which it is observed."""
    try:
        calendar = holidays.country_holidays(
            country, region, range(today.year, today.year + 2), observed=False
        )
    except NotImplementedError:
        return {}
    days = sorted(calendar, key=lambda day: (day < today, day))
    found = {name: day for day in reversed(days) for name in calendar.get_list(day)}
    return dict(sorted(found.items(), key=lambda item: item[1]))


def regions(country: str) -> tuple[str, ...]:
    try:
        return holidays.country_holidays(country).subdivisions
    except NotImplementedError:
        return ()
