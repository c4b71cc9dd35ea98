"""The route by which a server proves which installation it is. Neither side writes anything."""

import hmac
from pathlib import Path

from fastapi import APIRouter, Request
from sqlalchemy import text
from starlette.concurrency import run_in_threadpool

from receptionist.settings import Settings
from receptionist.store.database import Database
from receptionist.telephony.twilio.signatures import Signatures

IDENTITY_PATH = "/twilio/identity"


def proofs(settings: Settings, database: Database | None, challenge: str) -> dict[str, str]:
    """Only a holder of the Auth Token can make these, and they tell a listener nothing."""
    facts = {"number": f"{settings.twilio_account_sid} {settings.twilio_phone_number}"}
    if database:
        facts["database"] = _mark_of(database)
    key = (settings.twilio_auth_token or "").encode()
    return {name: hmac.new(key, f"{challenge} {fact}".encode(), "sha256").hexdigest() for name, fact in facts.items()}


def identity_routes(settings: Settings, database: Database) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    signatures = Signatures(settings)

    @router.post(IDENTITY_PATH)
    async def identity(request: Request) -> dict[str, str]:
        form = await signatures.signed_form(request)
        return await run_in_threadpool(proofs, settings, database, str(form.get("Challenge", "")))

    return router


def _mark_of(database: Database) -> str:
    """Not taken from the contents, which a restored copy on an old machine would share."""
    if not database.is_postgres:
        file = Path(str(database.url.database)).stat()
        return f"{file.st_dev} {file.st_ino}"
    with database.engine.connect() as connection:
        query = text("SELECT current_database() || extract(epoch FROM pg_postmaster_start_time())")
        return str(connection.scalar(query))
