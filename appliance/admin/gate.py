"""Every request passes here first: is it meant for us, and who sent it?"""

import logging
import traceback
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request
from fastapi.responses import PlainTextResponse
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from appliance.admin.access import READS
from appliance.admin.tls import host_names
from appliance.admin.translation import _, speak
from appliance.admin.web import ANONYMOUS, Shared, Visit
from appliance.records.sessions import find_session, token_user

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
}

LANGUAGE_COOKIE = "wardphone_language"  # for the login page, before anyone is known

log = logging.getLogger(__name__)


def cookie_name(request: Request) -> str:
    """The prefix keeps the hospital's other hosts from setting it."""
    return "__Host-wardphone" if request.scope["scheme"] == "https" else "wardphone"


class Gate:
    def __init__(self, app: ASGIApp, shared: Shared) -> None:
        self._app, self._shared = app, shared
        self._names = host_names(shared.settings.admin)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        visit = Visit(self._shared, Request(scope))
        visit.request.state.visit = visit
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                if scope["scheme"] == "https":
                    headers["Strict-Transport-Security"] = "max-age=31536000"
            await send(message)

        try:
            app = self._misdirected(visit.request)
            if app is None:
                await self._identify(visit)
                _choose_language(visit)
            await (app or self._app)(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:  # noqa: BLE001 (its message may hold patient data, so only its place is logged)
            place = "".join(traceback.format_tb(error.__traceback__, -6))
            log.error("The panel failed with %s at:\n%s", type(error).__name__, place)
            if not started:
                failure = visit.refusal(500, _("The panel failed; try again. Wardphone's log shows where."))
                await failure(scope, receive, send_with_headers)

    def _misdirected(self, request: Request) -> ASGIApp | None:
        headers = request.headers
        host = headers.get("host", "")
        if not self._is_ours(host):
            return PlainTextResponse(_("This host name is not the panel's; add it to admin.names."), 421)
        origin = headers.get("origin", f"//{host}").partition("//")[2]
        sender = headers.get("sec-fetch-site", "same-origin" if origin == host else "cross-site")
        if request.method not in READS and sender not in ("same-origin", "none"):
            return PlainTextResponse(_("This was sent from another site; use the panel's own pages."), 403)
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but cannot pose as an address."""
        with suppress(ValueError):
            name = (urlsplit(f"//{host}").hostname or "").rstrip(".")
            return bool({name, f"*.{name.partition('.')[2]}"} & self._names or ip_address(name))
        return False

    async def _identify(self, visit: Visit) -> None:
        request = visit.request
        scheme, _space, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            holder = await visit.store.run(token_user, secret.strip())
            visit.user = holder or ANONYMOUS
        elif cookie := request.cookies.get(cookie_name(request)):
            # Opening a page or changing something is activity. What a page fetches by itself is not.
            opened = request.headers.get("sec-fetch-mode", "navigate") == "navigate" and not visit.wants_json
            idle = 60 * visit.settings.admin.idle_minutes
            active = opened or request.method not in READS
            visit.session = await visit.store.run(find_session, cookie, idle, active)
            visit.user = visit.session.user if visit.session else ANONYMOUS


def _choose_language(visit: Visit) -> None:
    """Programs get the stock one."""
    site = visit.shared.site
    if visit.session or not visit.wants_json:
        own = visit.session.language if visit.session else visit.request.cookies.get(LANGUAGE_COOKIE)
        speak(own, site.language if site else None)
    else:
        speak()
