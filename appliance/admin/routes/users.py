"""Users and API tokens."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from appliance.admin.access import allow
from appliance.admin.routes.login import hashing
from appliance.admin.translation import _
from appliance.admin.web import Field, Panel, Visit
from appliance.errors import Problem
from appliance.records import sessions, users

router = APIRouter(dependencies=[allow("admin")])


@router.get("/users")
async def show(panel: Panel) -> Response:
    return await _page(panel)


@router.post("/users")
async def add(panel: Panel, name: Field = "", role: Field = "", password: Field = "") -> Response:
    try:
        name = users.checked_name(name)
        await panel.store.run(users.add_user, name, role, await hashing(users.hash_password, name, password))
    except Problem as problem:
        return await _page(panel, 400, message=problem, typed={"name": name, "role": role})
    await panel.audit("user.add", f"{name} as {role}")
    return panel.redirect("/users", _("{name} can now log in.").format(name=name))


@router.post("/users/role")
async def change_role(panel: Panel, name: Field, role: Field) -> Response:
    await panel.store.run(users.set_role, name, role)
    await panel.audit("user.role", f"{name} as {role}")
    return panel.redirect("/" if name == panel.user.name else "/users", _("The role is changed."))


@router.post("/users/password")
async def set_password(panel: Panel, name: Field, password: Field = "") -> Response:
    await panel.store.run(users.set_password, name, await hashing(users.hash_password, name, password))
    await panel.audit("user.password", name)
    return panel.redirect("/users", _("{name} has a new password, and is logged out.").format(name=name))


@router.post("/users/unlock")
async def unlock(panel: Panel, name: Field) -> Response:
    await panel.store.run(users.unlock, name)
    await panel.audit("user.unlock", name)
    return panel.redirect("/users", _("{name} can try again.").format(name=name))


@router.post("/users/remove")
async def remove(panel: Panel, name: Field) -> Response:
    await panel.store.run(users.remove_user, name)
    await panel.audit("user.remove", name)
    return panel.redirect("/users", _("{name} is removed.").format(name=name))


@router.post("/users/tokens")
async def add_token(
    panel: Panel,
    name: Field = "",
    role: Field = "",
    days: Annotated[int | None, Form(ge=1, le=3650)] = None,
) -> Response:
    try:
        secret = await panel.store.run(sessions.add_token, name, role, days)
    except Problem as problem:
        return await _page(panel, 400, message=problem)
    await panel.audit("token.add", f"{users.plain_name(name)} as {role}")
    return await _page(panel, secret=secret)


@router.post("/users/tokens/revoke")
async def revoke_token(panel: Panel, name: Field) -> Response:
    await panel.store.run(sessions.revoke_token, name)
    await panel.audit("token.revoke", name)
    return panel.redirect("/users", _("The token {name} no longer works.").format(name=name))


async def _page(panel: Visit, status_code: int = 200, **context: Any) -> Response:
    return panel.page(
        "users.html",
        status_code,
        users=await panel.store.run(users.list_users, panel.settings.admin),
        tokens=await panel.store.run(sessions.list_tokens),
        **{"typed": {"role": "operator"}} | context,
    )
