"""Joins the routes behind the gate, and turns their errors into pages or JSON."""

import importlib
import pkgutil
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from appliance.admin import routes
from appliance.admin.access import READS, guarded
from appliance.admin.gate import Gate
from appliance.admin.translation import _
from appliance.admin.web import ANONYMOUS, Shared, Visit
from appliance.explained import EXPLAINED


def create_app(shared: Shared) -> FastAPI:
    # Its docs pages load from a CDN.
    app = FastAPI(openapi_url=None, telemetry={"auto_configure": False}, redirect_slashes=False)
    for module in pkgutil.iter_modules(routes.__path__):
        router = importlib.import_module(f"{routes.__name__}.{module.name}").router
        app.router.routes.extend(guarded(route) for route in router.routes)
    for kind in (HTTPException, RequestValidationError, *EXPLAINED):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Gate, shared=shared)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    visit: Visit = request.state.visit
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, f['loc'][1:] or f['loc']))}: {f['msg']}." for f in error.errors()[:10])
        return visit.refusal(400, "\n".join(faults))
    if not isinstance(error, HTTPException):
        return visit.refusal(400, str(error))
    if visit.user is ANONYMOUS and error.status_code in (401, 404, 405):  # nor do they learn what exists
        return _ask_to_log_in(visit)
    if error.status_code == 405 and request.method == "GET" and not visit.wants_json:
        return visit.redirect("/")  # a form's result, opened again after logging in
    message = _("There is no such page; check the address.") if error.detail == "Not Found" else error.detail
    response = visit.refusal(error.status_code, message)
    response.headers.update(error.headers or {})
    return response


def _ask_to_log_in(visit: Visit) -> Response:
    if visit.wants_json:
        detail = _("Log in, or send a token from `wardphone token add` as a bearer token.")
        return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
    path = visit.request.scope["path"]
    return visit.redirect(f"/login?next={quote(path)}" if visit.request.method in READS else "/login")
