"""The embedded scheduler's appointments, a day at a time."""

from datetime import date, datetime, time, timedelta

from fastapi import APIRouter, Response

from appliance.admin.access import allow
from appliance.admin.translation import _
from appliance.admin.web import Panel, Visit
from appliance.errors import Problem
from appliance.records.database import Database
from appliance.records.moments import stored
from appliance.site.model import Site
from appliance.site.tables import as_csv
from appliance.tools.diary import Diary

DAY = timedelta(days=1)

router = APIRouter(dependencies=[allow("operator")])


@router.get("/diary")
async def diary(panel: Panel, day: date | None = None) -> Response:
    today, chosen = _day(panel, None), _day(panel, day)
    week = [chosen + (offset - chosen.weekday()) * DAY for offset in range(7)]
    return panel.page(
        "diary.html",
        day=chosen,
        today=today,
        week=await panel.store.run(_counts, panel.site, week),
        a_week=7 * DAY,
        rows=await _read(panel, chosen, "diary.read"),
    )


@router.get("/diary.csv")
async def export(panel: Panel, day: date | None = None) -> Response:
    chosen = _day(panel, day)
    header = (
        _("Time"),
        _("Patient"),
        _("Patient id"),
        _("Department"),
        _("Clinician"),
        _("Visit"),
        _("Booked by"),
    )
    rows = await _read(panel, chosen, "diary.export")
    return panel.download(f"appointments-{chosen}.csv", as_csv([header, *rows]), "text/csv")


def _day(panel: Visit, day: date | None) -> date:
    if day and not 2000 <= day.year < 2200:
        raise Problem(_("That day is not in these times; correct the year."))
    return day or datetime.now(panel.zone).date()


async def _read(panel: Visit, day: date, action: str) -> list[tuple[str, ...]]:
    site, start = panel.site, datetime.combine(day, time())

    def named(entry: str) -> str:
        return site.directory[entry].name if entry in site.directory else entry

    await panel.audit(action, str(day))
    booked = await panel.store.run(
        lambda database: Diary(database, site.zone).booked_between(start, start + DAY)
    )
    return [
        (f"{v.start:%H:%M}-{v.end:%H:%M}", name, id, named(v.department), named(v.clinician), v.type, by)
        for v, id, name, by in booked
    ]


def _counts(database: Database, site: Site, days: list[date]) -> dict[date, int]:
    def count(start: datetime) -> int:
        query = "SELECT count(*) FROM appointments WHERE status = 'booked' AND start >= ? AND start < ?"
        return int(
            database.execute(query, (stored(start, site.zone), stored(start + DAY, site.zone))).fetchone()[0]
        )

    return {day: count(datetime.combine(day, time())) for day in days}
