"""Changing the turn settings: try a draft on stored calls, apply it, or go back to an earlier version."""

import asyncio
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, HTTPException, Query, Response
from pydantic import BaseModel, Field

from appliance.admin import tuning_form
from appliance.admin.access import allow
from appliance.admin.replaying import WhatIf, group_name
from appliance.admin.searching import Selected, Selection
from appliance.admin.translation import _
from appliance.admin.web import Panel, Visit
from appliance.errors import Problem
from appliance.records.calls import Search, call_summary, load_call, search_calls
from appliance.records.tunings import (
    LONGEST_NOTE,
    StaleTuning,
    current_tuning,
    save_tuning,
    tuning_at,
    tuning_history,
)
from appliance.review.flags import Flag
from appliance.review.whatif import total
from appliance.site.tuning import Tuning, listening_steps

MOST_CALLS, MOST_SECONDS = 100, 5 * 3600  # in one what-if
HISTORY = 20
Version = Annotated[int, Field(ge=0, le=2**31)]
router = APIRouter(prefix="/tuning", dependencies=[allow("admin")])


class Draft(BaseModel):
    """The form, but for the settings themselves."""

    version: Version | None = None  # that it is based on; None for a fresh form
    step: str = ""
    on: Literal["latest", "problems", "found", "call", "lab"] = "latest"
    call: str = Field("", max_length=200)
    history: int = Field(HISTORY, ge=1, le=1000)


class Posted(Draft):
    version: Version
    note: str = Field("", max_length=LONGEST_NOTE)


class Restoring(BaseModel):
    version: Version
    to: Version


@router.get("")
async def tuning(panel: Panel, selection: Selected, form: Annotated[Draft, Query()]) -> Response:
    """With a version, the address holds a draft, and the page shows what it would do."""
    if form.version is None:
        version, current = await panel.store.run(current_tuning)
        typed = tuning_form.typed_from(current, form.step)
        return await _page(panel, selection, form.model_copy(update={"version": version}), typed)
    typed, before = tuning_form.typed_in(panel.request.query_params), await _version(panel, form.version)
    try:
        draft = tuning_form.drafted(before, form.step, typed)
    except Problem as fault:
        return await _page(panel, selection, form, typed, 400, problem=str(fault))
    unjudged = {path[-1] for path, *_values in draft.differences(before)} & set(tuning_form.NEED_AUDIO)
    return await _page(
        panel,
        selection,
        form,
        typed,
        tried=await _what_if(panel, selection, form, before, draft),
        changes=tuning_form.changes(before, draft),
        unjudged=[tuning_form.setting(name).title for name in sorted(unjudged)],
    )


@router.post("/try")
async def try_draft(panel: Panel, selection: Selected, form: Annotated[Posted, Form()]) -> Response:
    fields = form.model_dump(exclude={"note"}, exclude_defaults=True) | tuning_form.typed_in(panel.form)
    return panel.redirect(f"/tuning?{urlencode(fields)}&{selection.query()}".rstrip("&"))


@router.post("")
async def apply(panel: Panel, selection: Selected, form: Annotated[Posted, Form()]) -> Response:
    typed, before = tuning_form.typed_in(panel.form), await _version(panel, form.version)
    _check_step(panel, form.step, before)
    try:
        draft = tuning_form.drafted(before, form.step, typed)
        if not draft.differences(before):
            raise Problem(_("Nothing was saved, because no setting has changed."))
        version = await save(panel, draft, form.version, form.note)
    except StaleTuning:
        latest, current = await panel.store.run(current_tuning)
        own = {path[-1]: new for path, _old, new in draft.differences(before)}
        merged = tuning_form.typed_from(current, form.step) | own
        typed = {name: tuning_form.as_text(value) for name, value in merged.items() if value is not None}
        problem = _(
            "Nothing was saved, because someone else changed the tuning first. Their changes are below, "
            "and the form now has yours on top of them. Check it, and apply it again."
        )
        problem = "\n".join([problem, *tuning_form.changes(before, current)])
        return await _page(
            panel, selection, form.model_copy(update={"version": latest}), typed, 409, problem=problem
        )
    except Problem as fault:
        return await _page(panel, selection, form, typed, 400, problem=str(fault))
    return panel.redirect(
        f"/tuning?{urlencode({'step': form.step})}" if form.step else "/tuning", _in_use(version)
    )


