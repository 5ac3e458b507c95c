"""Opening hours and holidays."""

import asyncio
from collections.abc import Callable
from datetime import date, datetime
from typing import Annotated, Any

import holidays
from fastapi import APIRouter, Form, Response

from appliance.admin.access import allow
from appliance.admin.translation import _, language, relayed, written_day
from appliance.admin.web import Field, Panel, Visit
from appliance.errors import Problem
from appliance.site import timetable
from appliance.site.editing import Overtaken, fingerprint
from appliance.site.hours import ALWAYS, DAYS, read_typed_spans, write_spans
from appliance.site.model import Profile

router = APIRouter(dependencies=[allow("admin")])


@router.get("/site/hours")
async def hours(panel: Panel) -> Response:
    return await _page(panel)


@router.post("/site/hours")
async def save_week(
    panel: Panel, name: Field, seen: Field = "", remove: Annotated[bool, Form()] = False
) -> Response:
    """A new set of hours comes with no `seen`."""
    name = " ".join(name.split())

    def change(profile: Profile) -> dict[str, Any]:
        if not seen and name.casefold() in map(str.casefold, profile.hours):
            raise Problem(_("There are hours named {name} already; choose another name.").format(name=name))
        if seen and seen != fingerprint(profile.hours.get(name)):
            raise Overtaken
        if remove:
            if name in (profile.office_hours, *(entry.hours for entry in panel.site.directory.values())):
                raise Problem(
                    _("{name} is in use; give other hours to what uses it first.").format(name=name)
                )
            return {"hours": {other: week for other, week in profile.hours.items() if other != name}}
        try:
            week = tuple(read_typed_spans(str(panel.form.get(day, ""))) for day in DAYS)
            return {"hours": profile.hours | {name: timetable.checked_week(name, week)}}
        except ValueError as error:
            raise Problem(f"{relayed(error)}.") from None

    return await _save(panel, change, "hours.remove" if remove else "hours.change", name)


@router.post("/site/hours/office")
async def save_office(panel: Panel, office: Field, seen: Field) -> Response:
    def change(profile: Profile) -> dict[str, Any]:
        if seen != profile.office_hours:
            raise Overtaken
        return {"office_hours": office}

    return await _save(panel, change, "hours.office", office)


@router.post("/site/hours/public")
async def save_public(panel: Panel, seen: Field, region: Field = "") -> Response:
    def change(profile: Profile) -> dict[str, Any]:
        old = profile.holidays
        if seen != _public_seen(profile):
            raise Overtaken
        new = old.model_copy(update={"public": True, "region": region or None})
        # Only what was shown and left unticked is open, so a new region's holidays start closed.
        unticked = set(panel.form.getlist("shown")) - set(panel.form.getlist("closed"))
        known = timetable.public_holidays(profile.country, new.region, _today(panel))
        kept = [name for name in old.open_on if name not in panel.form.getlist("closed") and name in known]
        open_on = tuple(dict.fromkeys([*kept, *(name for name in known if name in unticked)]))
        return {"holidays": new.model_copy(update={"open_on": open_on, "public": "public" in panel.form})}

    return await _save(panel, change, "holidays.public", region)


@router.post("/site/hours/extra")
async def save_extra(
    panel: Panel, day: Annotated[date, Form()], remove: Annotated[bool, Form()] = False
) -> Response:
    def change(profile: Profile) -> dict[str, Any]:
        if not remove and day < _today(panel):
            raise Problem(_("{day} is in the past; check the year.").format(day=written_day(day)))
        days = set(profile.holidays.extra) - {day} | (set() if remove else {day})
        return {"holidays": profile.holidays.model_copy(update={"extra": tuple(sorted(days))})}

    return await _save(panel, change, "holidays.remove" if remove else "holidays.add", str(day))


async def _save(
    panel: Visit, change: Callable[[Profile], dict[str, Any]], action: str, subject: str
) -> Response:
    try:
        await asyncio.to_thread(timetable.save_profile, panel.settings, change)
    except Problem as problem:
        # After a clash the page shows the other admin's hours. After a slip it keeps what was typed.
        return await _page(panel, str(problem), {} if isinstance(problem, Overtaken) else dict(panel.form))
    await panel.audit(action, subject)
    return panel.redirect("/site/hours", _("Saved. New calls use it."))


def _today(panel: Visit) -> date:
    return datetime.now(panel.zone).date()


def _public_seen(profile: Profile) -> str:
    return fingerprint(profile.holidays.model_dump(exclude={"extra"}))


def _holiday_names(profile: Profile, public: dict[str, date]) -> dict[str, str]:
    """In the panel's language, where the library has it. Two that share a day are left out."""
    if not public:
        return {}
    code, region = language.get(), profile.holidays.region
    calendar = holidays.country_holidays(profile.country, region, observed=False, language=code)
    if code not in calendar.supported_languages:
        return {}
    return {name: calendar[day] for name, day in public.items() if len(calendar.get_list(day)) == 1}


async def _page(panel: Visit, problem: str = "", typed: dict[str, Any] | None = None) -> Response:
    site = panel.site
    profile, now = site.profile, datetime.now(site.zone).replace(tzinfo=None)
    public = await asyncio.to_thread(
        timetable.public_holidays, profile.country, profile.holidays.region, now.date()
    )
    used = [site.hours_of(entry) for entry in site.directory.values()]
    weeks = [
        {
            "name": name,
            "days": dict(zip(DAYS, map(write_spans, week), strict=True)),
            "seen": fingerprint(week),
            "entries": used.count(name),
            "open": site.calendar.is_open(name, now),
        }
        for name, week in profile.hours.items()
    ]
    return panel.page(
        "hours.html",
        400 if problem else 200,
        problem=problem,
        typed=typed or {},
        weeks=weeks,
        days=DAYS,
        always=ALWAYS,
        today=now.date(),
        public=public,
        called=await asyncio.to_thread(_holiday_names, profile, public),
        public_seen=_public_seen(profile),
        regions=timetable.regions(profile.country),
    )
