"""Twilio's media stream as a call's `Transport`."""

import asyncio
import base64
import json
import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect, status

from receptionist.call.transport import Audio, Closed, Key, Played, Received

log = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 64 * 1024  # six seconds of audio, where Twilio sends 20 ms
START_TIMEOUT_SECONDS = 5.0
_KEYS = frozenset("0123456789*#ABCD")
_KNOWN_EVENTS = {"connected", "start", "media", "dtmf", "mark", "stop"}


class StreamRefused(Exception):
    def __init__(self, reason: str, code: int = status.WS_1008_POLICY_VIOLATION) -> None:
        super().__init__(reason)
        self.code = code


@dataclass(frozen=True)
class Start:
    call_sid: str
    token: str


class TwilioTransport:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._stream_sid = ""
        self._closed: Closed | None = None

    async def wait_for_start(self) -> Start:
        try:
            async with asyncio.timeout(START_TIMEOUT_SECONDS):
                message = await self._read()
                if message.get("event") == "connected":
                    message = await self._read()
        except TimeoutError:
            raise StreamRefused("no start message came in time") from None
        match message:
            case {
                "event": "start",
                "start": {"streamSid": str(sid), "callSid": str(call_sid), "customParameters": {"token": str(token)}},
            } if all(text.isascii() and text.isprintable() for text in (sid, call_sid, token)):
                self._stream_sid = sid
                return Start(call_sid, token)
        raise StreamRefused("the stream must begin with a start message that carries its token")

    async def receive(self) -> Received:
        while self._closed is None:
            try:
                received = _interpret(await self._read())
            except StreamRefused as refusal:
                await self.refuse(refusal)
            except WebSocketDisconnect:
                self._closed = Closed()
            else:
                if isinstance(received, Closed):
                    self._closed = received
                if received is not None:
                    return received
        return self._closed

    async def play(self, mulaw: bytes) -> None:
        if mulaw:
            await self._send("media", media={"payload": base64.b64encode(mulaw).decode()})

    async def mark(self, name: str) -> None:
        await self._send("mark", mark={"name": name})

    async def clear(self) -> None:
        await self._send("clear")

    async def refuse(self, refusal: StreamRefused) -> None:
        log.warning("Refused a media stream: %s.", refusal)
        await self.close(refusal.code, str(refusal))

    async def close(self, code: int = status.WS_1000_NORMAL_CLOSURE, reason: str = "") -> None:
        self._closed = self._closed or Closed()
        with suppress(WebSocketDisconnect, RuntimeError):  # it is closed already
            await self._socket.close(code, reason)

    async def _read(self) -> dict[str, Any]:
        frame = await self._socket.receive()
        if frame["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        text = frame.get("text") or ""
        if len(text) > MAX_MESSAGE_BYTES:
            raise StreamRefused(f"a message is over {MAX_MESSAGE_BYTES} bytes", status.WS_1009_MESSAGE_TOO_BIG)
        with suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(text), dict):
                return message
        raise StreamRefused("a message is not a JSON object in a text frame")

    async def _send(self, event: str, **content: dict[str, str]) -> None:
        if self._closed is None:
            with suppress(WebSocketDisconnect, RuntimeError):  # `receive` reports the closed line
                await self._socket.send_json({"event": event, "streamSid": self._stream_sid, **content})


def _interpret(message: dict[str, Any]) -> Received | None:
    match message:
        case {"event": "media", "media": {"payload": str(payload)}}:
            with suppress(ValueError):
                return Audio(base64.b64decode(payload, validate=True))
        case {"event": "dtmf", "dtmf": {"digit": str(digit)}} if digit in _KEYS:
            return Key(digit)
        case {"event": "mark", "mark": {"name": str(name)}}:
            return Played(name)
        case {"event": "stop"}:
            return Closed(hung_up=True)
        case {"event": str(event)} if event not in _KNOWN_EVENTS:
            return None  # Twilio adds things without notice
    raise StreamRefused("a message is malformed")
