"""Staff tasks: what calls have left for people to do, who has each, and how it stands."""

from dataclasses import astuple
from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Path, Query, Response

from appliance.admin.access import allow
from appliance.admin.task_advice import advise
from appliance.admin.translation import _
from appliance.admin.web import Field, Panel
from appliance.errors import Problem
from appliance.records import users
from appliance.records.database import Database, transaction
from appliance.records.moments import local
from appliance.records.tasks import Task, find_task, list_tasks, update_task
from appliance.site.editing import Overtaken, fingerprint
from appliance.site.tables import as_csv

PAGE, LONGEST_NOTE = 20, 500
View = Literal["open", "mine", "done"]

router = APIRouter(dependencies=[allow("operator")])


@router.get("/tasks")
async def tasks(
    panel: Panel, view: View = "open", page: Annotated[int, Query(ge=1, le=10**6)] = 1
) -> Response:
    owner = panel.user.name if view == "mine" else ""
    found = await panel.store.run(list_tasks, view == "done", owner, (page - 1) * PAGE, PAGE + 1)
    await panel.audit("tasks.read", " ".join(str(task.id) for task in found[:PAGE]))
    everyone = await panel.store.run(users.list_users, panel.settings.admin)
    return panel.page(
        "tasks.html",
        tasks=[(task, advise(task), _seen(task)) for task in found[:PAGE]],
        staff=[user["name"] for user in everyone if user["role"] != "auditor"],
        view=view,
        page=page,
        more=len(found) > PAGE,
        longest_note=LONGEST_NOTE,
    )


@router.get("/tasks.csv")
async def export(panel: Panel) -> Response:
    found = await panel.store.run(list_tasks, False)
    await panel.audit("tasks.export", " ".join(str(task.id) for task in found))
    advice = [advise(task) for task in found]
    labels = list(dict.fromkeys(label for each in advice for label, _value in each.facts))
    rows = [[_("Number"), _("Received"), _("Task"), _("What to do"), _("Owner"), _("Note"), *labels]]
    for task, each in zip(found, advice, strict=True):
        received, facts = f"{local(task.created, panel.zone):%Y-%m-%d %H:%M}", dict(each.facts)
        rows.append([str(task.id), received, each.title, each.action, task.owner, task.note])
        rows[-1] += [facts.get(label, "") for label in labels]
    return panel.download("tasks.csv", as_csv(rows), "text/csv")


@router.post("/tasks/{id}")
async def change(
    panel: Panel,
    id: Annotated[int, Path(ge=1, le=10**18)],
    seen: Field,
    action: Annotated[Literal["save", "take", "finish", "reopen"], Form()] = "save",
    owner: Field = "",
    note: Field = "",
    view: Annotated[View, Form()] = "open",
) -> Response:
    if len(note) > LONGEST_NOTE:
        raise Problem(_("The note is over {most} characters; shorten it.").format(most=LONGEST_NOTE))
    if action == "take" or (action == "finish" and not owner):
        owner = panel.user.name

    def save(database: Database) -> None:
        with transaction(database):
            if (task := find_task(database, id)) is None:
                raise HTTPException(404, _("There is no such task; it may have been erased."))
            if _seen(task) != seen:  # by a colleague, or by a result that has come in since
                raise Overtaken
            if owner not in ("", task.owner, panel.user.name):
                user = users.find_user(database, owner)
                if not user or user["name"] != owner or user["role"] == "auditor":
                    raise Problem(_("Only an admin or an operator can own a task; choose one from the list."))
            now = datetime.now(UTC).isoformat(timespec="seconds")
            update_task(
                database, id, owner, note.strip(), {"finish": now, "reopen": None}.get(action, task.done)
            )

    await panel.store.run(save)
    await panel.audit(f"task.{action}", f"{id} {owner}".strip())
    notices = {
        "save": _("Task {id} is saved."),
        "take": _("Task {id} is yours."),
        "finish": _("Task {id} is done."),
        "reopen": _("Task {id} is open again."),
    }
    return panel.redirect(f"/tasks?view={view}", notices[action].format(id=id))


def _seen(task: Task) -> str:
    return fingerprint(astuple(task))
