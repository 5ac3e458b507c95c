"""What is kept, and one patient's export or erasure. Forms are posted, so no name is in an address."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response

from appliance.admin.access import allow
from appliance.admin.translation import _
from appliance.admin.web import Field, Panel, Result, Visit
from appliance.errors import Problem
from appliance.records import erasure
from appliance.records.audit import latest
from appliance.records.backup import BACKED_UP
from appliance.records.dossier import Person
from appliance.records.retention import PURGED

router = APIRouter(dependencies=[allow("admin")])


async def _person(patient: Field = "", phone: Field = "", name: Field = "") -> Person:
    return Person(patient.strip(), phone.strip(), name.strip())


Asked = Annotated[Person, Depends(_person)]


@router.get("/privacy")
async def show(panel: Panel) -> Response:
    return await _page(panel, Person())


@router.post("/privacy")
async def find(panel: Panel, person: Asked) -> Response:
    try:
        return await _page(panel, person, dossier=await _run(panel, erasure.look_up, person))
    except Problem as problem:
        return await _page(panel, person, 400, message=problem)


@router.post("/privacy/export")
async def export(panel: Panel, person: Asked) -> Response:
    return panel.download("patient-records.zip", await _run(panel, erasure.export, person), "application/zip")


@router.post("/privacy/erase")
async def erase(panel: Panel, person: Asked, sure: Field = "") -> Response:
    if not sure:
        raise Problem(_("Nothing was erased; tick the box to say that you are sure."))
    erased = await _run(panel, erasure.erase, person)
    notice = _("Records erased: {count}. Earlier backups still hold them.")
    return panel.redirect("/privacy", notice.format(count=sum(erased.counts.values())))


async def _run(panel: Visit, job: Callable[..., Result], person: Person) -> Result:
    shared = panel.shared
    return await shared.run_apart(job, shared.audit_log, panel.actor, person, panel.site.profile.country)


async def _page(panel: Visit, person: Person, status_code: int = 200, **context: Any) -> Response:
    return panel.page(
        "privacy.html",
        status_code,
        person=person,
        keep=panel.settings.records,
        purged=await panel.store.run(latest, PURGED),
        backed_up=await panel.store.run(latest, BACKED_UP),
        **context,
    )
