"""Hold sounds: listen, upload, remove, and choose one for each tool and step."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Response

from appliance.admin.access import allow
from appliance.admin.translation import _
from appliance.admin.web import Field, Panel, Visit
from appliance.errors import Problem
from appliance.records.tunings import current_tuning, save_tuning
from appliance.site import editing
from appliance.site.flows import Converse, UseTool
from appliance.site.loading import load_site
from appliance.site.model import Site
from appliance.site.tuning import StepTuning, Tuning, named_steps
from appliance.sounds import uploads
from appliance.sounds.library import NONE, SUFFIXES, Sounds, sound_name

MOST_BYTES = 100_000_000

router = APIRouter(dependencies=[allow("admin")])
_changing = asyncio.Lock()  # or a sound could be chosen just as it is removed


@dataclass(frozen=True)
class Place:
    """A tool or a step, and the sounds that the panel and the site's files give it."""

    group: Literal["tools", "steps"]
    name: str
    tool: str  # empty for a step that converses
    chosen: str | None
    filed: str | None

    @property
    def field(self) -> str:
        return f"{self.group}:{self.name}"


@router.get("/sounds")
async def sounds(panel: Panel) -> Response:
    return await _page(panel)


@router.get("/sounds/{name}.wav")
async def listen(panel: Panel, name: str) -> Response:
    library = Sounds(panel.settings.site_folder)
    if name not in library.names():
        raise HTTPException(404, _("There is no such sound; it may have been removed."))
    return Response(await asyncio.to_thread(library.wav, name), media_type="audio/wav")


@router.post("/sounds", dependencies=[allow("admin", most_bytes=MOST_BYTES)])
async def upload(panel: Panel, name: Field = "", replace: Annotated[bool, Form()] = False) -> Response:
    def add(wanted: str, data: bytes) -> str:
        with editing.alone(panel.settings):
            library = Sounds(editing.own_folder(panel.settings))
            if sound_name(wanted) in library.uploads() and not replace:
                message = _("There is a sound named {name} already; choose another name, or tick Replace.")
                raise Problem(message.format(name=sound_name(wanted)))
            return library.add(wanted, BytesIO(data))

    try:
        file = await panel.upload()
        added = await asyncio.to_thread(add, name.strip() or file.name, file.data)
    except Problem as problem:
        return await _page(panel, str(problem))
    await panel.audit("sound.upload", added)
    return panel.redirect(
        "/sounds", _("{name} is ready. Listen to it, then choose where it plays.").format(name=added)
    )


@router.post("/sounds/remove")
async def remove(panel: Panel, name: Field) -> Response:
    def delete(tuning: Tuning) -> None:
        with editing.alone(panel.settings):
            if uses := _uses(load_site(panel.settings.site_folder), tuning).get(name):
                message = _("{name} is in use for {uses}; choose another sound there first.")
                raise Problem(message.format(name=name, uses=", ".join(uses)))
            Sounds(editing.own_folder(panel.settings)).remove(name)

    try:
        async with _changing:
            await asyncio.to_thread(delete, (await panel.store.run(current_tuning))[1])
    except Problem as problem:
        return await _page(panel, str(problem))
    await panel.audit("sound.remove", name)
    return panel.redirect("/sounds", _("{name} is removed.").format(name=name))


@router.post("/sounds/assign")
async def assign(panel: Panel, version: Annotated[int, Form()]) -> Response:
    try:
        async with _changing:
            _latest, tuning = await panel.store.run(current_tuning)
            changed, note = _assigned(panel, tuning)
            if not note:
                return panel.redirect("/sounds", _("Nothing was changed."))
            saved = await panel.store.run(save_tuning, changed, version, panel.user.name, note)
    except Problem as problem:
        return await _page(panel, str(problem))
    await panel.audit("sound.assign", f"version {saved}: {note}")
    return panel.redirect("/sounds", _("Saved as version {version}. New calls use it.").format(version=saved))


def _assigned(panel: Visit, tuning: Tuning) -> tuple[Tuning, str]:
    """The tuning with the form's choices, and a note of what they change."""
    values, changes = tuning.model_dump(exclude_unset=True), []
    names = Sounds(panel.settings.site_folder).names()
    for place in _places(panel.site, tuning):
        sound = str(panel.form.get(place.field, place.chosen or ""))
        if sound == (place.chosen or ""):
            continue
        if sound not in ("", *names):
            raise Problem(_("There is no sound {name}; choose one from the list.").format(name=sound))
        group = values.setdefault(place.group, {})
        own = group.pop(place.name, {}) | {"tool_call_sound": sound}
        if own := {field: value for field, value in own.items() if value}:
            group[place.name] = own
        changes.append(f"{place.name}: " + (sound or _("as in the site files")))
    note = _("Hold sounds: {changes}").format(changes=", ".join(changes)) if changes else ""
    return Tuning.model_validate(values), note


def _places(site: Site, tuning: Tuning) -> Iterator[Place]:
    for tool in site.tools:
        chosen, filed = tuning.tools.get(tool), site.tool_files.get(tool)
        yield Place(
            "tools",
            tool,
            tool,
            chosen.tool_call_sound if chosen else None,
            filed.tool_call_sound if filed else None,
        )
    for name, step in named_steps(site).items():
        if isinstance(step, UseTool | Converse):
            tuned, tool = tuning.steps.get(name, StepTuning()), step.tool if isinstance(step, UseTool) else ""
            yield Place("steps", name, tool, tuned.tool_call_sound, step.tool_call_sound)


def _uses(site: Site, tuning: Tuning) -> dict[str, list[str]]:
    """Where each sound is named. One in the site's files counts even under a choice made here."""
    uses = {site.profile.transfers.hold_sound: [_("transfers")]}
    for place in _places(site, tuning):
        for sound in {place.chosen, place.filed}:
            if sound:
                uses.setdefault(sound, []).append(place.name)
    return uses


async def _page(panel: Visit, problem: str = "") -> Response:
    version, tuning = await panel.store.run(current_tuning)
    library = Sounds(panel.settings.site_folder)
    return panel.page(
        "sounds.html",
        400 if problem else 200,
        problem=problem,
        version=version,
        names=[name for name in library.names() if name != NONE],
        own=library.uploads(),
        uses=_uses(panel.site, tuning),
        places=list(_places(panel.site, tuning)),
        suffixes=",".join(SUFFIXES),
        most_bytes=MOST_BYTES,
        longest=uploads.LONGEST_LOOP,
    )
