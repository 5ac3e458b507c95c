"""Style sheets and scripts. The anonymous get only what the login page needs."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.staticfiles import StaticFiles

from appliance.admin.access import allow_anyone
from appliance.admin.web import ANONYMOUS, Panel

FOR_LOGIN = ("panel.css", "panel.js", "icon.svg")
router = APIRouter()
_files = StaticFiles(directory=Path(__file__).parent.parent / "static")


@router.get("/static/{name:path}", dependencies=[allow_anyone()])
async def static(panel: Panel, name: str) -> Response:
    if panel.user is ANONYMOUS and name not in FOR_LOGIN:
        raise HTTPException(401)
    return await _files.get_response(name, panel.request.scope)
