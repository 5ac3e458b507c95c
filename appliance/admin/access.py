"""Who may use a route. Each one declares it, and one that does not is refused to everybody:

    @router.post("/sounds", dependencies=[allow("admin", most_bytes=10_000_000)])

A browser's POST, PUT, PATCH or DELETE must carry `csrf` as a form field, or in the X-CSRF-Token header.
"""

import secrets
import sys
from dataclasses import dataclass
from typing import Any

from fastapi import Depends, HTTPException, Request
from fastapi.routing import APIRoute
from starlette.formparsers import MultiPartParser
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from appliance.admin.translation import _
from appliance.admin.web import ANONYMOUS, Visit
from appliance.records.sessions import TOKEN_ROLES

MOST_BYTES = 1_000_000
READS = ("GET", "HEAD")
MultiPartParser.spool_max_size = sys.maxsize  # or a list of patients would pass through a temporary file


@dataclass(frozen=True)
class Rule:
    roles: frozenset[str] = frozenset()
    most_bytes: int = MOST_BYTES

    async def __call__(self) -> None:
        """`Guarded` enforces it, since FastAPI reads a body before it runs dependencies."""


def allow(*roles: str, most_bytes: int = MOST_BYTES) -> Any:
    """An admin is always allowed. A longer request is refused before it is read."""
    assert set(roles) <= {*TOKEN_ROLES, ANONYMOUS.role}, roles
    return Depends(Rule(frozenset({"admin", *roles}), most_bytes))


def allow_anyone() -> Any:
    return allow(ANONYMOUS.role, *TOKEN_ROLES, most_bytes=10_000)


class Guarded:
    """Stands before a route, and admits a request only under the route's rule."""

    def __init__(self, route: APIRoute) -> None:
        rules = [each.call for each in route.dependant.dependencies if isinstance(each.call, Rule)]
        self.rule = rules[-1] if rules else Rule()  # a route's own comes after its router's
        self._app, self._path = route.app, route.path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        visit: Visit = scope["state"]["visit"]
        if visit.user.role not in self.rule.roles:
            if visit.user is ANONYMOUS:
                raise HTTPException(401)
            await visit.audit("access.refused", f"{scope['method']} {self._path}")
            raise HTTPException(403, _("Your role does not allow this; ask an admin if you need it."))
        if scope["method"] not in READS:
            body = await self._body(Request(scope, receive))
            visit.form = await Request(scope, _replay(body, receive)).form(max_files=5, max_fields=5000)
            if ANONYMOUS.role not in self.rule.roles:
                _check_csrf(visit)
            receive = _replay(body, receive)
        if visit.user is not ANONYMOUS:
            await visit.shared.refresh_site()
        await self._app(scope, receive, send)

    async def _body(self, request: Request) -> bytes:
        limit = self.rule.most_bytes
        message = _("This is over the limit of {size:g} MB; send something smaller.")
        too_large = HTTPException(413, message.format(size=round(limit / 1e6, 2)))
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
        return bytes(body)


def guarded(route: APIRoute) -> Route:
    return Route(route.path, Guarded(route), methods=route.methods, name=route.name)


def _check_csrf(visit: Visit) -> None:
    offered = str(visit.request.headers.get("x-csrf-token") or visit.form.get("csrf"))
    if visit.session and not secrets.compare_digest(offered.encode(), visit.session.csrf.encode()):
        raise HTTPException(403, _("This page is out of date; go back, reload it and try again."))


def _replay(body: bytes, then: Receive) -> Receive:
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return waiting.pop() if waiting else await then()

    return receive
