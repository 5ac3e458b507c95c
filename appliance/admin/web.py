"""What a route works with: `async def page(panel: Panel)`."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from jinja2 import Environment, FileSystemLoader
from starlette.datastructures import FormData, UploadFile

from appliance.errors import Problem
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


def _(sentence: str) -> str:
    """Wraps every sentence of the panel, so that it can be translated. Fill it in with `.format`."""
    return sentence


templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals["_"] = _


def _local_time(moment: str | float, zone: ZoneInfo) -> str:
    parsed = (
        datetime.fromisoformat(moment) if isinstance(moment, str) else datetime.fromtimestamp(moment, zone)
    )
    return f"{parsed.astimezone(zone):%Y-%m-%d %H:%M:%S}"


templates.filters["local_time"] = _local_time
templates.globals["choices"] = lambda values, none="": [("", none), *((value, value) for value in values)]


class Shared:
    """What outlives a request."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(open_database(settings))
        self.audit_log = AuditLog(settings)
        self.notices: dict[str, str] = {}  # by session; not in a cookie, as one may name a patient
        self._watched = Watched(settings, lambda: load_site(settings.site_folder))
        self.refresh_site = self._watched.refresh

    @property
    def site(self) -> Site:
        return self._watched.current

    @property
    def site_fault(self) -> str | None:
        return self._watched.fault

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
        return self.shared.site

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
            "site": self.site,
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
            return JSONResponse({"detail": message}, status_code)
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
