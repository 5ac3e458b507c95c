"""The directory and the answers: search, and change a row at a time."""

import asyncio
from collections.abc import Mapping
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from appliance.admin.access import allow
from appliance.admin.translation import _
from appliance.admin.web import Panel, Visit
from appliance.errors import Problem
from appliance.site.sheets import SHEETS, find_row, read_sheet, row_key, save_row

PAGE, LONGEST_CELL = 50, 2000

router = APIRouter(dependencies=[allow("admin")])


def _routes(what: str) -> None:
    columns = [*SHEETS[what].required, *SHEETS[what].optional]

    @router.get(f"/site/{what}")
    async def rows(panel: Panel, q: str = "", page: Annotated[int, Query(ge=1)] = 1) -> Response:
        table = await asyncio.to_thread(read_sheet, panel.settings, what)
        words = q.casefold().split()
        found = [row for row in table.rows if all(word in " ".join(row.whole).casefold() for word in words)]
        pages = max(1, -(-len(found) // PAGE))
        page = min(page, pages)
        shown = [(row, row_key(row)) for row in found[(page - 1) * PAGE : page * PAGE]]
        return panel.page(
            f"{what}.html", what=what, rows=shown, count=len(found), q=q, page=page, pages=pages
        )

    @router.get(f"/site/{what}/row")
    async def row(panel: Panel, key: str = "") -> Response:
        cells = find_row(await asyncio.to_thread(read_sheet, panel.settings, what), key).cells if key else {}
        return _form(panel, what, key, cells)

    @router.post(f"/site/{what}/row")
    async def save(
        panel: Panel, key: Annotated[str, Form()] = "", remove: Annotated[bool, Form()] = False
    ) -> Response:
        cells = {name: str(panel.form.get(name, "")) for name in columns}
        name = cells[columns[0]].strip()
        try:
            if any(len(cell) > LONGEST_CELL for cell in cells.values()):
                raise Problem(_("A field is over {most:,} characters; shorten it.").format(most=LONGEST_CELL))
            await asyncio.to_thread(save_row, panel.settings, what, key, None if remove else cells)
        except Problem as problem:
            return _form(panel, what, key, cells, str(problem))
        await panel.audit(f"{what}.{'remove' if remove else 'change' if key else 'add'}", name)
        notice = _("Removed: {name}.") if remove else _("Saved: {name}. New calls use it.")
        return panel.redirect(f"/site/{what}", notice.format(name=name))


def _form(panel: Visit, what: str, key: str, cells: Mapping[str, str], problem: str = "") -> Response:
    return panel.page(
        f"{what}_row.html",
        400 if problem else 200,
        site=panel.site,
        what=what,
        key=key,
        cells=cells,
        problem=problem,
    )


for _what in SHEETS:
    _routes(_what)