@router.post("/restore")
async def restore(panel: Panel, form: Annotated[Restoring, Form()]) -> Response:
    """Going back is a new version, so it can be undone too."""
    note = _("Back to version {version}").format(version=form.to)
    try:
        version = await save(panel, await _version(panel, form.to), form.version, note)
    except StaleTuning as fault:
        raise HTTPException(409, str(fault)) from None
    return panel.redirect("/tuning", _in_use(version))


async def save(panel: Visit, tuning: Tuning, based_on: int, note: str) -> int:
    version = await panel.store.run(save_tuning, tuning, based_on, panel.user.name, note.strip())
    await panel.audit("tuning.change", f"version {version}")
    return version


def _in_use(version: int) -> str:
    return _("Version {version} is in use for new calls. Calls under way are not affected.").format(
        version=version
    )


async def _version(panel: Visit, version: int) -> Tuning:
    if (tuning := await panel.store.run(tuning_at, version)) is None:
        raise HTTPException(404, _("There is no such version; open Tuning to see those that there are."))
    return tuning


def _check_step(panel: Visit, step: str, tuning: Tuning) -> None:
    """One that has left the site can still be opened, to clear it."""
    if step and step not in listening_steps(panel.site) and not tuning_form.typed_from(tuning, step):
        raise HTTPException(404, _("There is no such step; open Tuning and choose one from the list."))


async def _page(
    panel: Visit,
    selection: Selection,
    form: Draft,
    typed: Mapping[str, str],
    status: int = 200,
    **context: Any,
) -> Response:
    tuning, steps = await _version(panel, form.version or 0), listening_steps(panel.site)
    _check_step(panel, form.step, tuning)
    own = steps[form.step].turn if form.step in steps else None
    versions = await panel.store.run(tuning_history, form.history + 1)
    tunings = pairwise([*(version.tuning for version in versions), Tuning()])
    history = [
        (version, tuning_form.changes(older, newer))
        for version, (newer, older) in zip(versions[: form.history], tunings, strict=False)
    ]
    return panel.page(
        "tuning.html",
        status,
        form=form,
        typed=typed,
        selection=selection,
        groups=tuning_form.groups(),
        inherited=tuning_form.inherited(tuning, panel.settings.turns, form.step, own),
        steps=list(steps),
        tuned_steps=[step for step in tuning.steps if tuning_form.typed_from(tuning, step)],
        history=history,
        **context,
    )


async def _what_if(
    panel: Visit, selection: Selection, form: Draft, before: Tuning, draft: Tuning
) -> dict[str, Any]:
    """The work is done on a thread, and one call is in memory at a time."""
    what_if = await asyncio.to_thread(WhatIf, panel.site, panel.settings.turns, draft)
    rows: list[dict[str, Any]] = []
    calls = [] if form.on == "lab" else await _calls(panel, selection, form)
    if form.on == "lab":
        groups = await asyncio.to_thread(what_if.of_lab, before)
        rows = [
            {"group": group_name(group), "before": old, "after": new} for group, (old, new) in groups.items()
        ]
    else:
        await panel.audit("calls.replay", form.call if form.on == "call" else f"{len(calls)} calls")
    seconds = 0.0
    for call in calls:
        record = await panel.store.run(load_call, call["id"]) if seconds < MOST_SECONDS else None
        if record and (pair := await asyncio.to_thread(what_if.of_call, record)):
            seconds += call["seconds"]
            rows.append(call | {"before": pair[0], "after": pair[1]})
    totals = {side: total(row[side] for row in rows) for side in ("before", "after")}
    return {"rows": rows, "left_out": max(0, len(calls) - len(rows)), **totals}


async def _calls(panel: Visit, selection: Selection, form: Draft) -> list[dict[str, Any]]:
    if form.on == "call":
        call = await panel.store.run(call_summary, form.call)
        return [call] if call else []
    search = {"found": selection.search, "problems": Search(flags=~Flag(0))}.get(form.on, Search())
    return await panel.store.run(search_calls, search, MOST_CALLS)
