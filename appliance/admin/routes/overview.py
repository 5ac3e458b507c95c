"""The first page: whether calls are being answered, how they went, and the two switches."""

from datetime import datetime, time, timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import HTMLResponse

from appliance.admin.access import allow
from appliance.admin.call_wording import outcome_names
from appliance.admin.templating import templates
from appliance.admin.translation import _, relayed
from appliance.admin.web import Panel, Visit
from appliance.errors import Problem
from appliance.records import switches
from appliance.records.calls import summary
from appliance.records.health import NOT_RUNNING, read_health
from appliance.records.tasks import count_open_tasks
from appliance.records.users import ROLES

LONGEST_NOTICE = 300  # characters; every caller must hear all of it

router = APIRouter()


@router.get("/", dependencies=[allow(*ROLES)])
async def overview(panel: Panel, days: Annotated[int, Query(ge=1, le=30)] = 1) -> Response:
    today = datetime.now(panel.zone).date()
    since = datetime.combine(today - timedelta(days=days - 1), time(), panel.zone)
    return panel.page(
        "overview.html",
        days=days,
        since=since.date(),
        summary=await panel.store.run(summary, since),
        outcomes=outcome_names(),
        longest_notice=LONGEST_NOTICE,
        **await _present(panel),
    )


@router.get("/live", dependencies=[allow(*ROLES)])
async def live(panel: Panel) -> Response:
    """The part of the overview that refreshes by itself."""
    # Not through `page`, which would use up a notice that is meant for the next one.
    return HTMLResponse(templates.get_template("live.html").render(await _present(panel), user=panel.user))


@router.post("/switches/closure", dependencies=[allow("operator")])
async def closure(panel: Panel, on: Annotated[bool, Form()], words: Annotated[str, Form()] = "") -> Response:
    notice = "".join(filter(str.isprintable, " ".join(words.split())))
    if on and len(notice) > LONGEST_NOTICE:
        raise Problem(_("The notice is over {most} characters; shorten it.").format(most=LONGEST_NOTICE))
    await panel.store.run(switches.set_closure, notice if on else None)
    await panel.audit("closure.on" if on else "closure.off", notice if on else "")
    return panel.redirect(
        "/", _("The next caller hears of the closure.") if on else _("The closure is over.")
    )


@router.post("/switches/staff", dependencies=[allow("operator")])
async def to_staff(panel: Panel, on: Annotated[bool, Form()]) -> Response:
    await panel.store.run(switches.switch_off, on)
    await panel.audit("calls_to_staff.on" if on else "calls_to_staff.off")
    return panel.redirect("/", _("New calls now go to staff.") if on else _("Wardphone answers calls again."))


async def _present(panel: Visit) -> dict[str, Any]:
    problem, status = await panel.store.run(read_health)
    down = _(
        "The part of Wardphone that answers them has stopped. It should start again by itself; "
        "if it does not, run `wardphone doctor` on the appliance."
    )
    return {
        "problem": down if problem == NOT_RUNNING else problem and relayed(problem),
        "running": problem != NOT_RUNNING,
        "site": panel.shared.site,
        "status": status,
        "site_fault": status.site_fault or panel.shared.site_fault,
        "has_pbx": bool(panel.settings.pbx or panel.settings.trunk),
        "tasks": await panel.store.run(count_open_tasks),
        "closure": await panel.store.run(switches.closure_notice),
        "to_staff": await panel.store.run(switches.is_switched_off),
        "now": datetime.now(panel.zone),
    }
