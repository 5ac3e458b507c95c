"""The HTTP routes. Only health is open."""

import secrets
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from appliance.records.calls import call_events, recent_calls
from appliance.records.database import Database
from appliance.records.health import read_health
from appliance.site.settings import Settings
from appliance.turns.policy import resolve


def create_app(settings: Settings, database: Database) -> FastAPI:
    """The handlers are async so that they share one thread, as the connection requires."""
    app = FastAPI(openapi_url=None, telemetry={"auto_configure": False})  # its docs pages load from a CDN
    token = settings.admin.api_token

    @app.middleware("http")
    async def require_token(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        offered = request.headers.get("authorization", "").encode()
        known = token and secrets.compare_digest(offered, f"Bearer {token.get_secret_value()}".encode())
        if known or request.scope["path"] == "/healthz":
            return await proceed(request)
        detail = "Send the admin.api_token setting as a bearer token."
        return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})

    @app.get("/healthz")
    async def health() -> JSONResponse:
        problem, _ = read_health(database)
        return JSONResponse({"ready": problem is None, "problem": problem}, 503 if problem else 200)

    @app.get("/api/calls")
    async def calls() -> list[dict[str, Any]]:
        return recent_calls(database)

    @app.get("/api/calls/{call}")
    async def events(call: str) -> list[dict[str, Any]]:
        if (stream := call_events(database, call)) is None:
            raise HTTPException(404, "There is no such call.")
        return stream

    @app.get("/api/settings")
    async def turn_settings() -> dict[str, Any]:
        return {"turns": resolve(settings.turns).model_dump()}

    return app
