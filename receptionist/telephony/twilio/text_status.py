"""Twilio's reports on the texts that we sent."""

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from receptionist.notifications.sms import TEXT_STATUS_PATH
from receptionist.settings import Settings
from receptionist.store.database import Database
from receptionist.telephony.twilio.signatures import Signatures
from receptionist.tools.deliveries import note_status


def text_status_routes(settings: Settings, database: Database) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    signatures = Signatures(settings)

    def record(key: str, fields: dict[str, str]) -> None:
        code = fields.get("ErrorCode", "")
        with database.write() as work:
            status, message_id = fields.get("MessageStatus", ""), fields.get("MessageSid")
            note_status(work, key, status, int(code) if code.isdecimal() and len(code) < 9 else None, message_id)
            work.commit()

    @router.post(TEXT_STATUS_PATH)
    async def text_status(request: Request) -> Response:
        fields = {name: str(value) for name, value in (await signatures.signed_form(request)).items()}
        await run_in_threadpool(record, request.query_params.get("text", ""), fields)
        return Response(status_code=204)

    return router
