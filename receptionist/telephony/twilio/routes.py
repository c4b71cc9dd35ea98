"""The routes that Twilio calls."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, HTTPException, Request, Response, WebSocket, WebSocketDisconnect, status
from starlette.concurrency import run_in_threadpool
from twilio.twiml import TwiML

from receptionist.call import run_call
from receptionist.call.capacity import StreamPlaces
from receptionist.call.patience import Patience
from receptionist.conversations import Conversations, apologies
from receptionist.monitoring import metrics
from receptionist.monitoring.logs import log_failure
from receptionist.notifications.sms import TEXT_STATUS_PATH
from receptionist.settings import Settings
from receptionist.speech import Speech
from receptionist.store.database import Database
from receptionist.store.dialling import Dialling
from receptionist.store.presence import Presence
from receptionist.telephony.draining import LiveCalls
from receptionist.telephony.twilio import addresses
from receptionist.telephony.twilio.media import StreamRefused, TwilioTransport
from receptionist.telephony.twilio.signatures import Signatures
from receptionist.telephony.twilio.streams import OpenStreams
from receptionist.telephony.twilio.twiml import leads_to_a_webhook, nothing
from receptionist.telephony.twilio.webhooks import Fields, Webhooks, call_is_over
from receptionist.tools.deliveries import note_status

Handler = Callable[[Fields], TwiML]

# Twilio gives up after 15 seconds, and ends the call with an error message of its own.
ANSWER_TIMEOUT_SECONDS = 12.0
# How long the status callback lets a closing stream act on the caller's last words.
LAST_WORDS_TIMEOUT_SECONDS = 10.0
_TO_ROLL_BACK_SECONDS = 1.5  # a commit that was given up is in doubt until its thread has noticed

_CALLERS_LEG = {
    addresses.VOICE,
    addresses.AFTER_STREAM,
    addresses.GATHER,
    addresses.AFTER_TRANSFER,
    addresses.AFTER_RING,
    addresses.AFTER_FORWARD,
}
# They record what has happened, and nobody is told if they fail.
_NO_APOLOGY = {addresses.STATUS, addresses.TRANSFER_ANSWER, addresses.RING_ANSWER, addresses.AFTER_FORWARD}


def twilio_routes(
    settings: Settings,
    conversations: Conversations,
    dialling: Dialling,
    speech: Speech | None,
    places: StreamPlaces,
    database: Database | None = None,
    live_calls: LiveCalls | None = None,
) -> APIRouter:
    speech = speech if settings.voice_mode == "stream" else None
    router = APIRouter(include_in_schema=False)
    signatures = Signatures(settings)

    def streams_speak(language: str) -> bool:
        return speech is not None and speech.speaking(language) is not None

    webhooks = Webhooks(settings, conversations, dialling, places if speech else None, database, streams_speak)
    patience = Patience(database.probe) if database else Patience()
    streams = OpenStreams(Presence(database) if database and speech else None, patience)
    calls = live_calls or LiveCalls(places, conversations.calls.ended_among)

    def add_webhook(path: str, handler: Handler, on_failure: Handler, sid_field: str = "CallSid") -> None:
        @router.post(path, name=handler.__name__)
        async def webhook(request: Request) -> Response:
            began = time.monotonic()
            form = await signatures.signed_form(request)
            fields = {name: str(value) for name, value in form.items()} | dict(request.query_params)
            if not 0 < len(sid := fields.get(sid_field, "")) <= 64:
                raise HTTPException(400, f"{sid_field} is missing or too long.")
            if path == addresses.VOICE and calls.draining:
                return _stopping()
            if is_callers_leg := path in _CALLERS_LEG:
                calls.goes_on(sid)
            try:
                async with asyncio.timeout(ANSWER_TIMEOUT_SECONDS):
                    twiml = await answer(path, handler, fields, sid)
            except Exception as error:
                log_failure(path, error)
                deadline = time.monotonic() + _TO_ROLL_BACK_SECONDS
                while webhooks.is_in_doubt(fields) and time.monotonic() < deadline:  # noqa: ASYNC110 - a thread ends it
                    await asyncio.sleep(0.02)
                twiml = webhooks.news_despite_failure(path, fields) or apologise(path, on_failure, fields)
            if call_is_over(fields) or (is_callers_leg and not leads_to_a_webhook(twiml)):
                calls.is_over(sid)
            if path == addresses.GATHER:
                metrics.note_reply("gather", {"reply": time.monotonic() - began})
            return Response(str(twiml), media_type="text/xml")

    def apologise(path: str, on_failure: Handler, fields: Fields) -> TwiML:
        if database and (apology := webhooks.apology_for(path, fields)):
            apologies.note_in_the_background(database, apology)
        return on_failure(fields)

    async def answer(path: str, handler: Handler, fields: Fields, sid: str) -> TwiML:
        if path in (addresses.STATUS, addresses.AFTER_STREAM) and not streams.ended_in_apology(sid):
            # These race with the end of the stream, which may still be recognising a last "yes".
            await streams.wait_for_end(sid, LAST_WORDS_TIMEOUT_SECONDS)
        if path == addresses.AFTER_STREAM and streams.ended_in_apology(sid) and not call_is_over(fields):
            return webhooks.call_trouble(fields, apologised=True)
        return await patience.run(partial(handler, fields), may_commit_late=path in _NO_APOLOGY)

    async def serve_stream(transport: TwilioTransport, speech: Speech) -> None:
        start = await transport.wait_for_start()
        redeemed = await patience.run(partial(conversations.calls.redeem_stream_token, start.token, start.call_sid))
        if not redeemed or start.call_sid in streams:
            raise StreamRefused("its token is wrong, used or expired")
        if not places.occupy(start.call_sid):
            raise StreamRefused("this process is full", status.WS_1013_TRY_AGAIN_LATER)
        try:
            async with streams.running(start.call_sid):
                first_turn = await patience.run(partial(conversations.calls.find, start.call_sid))
                if first_turn and await run_call(transport, first_turn, conversations, speech, None, patience):
                    streams.note_apology(start.call_sid)
                calls.stream_closed(start.call_sid)
        finally:
            places.leave(start.call_sid)

    @router.websocket(addresses.MEDIA)
    async def media(socket: WebSocket) -> None:
        if not signatures.handshake_is_signed(socket) or speech is None:
            await socket.close(status.WS_1008_POLICY_VIOLATION)
            return
        if calls.draining and not places.expects_a_stream():
            await socket.send_denial_response(_stopping())
            return
        await socket.accept()
        transport = TwilioTransport(socket)
        try:
            with suppress(WebSocketDisconnect):
                await serve_stream(transport, speech)
        except StreamRefused as refusal:
            await transport.refuse(refusal)
        except Exception as error:
            log_failure(addresses.MEDIA, error)
        # Twilio now runs the next verb, which hangs up, transfers, or carries on by <Gather>.
        await transport.close()

    add_webhook(addresses.VOICE, webhooks.incoming_call, webhooks.call_trouble)
    add_webhook(addresses.AFTER_STREAM, webhooks.after_stream, webhooks.call_trouble)
    add_webhook(addresses.GATHER, webhooks.gathered, webhooks.call_trouble)
    add_webhook(addresses.AFTER_TRANSFER, webhooks.after_transfer, webhooks.call_trouble)
    add_webhook(addresses.AFTER_RING, webhooks.after_ring, webhooks.call_trouble)
    add_webhook(addresses.AFTER_FORWARD, webhooks.after_forward, lambda _: nothing())
    # On the staff's leg, empty TwiML joins the two: the best that is left to do for the caller.
    add_webhook(addresses.TRANSFER_OFFER, webhooks.transfer_offer, lambda _: nothing())
    add_webhook(addresses.TRANSFER_ANSWER, webhooks.transfer_answer, lambda _: nothing())
    add_webhook(addresses.RING_OFFER, webhooks.ring_offer, lambda _: nothing())
    add_webhook(addresses.RING_ANSWER, webhooks.ring_answer, lambda _: nothing())
    add_webhook(addresses.STATUS, webhooks.call_status, webhooks.status_trouble)
    add_webhook(addresses.SMS, webhooks.incoming_text, webhooks.text_trouble, sid_field="MessageSid")
    return router


def _stopping() -> Response:
    """A proxy takes the call to another process; failing that, Twilio asks the number's fallback address."""
    return Response("This server is stopping, and takes no new calls.", 503, media_type="text/plain")


def text_status_routes(settings: Settings, database: Database) -> APIRouter:
    """For Twilio's reports on the texts that we sent."""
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
