"""The audit log. Reading it is written in it."""

import asyncio
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Response

from appliance.admin.access import allow
from appliance.admin.translation import _
from appliance.admin.web import Panel, Visit
from appliance.errors import Problem
from appliance.records.audit import SHOWN, Search, Verdict, distinct
from appliance.records.moments import stored
from appliance.records.spreadsheet import safe_csv

PAGE = 50
MOST_EXPORTED = 200_000
router = APIRouter(dependencies=[allow("auditor")])


async def _search(
    panel: Panel,
    who: str = "",
    action: str = "",
    subject: str = "",
    since: str = "",
    until: str = "",
    before: Annotated[int, Query(ge=0, le=10**18)] = 0,
) -> Search:
    def midnight(day: str, later: int) -> str:
        try:
            moment = datetime.combine(date.fromisoformat(day), time()) + timedelta(later)
            return stored(moment, panel.zone)
        except (ValueError, OverflowError):
            raise Problem(_("That is not a date; write it like 2027-01-07.")) from None

    days = since and midnight(since, 0), until and midnight(until, 1)
    return Search(who, action, subject.strip(), *days, before)


Asked = Annotated[Search, Depends(_search)]


@router.get("/audit")
async def show(panel: Panel, search: Asked) -> Response:
    await panel.audit("audit.read")
    return await _page(panel, search)


@router.get("/audit/verify")
async def verify(panel: Panel, seal: str = "") -> Response:
    return await _page(panel, Search(), await _verify(panel, seal))


@router.get("/audit/export")
async def export(panel: Panel, search: Asked) -> Response:
    await panel.audit("audit.export")
    entries = await panel.shared.run_apart(
        panel.shared.audit_log.search, replace(search, before=0), MOST_EXPORTED
    )
    if len(entries) == MOST_EXPORTED:
        raise Problem(_("That is too many entries for one file; choose fewer days."))
    return panel.download("audit.csv", await asyncio.to_thread(safe_csv, SHOWN, entries), "text/csv")


@router.get("/api/audit")
async def entries(panel: Panel, search: Asked) -> list[dict[str, Any]]:
    await panel.audit("audit.read")
    return await panel.store.run(panel.shared.audit_log.search, search, 1000)


@router.get("/api/audit/verify")
async def verdict(panel: Panel, seal: str = "") -> Verdict:
    return await _verify(panel, seal)


async def _verify(panel: Visit, seal: str) -> Verdict:
    verdict = await panel.shared.run_apart(panel.shared.audit_log.verify, seal.strip())
    await panel.audit("audit.verify", "faulty" if verdict.faults else "whole")
    return verdict


async def _page(panel: Visit, search: Search, verdict: Verdict | None = None) -> Response:
    found = await panel.store.run(panel.shared.audit_log.search, search, PAGE + 1)
    asked = {name: value for name, value in panel.request.query_params.items() if name != "before"}
    return panel.page(
        "audit.html",
        entries=found[:PAGE],
        asked=asked,
        query=urlencode(asked),
        older=found[PAGE:] and f"/audit?{urlencode(asked | {'before': found[PAGE - 1]['id']})}",
        people=await panel.store.run(distinct, "who"),
        actions=await panel.store.run(distinct, "action"),
        verdict=verdict,
    )
