"""The routes that Twilio calls."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from fastapi import APIRouter, HTTPException, Request, Response, WebSocket, WebSocketDisconnect, status
from starlette.concurrency import run_in_threadpool
from twilio.twiml import TwiML

from receptionist.call import run_call
from receptionist.call.capacity import StreamPlaces
from receptionist.conversations import Conversations
from receptionist.conversations.dialling import Dialling
from receptionist.settings import Settings
from receptionist.speech import Speech
from receptionist.telephony import addresses
from receptionist.telephony.failures import log_failure
from receptionist.telephony.media import StreamRefused, TwilioTransport
from receptionist.telephony.signatures import Signatures
from receptionist.telephony.twiml import nothing
from receptionist.telephony.webhooks import Fields, Webhooks

Handler = Callable[[Fields], TwiML]

# Twilio gives up after 15 seconds, and ends the call with an error message of its own.
ANSWER_TIMEOUT_SECONDS = 12.0
# How long the status callback lets a closing stream act on the caller's last words.
LAST_WORDS_TIMEOUT_SECONDS = 10.0


def twilio_routes(
    settings: Settings, conversations: Conversations, dialling: Dialling, speech: Speech | None, places: StreamPlaces
) -> APIRouter:
    speech = speech if settings.voice_mode == "stream" else None
    router = APIRouter(include_in_schema=False)
    signatures = Signatures(settings)
    webhooks = Webhooks(settings, conversations, dialling, places if speech else None)
    stream_finished: dict[str, asyncio.Event] = {}  # by CallSid, for the streams that run in this process

    def add_webhook(path: str, handler: Handler, on_failure: Handler, sid_field: str = "CallSid") -> None:
        @router.post(path, name=handler.__name__)
        async def webhook(request: Request) -> Response:
            form = await signatures.signed_form(request)
            fields = {name: str(value) for name, value in form.items()} | dict(request.query_params)
            if not 0 < len(sid := fields.get(sid_field, "")) <= 64:
                raise HTTPException(400, f"{sid_field} is missing or too long.")
            try:
                async with asyncio.timeout(ANSWER_TIMEOUT_SECONDS):
                    if path in (addresses.STATUS, addresses.AFTER_STREAM):
                        await let_stream_finish(sid)
                    twiml = await asyncio.to_thread(handler, fields)
            except Exception as error:
                log_failure(path, error)
                twiml = await run_in_threadpool(on_failure, fields)  # another pool: the first may be stuck
            return Response(str(twiml), media_type="text/xml")

    async def let_stream_finish(call_sid: str) -> None:
        # These webhooks race with the end of the stream, which may still be recognising a last "yes".
        if finished := stream_finished.get(call_sid):
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), LAST_WORDS_TIMEOUT_SECONDS)

    async def serve_stream(transport: TwilioTransport, speech: Speech) -> None:
        start = await transport.wait_for_start()
        redeemed = await asyncio.to_thread(conversations.redeem_stream_token, start.token, start.call_sid)
        if not redeemed or start.call_sid in stream_finished:
            raise StreamRefused("its token is wrong, used or expired")
        if not places.occupy(start.call_sid):
            raise StreamRefused("this process is full", status.WS_1013_TRY_AGAIN_LATER)
        stream_finished[start.call_sid] = asyncio.Event()
        try:
            if first_turn := await asyncio.to_thread(conversations.find, start.call_sid):
                await run_call(transport, first_turn, conversations, speech)
        finally:
            places.leave(start.call_sid)
            stream_finished.pop(start.call_sid).set()

    @router.websocket(addresses.MEDIA)
    async def media(socket: WebSocket) -> None:
        if not signatures.handshake_is_signed(socket) or speech is None:
            await socket.close(status.WS_1008_POLICY_VIOLATION)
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
    add_webhook(addresses.STATUS, webhooks.call_status, lambda _: nothing())
    add_webhook(addresses.SMS, webhooks.incoming_text, webhooks.text_trouble, sid_field="MessageSid")
    return router
