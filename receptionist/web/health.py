"""Whether the server is alive, and whether it could answer a call."""

import asyncio
import shutil

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from sqlalchemy.exc import SQLAlchemyError

from receptionist.store import vital_signs
from receptionist.store.backups import file_of
from receptionist.store.database import Database
from receptionist.web.backend import BackendDep

router = APIRouter()

_DATABASE_SECONDS = 2.0
_LEAST_FREE_BYTES = 1_000_000


@router.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "alive"}


@router.get("/readyz")
async def ready(backend: BackendDep, request: Request) -> JSONResponse:
    """The port opens only once the models are warm, so what is left to check is the database and SIP."""
    if request.app.state.calls.draining:
        return JSONResponse({"status": "stopping"}, 503)
    obstacle = (sip := request.app.state.sip) and sip.obstacle
    if obstacle and not backend.settings.has_twilio:  # a 503 would also stop Twilio's calls and texts
        return JSONResponse({"status": obstacle}, 503)
    # Anybody may ask, so requests that come together share one write.
    probe = getattr(request.app.state, "write_probe", None)
    if probe is None or probe.done():
        probe = request.app.state.write_probe = asyncio.create_task(_can_write(backend.database))
    if not await asyncio.shield(probe):
        return JSONResponse({"status": "the database cannot be written"}, 503)
    return JSONResponse({"status": "ready"} | ({"sip": obstacle} if obstacle else {}))


async def _can_write(database: Database) -> bool:
    try:
        await asyncio.wait_for(asyncio.to_thread(vital_signs.prove_writable, database), _DATABASE_SECONDS)
        # The probe fits in pages that the file has already; a call needs new ones.
        return database.is_postgres or shutil.disk_usage(file_of(database).parent).free >= _LEAST_FREE_BYTES
    except (SQLAlchemyError, OSError):  # a time-out is among the latter
        return False
