"""The turn settings and the hold sounds as JSON."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field, JsonValue, ValidationError

from appliance.admin.access import allow
from appliance.admin.routes.tuning import Version, save
from appliance.admin.translation import _
from appliance.admin.web import Panel, Visit
from appliance.errors import Problem
from appliance.records.tunings import LONGEST_NOTE, StaleTuning, current_tuning
from appliance.site.flows import Converse, UseTool, Waiting
from appliance.site.tuning import Tuning, check_names, listening_steps, named_steps
from appliance.sounds.library import Sounds

LAYERS = {"turns", "steps", "tools"}
router = APIRouter(prefix="/api/settings", dependencies=[allow("admin", most_bytes=200_000)])


class Change(BaseModel, extra="forbid", strict=True):
    version: Version | None = None
    note: str = Field("", max_length=LONGEST_NOTE)
    turns: dict[str, JsonValue] | None = None
    steps: dict[str, JsonValue] | None = None
    tools: dict[str, JsonValue] | None = None
    # As GET gave them, so that its answer can be edited and sent back.
    tuning: dict[str, JsonValue] | None = None
    sounds: list[str] = Field(default_factory=list)


@router.get("", dependencies=[allow("operator")])
async def read(panel: Panel) -> dict[str, Any]:
    version, tuning = await panel.store.run(current_tuning)
    return {
        "version": version,
        **_in_force(panel, tuning),
        "tuning": tuning.as_data(),
        "sounds": _sounds(panel),
    }


@router.api_route("", methods=["PUT", "PATCH"])
async def change(panel: Panel, request: Request) -> dict[str, Any]:
    body, whole = _read_change(await request.body()), request.method == "PUT"
    if whole and body.version is None:
        raise HTTPException(
            428, _("PUT replaces everything, so send the version that you read; or use PATCH.")
        )
    version, current = await panel.store.run(current_tuning)
    based_on = version if body.version is None else body.version
    layers = body.model_dump(include=LAYERS, exclude_unset=True)
    tuning = Tuning() if whole else current
    if body.tuning is not None:
        tuning, layers = tuning.patched(body.tuning), _edited(layers, _in_force(panel, current))
    tuning = tuning.patched(layers)
    check_names(tuning, current, panel.site, _sounds(panel))
    if tuning.differences(current) or based_on != version:
        try:
            await save(panel, tuning, based_on, body.note)
        except StaleTuning as fault:
            raise HTTPException(409, str(fault)) from None
    return await read(panel)


def _read_change(body: bytes) -> Change:
    try:
        return Change.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"][:3])) or _("The body")
        raise Problem(
            _("{place}: {cause}; docs/tuning.md shows what to send.").format(place=place, cause=fault["msg"])
        ) from None


def _sounds(panel: Visit) -> list[str]:
    return Sounds(panel.settings.site_folder).names()


def _in_force(panel: Visit, tuning: Tuning) -> dict[str, Any]:
    site, base = panel.site, panel.settings.turns

    def sound(tool: str, step: str = "", of_step: str | None = None) -> dict[str, Any]:
        of_tool = site.tool_files.get(tool, Waiting()).tool_call_sound
        return {"tool_call_sound": tuning.sound(step, of_step, tool, of_tool)}

    steps = {
        name: {"turns": tuning.policy(base, name, step.turn).model_dump()}
        for name, step in listening_steps(site).items()
    }
    for name, step in named_steps(site).items():
        if isinstance(step, UseTool):
            steps[name] = sound(step.tool, name, step.tool_call_sound)
        elif isinstance(step, Converse):
            steps[name] = steps.get(name, {}) | sound("converse", name, step.tool_call_sound)
    return {
        "turns": tuning.policy(base).model_dump(),
        "steps": steps,
        "tools": {tool: sound(tool) for tool in site.tools},
    }


def _edited(sent: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Or every value in force would be pinned, and a change of preset would do nothing."""
    return {
        name: _edited(value, given[name])
        if isinstance(value, dict) and isinstance(given.get(name), dict)
        else value
        for name, value in sent.items()
        if name not in given or value != given[name]
    }
