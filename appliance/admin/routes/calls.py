"""Finding calls, and one call's timeline and recording."""

import asyncio
import re
import wave
from dataclasses import replace
from io import BytesIO
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Response

from appliance.admin import call_wording
from appliance.admin.access import allow
from appliance.admin.searching import Filters, Selected, Selection, Terms, ticket_for
from appliance.admin.translation import _
from appliance.admin.web import Panel, Visit
from appliance.records.calls import call_summary, first_words, load_call, search_calls
from appliance.records.recordings import is_recorded, recording
from appliance.review import chart, figures
from appliance.review.flags import findings
from appliance.review.story import Story
from appliance.review.timeline import Entry, timeline
from models.audio import TELEPHONE_RATE

PAGE = 50
router = APIRouter(dependencies=[allow("operator", "auditor")])


class SearchForm(Filters, Terms):
    pass


@router.get("/calls")
async def calls(panel: Panel, selection: Selected) -> Response:
    found = await audited_search(panel, selection, PAGE + 1)
    shown = found[:PAGE]
    return panel.page(
        "calls.html",
        calls=shown,
        first_words=await panel.store.run(first_words, [call["id"] for call in shown]),
        older=selection.query(before=shown[-1]["id"]) if found[PAGE:] else "",
        selection=selection,
        wording=call_wording,
    )


@router.post("/calls")
async def search(panel: Panel, form: Annotated[SearchForm, Form()]) -> Response:
    terms = Terms(number=form.number, words=form.words)
    filters = Filters(**form.model_dump(include=set(Filters.model_fields)))
    query = Selection(panel, filters, terms, ticket_for(panel, terms)).query()
    return panel.redirect(f"/calls?{query}".rstrip("?"))


@router.get("/calls/{call}")
async def one_call(panel: Panel, call: str) -> Response:
    summary = await audited_call(panel, call)
    context: dict[str, Any] = {"call": summary, "wording": call_wording}
    if not (record := await panel.store.run(load_call, call)):
        return panel.page("call.html", **context)
    context["recorded"] = await panel.store.run(is_recorded, call)

    def draw() -> Response:
        story = Story(record.events, record.frames)
        entries, found = [_named(panel, entry) for entry in timeline(story)], findings(story)
        return panel.page(
            "call.html",
            **context,
            entries=entries,
            findings=found,
            rows=chart.chart(story, entries, found, call_wording.describe),
            chart=chart,
            gap=figures.spread(figures.gaps(story)),
            stop=figures.spread(figures.stops(story)),
            replayable=bool(record.frames),
        )

    return await asyncio.to_thread(draw)


@router.get("/calls/{call}/recording.wav")
async def listen(panel: Panel, call: str) -> Response:
    """A browser can seek only in what it can fetch by range."""
    if (pcm := await panel.store.run(recording, call)) is None:
        raise HTTPException(404, _("This call has no recording."))
    await panel.audit("call.listen", call)
    content = BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((2, 2, TELEPHONE_RATE, 0, "NONE", ""))
        file.writeframes(pcm)
    data, headers = content.getvalue(), {"Accept-Ranges": "bytes"}
    if asked := re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", panel.request.headers.get("range", "")):
        first, last = int(asked[1]), min(int(asked[2] or len(data)), len(data) - 1)
        if first > last:
            return Response(status_code=416, headers={"Content-Range": f"bytes */{len(data)}"})
        headers["Content-Range"] = f"bytes {first}-{last}/{len(data)}"
        return Response(data[first : last + 1], 206, headers, "audio/wav")
    return Response(data, 200, headers, "audio/wav")


async def audited_search(panel: Visit, selection: Selection, limit: int) -> list[dict[str, Any]]:
    """The log says which kinds of term were used, and never the terms."""
    found = await panel.store.run(search_calls, selection.search, limit)
    used = [name for name, value in vars(selection.search).items() if value]
    await panel.audit("calls.list", f"{len(found)} by {', '.join(used) or 'time'}")
    return found


async def audited_call(panel: Visit, call: str) -> dict[str, Any]:
    if not (summary := await panel.store.run(call_summary, call)):
        raise HTTPException(404, _("There is no such call; it may have been erased."))
    await panel.audit("call.read", call)
    return summary


def _named(panel: Visit, entry: Entry) -> Entry:
    """A record has the id of whoever was rung."""
    site = panel.shared.site
    known = site.directory.get(entry.text) if site and entry.kind == "target" else None
    return replace(entry, text=known.name) if known else entry
