"""What a route works with: `async def page(panel: Panel)`."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

from fastapi import Depends, Form, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.datastructures import FormData, UploadFile

from appliance.admin.templating import templates
from appliance.admin.translation import _, relayed
from appliance.errors import Problem
from appliance.explained import EXPLAINED
from appliance.records.audit import Actor, AuditLog
from appliance.records.database import open_database
from appliance.records.sessions import Session
from appliance.records.store import Store
from appliance.records.users import User
from appliance.site.loading import load_site
from appliance.site.model import Site
from appliance.site.settings import Settings
from appliance.site.watching import Watched

Result = TypeVar("Result")
ANONYMOUS = User("", "anonymous")


class Shared:
    """What outlives a request."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(open_database(settings))
        self.audit_log = AuditLog(settings)
        self.notices: dict[str, str] = {}  # by session; not in a cookie, as one may name a patient
        self.site: Site | None = None  # the last good version, if there has been one since the panel started
        self.site_fault: str | None = None
        self.refresh_site = Watched(settings, self._load_site).refresh

    def _load_site(self) -> None:
        """The panel starts even if this fails, since health and the switches are needed most then."""
        try:
            self.site, self.site_fault = load_site(self.settings.site_folder), None
        except EXPLAINED as error:
            self.site_fault = str(error)

    async def run_apart(self, job: Callable[..., Result], *arguments: Any) -> Result:
        """Like `store.run`, on a connection of its own, so that other pages do not wait for a long job."""

        def run() -> Result:
            with closing(open_database(self.settings)) as database:
                return job(database, *arguments)

        return await asyncio.to_thread(run)


@dataclass(frozen=True, repr=False)
class Upload:
    name: str  # as the browser gave it, without folders
    data: bytes
    form: FormData  # the form's other fields


class Visit:
    """One request, and who made it."""

    def __init__(self, shared: Shared, request: Request) -> None:
        self.shared, self.request = shared, request
        self.settings, self.store = shared.settings, shared.store
        self.user = ANONYMOUS
        self.session: Session | None = None  # None for a token
        self.form = FormData()

    @property
    def site(self) -> Site:
        if self.shared.site is None:
            message = _("This page needs the site's files, which have a fault; mend it and reload.")
            raise HTTPException(503, f"{message}\n{self.shared.site_fault}")
        return self.shared.site

    @property
    def zone(self) -> ZoneInfo:
        return self.shared.site.zone if self.shared.site else ZoneInfo("UTC")

    @property
    def actor(self) -> Actor:
        return Actor(self.user.name, self.request.client.host if self.request.client else "")

    @property
    def wants_json(self) -> bool:
        path, accepted = self.request.scope["path"], self.request.headers.get("accept", "")
        return f"{path}/".startswith(("/api/", "/metrics/")) or accepted.startswith("application/json")

    async def audit(self, action: str, subject: str = "") -> None:
        """Call it before showing patient data, and after a change. Name things by id where there is one."""
        await self.store.run(self.shared.audit_log.record, self.actor, action, subject)

    def page(self, template: str, /, status_code: int = 200, **context: Any) -> HTMLResponse:
        given = {
            "user": self.user if self.user.name else None,
            "csrf": self.session.csrf if self.session else "",
            "notice": self.shared.notices.pop(self.session.digest, "") if self.session else "",
            "site": self.shared.site,
            "zone": self.zone,
            "request": self.request,
        }
        return HTMLResponse(templates.get_template(template).render(given | context), status_code)

    def redirect(self, url: str, notice: str = "") -> RedirectResponse:
        """The next page shows the notice."""
        if notice and self.session:
            self.shared.notices[self.session.digest] = notice
        return RedirectResponse(url, 303)

    def download(self, name: str, content: bytes, kind: str) -> Response:
        return Response(content, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, kind)

    def refusal(self, status_code: int, message: str) -> Response:
        if self.wants_json:
            return JSONResponse({"detail": relayed(message)}, status_code)
        return self.page("error.html" if self.user.name else "login.html", status_code, message=message)

    async def upload(self, field: str = "file") -> Upload:
        """A file from the form, which is in memory. Its route sets the limit: `allow(most_bytes=...)`."""
        file = self.form.get(field)
        if not isinstance(file, UploadFile) or not file.filename:
            raise Problem(_("No file was chosen; choose one and try again."))
        return Upload(Path(file.filename.replace("\\", "/")).name, await file.read(), self.form)


async def _visit(request: Request) -> Visit:
    visit: Visit = request.state.visit
    return visit


Panel = Annotated[Visit, Depends(_visit)]
Field = Annotated[str, Form()]
