"""Whether the server is alive, and whether it could answer a call."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import select

from receptionist.store.tables import Token
from receptionist.web.backend import BackendDep

router = APIRouter()


@router.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "alive"}


@router.get("/readyz")
def ready(backend: BackendDep) -> JSONResponse:
    """The port opens only once the models are warm, so what is left to check is the database."""
    try:
        with backend.database.read() as work:
            work.session.exec(select(Token.purpose).limit(1)).first()
    except SQLAlchemyError:
        return JSONResponse({"status": "the database does not answer"}, 503)
    return JSONResponse({"status": "ready"})
