"""Whether calls can be taken. It is open, for load balancers and monitors."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from appliance.admin.access import allow_anyone
from appliance.admin.web import Panel
from appliance.records.health import read_health

router = APIRouter()


@router.get("/healthz", dependencies=[allow_anyone()])
async def health(panel: Panel) -> JSONResponse:
    problem, _status = await panel.store.run(read_health)
    return JSONResponse({"ready": problem is None, "problem": problem}, 503 if problem else 200)
