"""Calls as JSON."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field

from appliance.admin.access import allow
from appliance.admin.routes.calls import audited_call, audited_search
from appliance.admin.searching import Filters, Selected, Selection, Terms
from appliance.admin.translation import _
from appliance.admin.web import Panel
from appliance.records.calls import call_events, load_call
from appliance.review import figures
from appliance.review.flags import findings
from appliance.review.story import Story
from appliance.review.timeline import timeline

MOST = 1000
router = APIRouter(prefix="/api/calls", dependencies=[allow("operator", "auditor")])


class SearchBody(Filters, Terms, extra="forbid"):
    limit: int = Field(100, ge=1, le=MOST)


@router.get("")
async def calls(
    panel: Panel, selection: Selected, limit: Annotated[int, Query(ge=1, le=MOST)] = 100
) -> list[dict[str, Any]]:
    return await audited_search(panel, selection, limit)


@router.post("/search")
async def search(panel: Panel, body: SearchBody) -> list[dict[str, Any]]:
    return await audited_search(panel, Selection(panel, body, body), body.limit)


@router.get("/{call}")
async def events(panel: Panel, call: str) -> list[dict[str, Any]]:
    await audited_call(panel, call)
    if (stream := await panel.store.run(call_events, call)) is None:
        raise _purged()
    return stream


@router.get("/{call}/review")
async def review(panel: Panel, call: str) -> dict[str, Any]:
    summary = await audited_call(panel, call)
    if not (record := await panel.store.run(load_call, call)):
        raise _purged()
    story = Story(record.events, record.frames)
    return summary | {
        "gaps": [round(gap, 2) for gap in figures.gaps(story)],
        "stops": [round(stop, 2) for stop in figures.stops(story)],
        "findings": [asdict(finding) | {"flag": finding.flag.name} for finding in findings(story)],
        "timeline": [asdict(entry) for entry in timeline(story)],
    }


def _purged() -> HTTPException:
    return HTTPException(
        410, _("This call's transcript has passed its retention period, and has been purged.")
    )
