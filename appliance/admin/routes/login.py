"""Logging in and out, and one's own password and language."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import BoundedSemaphore
from typing import Any

from fastapi import APIRouter, HTTPException, Response

from appliance.admin.access import allow, allow_anyone
from appliance.admin.gate import LANGUAGE_COOKIE, cookie_name
from appliance.admin.translation import _, panel_languages, speak
from appliance.admin.web import Field, Panel, Result, Visit
from appliance.errors import Problem
from appliance.records import users
from appliance.records.audit import LOGIN_FAILED, Actor, count_since
from appliance.records.sessions import end_session, start_session

MOST_FAILURES = 100  # from one address, whatever names it tries
A_YEAR = 365 * 86400

router = APIRouter()
_hashing = ThreadPoolExecutor(1, "argon2")  # one at a time, since each takes 64 MB and a core
_queue = BoundedSemaphore(16)


async def hashing(job: Callable[..., Result], *arguments: Any) -> Result:
    if not _queue.acquire(blocking=False):
        raise HTTPException(429, _("Too many people are logging in at once; try again in a moment."))
    try:
        return await asyncio.wrap_future(_hashing.submit(job, *arguments))
    finally:
        _queue.release()


@router.get("/login", dependencies=[allow_anyone()])
async def login_page(panel: Panel, next: str = "/", language: str = "") -> Response:
    if panel.session:
        return panel.redirect(_own_page(next))
    return await _login_page(panel, next=next, chosen=_chosen(language))


@router.post("/login", dependencies=[allow_anyone()])
async def log_in(
    panel: Panel, username: Field = "", password: Field = "", next: Field = "/", language: Field = ""
) -> Response:
    chosen = _chosen(language)
    try:
        panel.user = await _prove(panel, username, password)
    except HTTPException as refusal:
        return await _login_page(
            panel, refusal.status_code, message=refusal.detail, next=next, username=username, chosen=chosen
        )
    await panel.audit("login")
    response = await _with_new_session(panel, panel.redirect(_own_page(next)))
    return await _with_language(panel, response, chosen) if chosen else response


@router.post("/logout", dependencies=[allow(*users.ROLES)])
async def log_out(panel: Panel) -> Response:
    if panel.session:
        await panel.store.run(end_session, panel.session)
        await panel.audit("logout")
    response = panel.redirect("/login")
    response.delete_cookie(cookie_name(panel.request), **_cookie_flags(panel))
    return response


@router.get("/api/session", dependencies=[allow(*users.ROLES)])
async def session(panel: Panel) -> dict[str, str]:
    """Open pages ask this, so that they leave the screen when the session ends."""
    return {"name": panel.user.name, "role": panel.user.role}


@router.get("/account", dependencies=[allow(*users.ROLES)])
async def account(panel: Panel, changed: bool = False) -> Response:
    return _account_page(panel, notice=_("Your password is changed.") if changed else "")


@router.post("/account/language", dependencies=[allow(*users.ROLES)])
async def change_language(panel: Panel, language: Field = "") -> Response:
    if language and language not in panel_languages():
        raise Problem(_("The panel has no such language; choose one from the list."))
    return await _with_language(panel, panel.redirect("/account"), language)


@router.post("/account", dependencies=[allow(*users.ROLES)])
async def change_password(panel: Panel, current: Field = "", new: Field = "", again: Field = "") -> Response:
    try:
        if new != again:
            raise Problem(_("The two new passwords differ; type them again."))
        hashed = await hashing(users.hash_password, panel.user.name, new)
        await _prove(panel, panel.user.name, current)
    except (Problem, HTTPException) as error:
        return _account_page(panel, 400, message=getattr(error, "detail", error))
    await panel.store.run(users.set_password, panel.user.name, hashed)
    await panel.audit("user.password", panel.user.name)
    return await _with_new_session(panel, panel.redirect("/account?changed=1"))


def _account_page(panel: Visit, status_code: int = 200, **context: object) -> Response:
    return panel.page("account.html", status_code, chosen=panel.session and panel.session.language, **context)


def _chosen(language: str) -> str:
    """On the login page, which is then shown in it."""
    if language not in panel_languages():
        return ""
    speak(language)
    return language


async def _with_language(panel: Visit, response: Response, language: str) -> Response:
    """An empty one is the site's."""
    await panel.store.run(users.set_language, panel.user.name, language or None)
    response.set_cookie(LANGUAGE_COOKIE, language, A_YEAR if language else 0, **_cookie_flags(panel))
    return response


async def _login_page(panel: Visit, status_code: int = 200, **context: str) -> Response:
    no_users = not await panel.store.run(users.has_users)
    return panel.page(
        "login.html", status_code, user=None, no_users=no_users, demo=panel.settings.demo, **context
    )


async def _prove(panel: Visit, name: str, password: str) -> users.User:
    """A name that does not exist is treated just as one that does."""
    rules = panel.settings.admin
    since = datetime.now(UTC) - timedelta(minutes=rules.lockout_minutes)
    failures = await panel.store.run(count_since, LOGIN_FAILED, since, panel.actor.source)
    if failures >= MOST_FAILURES or not await panel.store.run(users.count_try, name, rules):
        message = _("Too many wrong passwords; wait {minutes} minutes, or ask an admin to unlock you.")
        raise HTTPException(429, message.format(minutes=rules.lockout_minutes))
    row = await panel.store.run(users.find_user, name)
    if not await hashing(users.password_matches, row["password"] if row else None, password):
        actor = Actor(row["name"] if row else "(unknown)", panel.actor.source)
        await panel.store.run(panel.shared.audit_log.record, actor, LOGIN_FAILED)
        raise HTTPException(401, _("The name or password is wrong; try again."))
    await panel.store.run(users.unlock, name)
    return users.User(row["name"], row["role"])


async def _with_new_session(panel: Visit, response: Response) -> Response:
    if panel.session:
        await panel.store.run(end_session, panel.session)
    cookie = await panel.store.run(start_session, panel.user.name)
    response.set_cookie(cookie_name(panel.request), cookie, **_cookie_flags(panel))
    return response


def _cookie_flags(panel: Visit) -> dict[str, Any]:
    return {"secure": panel.request.scope["scheme"] == "https", "httponly": True, "samesite": "strict"}


def _own_page(address: str) -> str:
    return address if re.fullmatch(r"(/[\w.-]+)+", address, re.ASCII) else "/"
