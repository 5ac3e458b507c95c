"""Imports with a preview, and exports. A file waits in memory between the preview and the yes."""

import asyncio
import secrets
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from appliance.admin.access import allow
from appliance.admin.translation import _
from appliance.admin.web import Panel, Shared, Visit
from appliance.errors import Problem
from appliance.site import importing, tables
from appliance.site.spellings import ORDER_OPTIONS

SHOWN_ROWS = 20
WAITS = 15 * 60  # seconds
Exported = Literal["directory", "answers", "hours", "holidays"]
What = Literal[Exported, "patients", "schedules"]

router = APIRouter(dependencies=[allow("admin")])


@dataclass(frozen=True, repr=False)
class Waiting:
    token: str
    what: str
    pending: importing.Pending
    expiry: asyncio.TimerHandle


@cache
def _waiting(_shared: Shared) -> dict[str, Waiting]:
    """One for each user."""
    return {}


@router.get("/site/export/{what}.csv")
async def export(panel: Panel, what: Exported) -> Response:
    content = await asyncio.to_thread(importing.export, panel.settings, what)
    await panel.audit(f"{what}.export")
    return panel.download(f"{what}.csv", content, "text/csv")


@router.get("/site/import")
async def choose(panel: Panel, what: What = "directory") -> Response:
    return _form(panel, what)


@router.post("/site/import", dependencies=[allow("admin", most_bytes=tables.MOST_BYTES)])
async def preview(
    panel: Panel, what: Annotated[What, Form()], order: Annotated[Literal["", "day", "month"], Form()] = ""
) -> Response:
    _forget(panel)
    try:
        upload = await panel.upload()
        file, day_first = tables.InMemory.holding(upload.data, upload.name), order == "day" if order else None
        pending = await asyncio.to_thread(importing.prepare, panel.settings, what, file, day_first)
    except Problem as problem:
        return _form(panel, what, str(problem).replace(ORDER_OPTIONS, _("say below how dates are written")))
    _forget(panel)  # another may have been read meanwhile
    expiry = asyncio.get_running_loop().call_later(WAITS, _waiting(panel.shared).pop, panel.user.name, None)
    waiting = _waiting(panel.shared)[panel.user.name] = Waiting(secrets.token_hex(16), what, pending, expiry)
    await panel.audit(f"{what}.preview", f"{len(pending.rows) - 1} rows")
    return panel.page(
        "import_preview.html",
        what=what,
        name=upload.name,
        pending=pending,
        token=waiting.token,
        shown=SHOWN_ROWS,
    )


@router.post("/site/import/confirm")
async def confirm(
    panel: Panel, token: Annotated[str, Form()], cancel: Annotated[bool, Form()] = False
) -> Response:
    waiting = _waiting(panel.shared).get(panel.user.name)
    if not waiting or waiting.token != token:
        raise Problem(_("This preview has been used, replaced or left too long; choose the file again."))
    _forget(panel)
    what = waiting.what
    if cancel:
        return panel.redirect(f"/site/import?what={what}", _("Nothing was imported."))
    try:
        result = await asyncio.to_thread(waiting.pending.save)
    except Problem as problem:
        return _form(panel, what, str(problem))
    await panel.audit(f"{what}.import", f"{len(waiting.pending.rows) - 1} rows")
    pages = {"holidays": "hours", "patients": "import?what=patients", "schedules": "import?what=schedules"}
    return panel.redirect(f"/site/{pages.get(what, what)}", result)


def _forget(panel: Visit) -> None:
    if waiting := _waiting(panel.shared).pop(panel.user.name, None):
        waiting.expiry.cancel()


def _form(panel: Visit, what: str, problem: str = "") -> Response:
    return panel.page(
        "import.html",
        400 if problem else 200,
        what=what,
        problem=problem,
        columns=importing.COLUMNS[what],
        most_bytes=tables.MOST_BYTES,
    )
