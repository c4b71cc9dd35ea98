"""Refuses a body that is too large, by its declared length or else while it arrives, and names the limit."""

from collections.abc import Mapping

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class BodyLimit:
    """Starlette's own does not name the limit, and lets a route that reads no body act before it answers 413."""

    def __init__(self, app: ASGIApp, most_bytes: int, larger: Mapping[str, int]) -> None:
        self._app, self._most_bytes, self._larger = app, most_bytes, larger

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        most = self._larger.get(scope["path"], self._most_bytes)
        refusal = f"The request's body is over the limit of {most:,} bytes."
        declared = Headers(scope=scope).get("content-length", "")
        if declared.isdecimal() and int(declared) > most:
            explain = scope["app"].exception_handlers[HTTPException]  # as JSON or as a page
            response: Response = await explain(Request(scope), HTTPException(413, refusal))
            return await response(scope, receive, send)
        arrived = 0

        async def counted() -> Message:
            nonlocal arrived
            message = await receive()
            arrived += len(message.get("body", b""))
            if arrived > most:
                raise HTTPException(413, refusal)
            return message

        await self._app(scope, counted, send)
