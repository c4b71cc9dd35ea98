"""Each form is acted on once. A repeat gets the first answer, and a stale form its own page with the typing kept.

A request is its key together with all that it holds, so a form that is edited and sent again is a new request.
Its receipt is written before the work starts: whatever fails afterwards, the work is never done a second time.
"""

import asyncio
import hashlib
import json
import time
import zlib
from base64 import urlsafe_b64encode
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import quote, unquote

from cryptography.fernet import Fernet
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from receptionist.business import Business
from receptionist.store import form_receipts
from receptionist.store.database import Database
from receptionist.tools.context import Actor, ToolContext
from receptionist.web.forms import markup, revisions
from receptionist.web.forms.revisions import Stale

_LONGEST_WAIT = timedelta(seconds=90)  # for the answer to a copy that is still being worked on
_UNKNOWN_OUTCOME = (
    "This form was sent before, but that try has not been answered, so it may or may not have been saved. "
    "Look before you send it again."
)


@dataclass
class _Answer:
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes = b""

    def sealed(self, secret: bytes) -> str:
        headers = [[part.decode("latin-1") for part in header] for header in self.headers]
        packed = zlib.compress(json.dumps([self.status, headers]).encode() + b"\n" + self.body, 1)
        return Fernet(urlsafe_b64encode(secret)).encrypt(packed).decode()

    @classmethod
    def unsealed(cls, sealed: str, secret: bytes) -> "_Answer":
        head, _, body = zlib.decompress(Fernet(urlsafe_b64encode(secret)).decrypt(sealed)).partition(b"\n")
        status, headers = json.loads(head)
        return cls(status, [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers], body)

    async def __call__(self, _scope: Scope, _receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status, "headers": self.headers})
        await send({"type": "http.response.body", "body": self.body})

    async def gather(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status, self.headers = message["status"], list(message["headers"])
        self.body += message.get("body", b"")


@dataclass
class _Sending:
    form: FormData | None = None
    secret: bytes | None = None  # set once this copy is the one that does the work


class _Repeat(Exception):
    def __init__(self, answer: _Answer) -> None:
        self.answer = answer


async def accept(request: Request, database: Database, current: Callable[[], Business]) -> FormData:
    """The posted form, if it is neither a repeat nor stale. Call it once the sender is known to be allowed."""
    sending: _Sending = request.scope["sending"]
    if sending.form is not None:
        return sending.form
    form = sending.form = await request.form()
    here = markup.origin.get()
    here.posted = markup.FormState.of(form)
    here.page = here.posted.page
    shown = revisions.unchecked.get()
    shown += [each for value in form.getlist("revision") for each in str(value).split()]
    if not form.get("request_key"):
        if shown:
            await run_in_threadpool(_claim, database, current, None, shown)
        return form
    secret, began = await _secret_of(request, form), time.monotonic()
    while not await run_in_threadpool(_claim, database, current, _digest(secret), shown):
        while receipt := await run_in_threadpool(form_receipts.find, database, _digest(secret)):
            if receipt.answer:
                raise _Repeat(_Answer.unsealed(receipt.answer, secret))
            waited = max(database.clock() - receipt.created_at, timedelta(seconds=time.monotonic() - began))
            if receipt.answer is not None or waited > _LONGEST_WAIT:
                raise Stale(_UNKNOWN_OUTCOME)
            await asyncio.sleep(0.1)
    sending.secret = secret
    return form


def _claim(database: Database, current: Callable[[], Business], digest: str | None, shown: list[str]) -> bool:
    business = current()
    with database.write() as work:
        if digest and not form_receipts.claim(work, digest):
            return False
        revisions.check_shown(ToolContext(work, business, Actor("system", "dashboard")), shown)
        work.commit()
    return True


async def _secret_of(request: Request, form: FormData) -> bytes:
    secret = hashlib.sha256(request.scope["path"].encode() + b"?" + request.scope["query_string"])
    for name, value in form.multi_items():
        if isinstance(value, str):
            content = b"" if name == "csrf_token" else value.encode(errors="replace")  # a new login has a new token
        else:
            content = await value.read()
            await value.seek(0)
        secret.update(f"{name!r} {len(content)} ".encode() + content if content else b"")
    return secret.digest()


def _digest(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()


class Forms:
    """Keeps the answer to each form that `accept` let through, and answers those that it did not."""

    def __init__(self, app: ASGIApp, database: Database, page_is_gone: Callable[[Request, str, FormData], Response]):
        self._app, self._database, self._page_is_gone = app, database, page_is_gone

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        as_it_came, sending, answer = dict(scope), _Sending(), _Answer(500, [])
        scope["sending"] = sending
        address = f"{quote(scope['path'])}?{scope['query_string'].decode('latin-1')}".removesuffix("?")
        markup.origin.set(markup.Origin(page=address if scope["method"] == "GET" else ""))
        revisions.unchecked.set([])

        async def hold_back(message: Message) -> None:
            await (answer.gather(message) if sending.secret else send(message))

        try:
            await self._app(scope, receive, hold_back)
        except _Repeat as repeat:
            return await repeat.answer(scope, receive, send)
        except Stale as stale:
            if sending.secret:
                await run_in_threadpool(form_receipts.release, self._database, _digest(sending.secret))
            refusal = await self._refuse(as_it_came, sending.form or FormData(), str(stale))
            return await refusal(scope, receive, send)
        except Exception:
            if sending.secret:  # it may have failed after its commit
                await run_in_threadpool(form_receipts.settle, self._database, _digest(sending.secret), "")
            raise
        if sending.secret:
            await run_in_threadpool(self._keep, answer, sending.secret)
            await answer(scope, receive, send)

    def _keep(self, answer: _Answer, secret: bytes) -> None:
        if answer.status >= 400:
            form_receipts.release(self._database, _digest(secret))
        else:
            form_receipts.settle(self._database, _digest(secret), answer.sealed(secret))

    async def _refuse(self, scope: Scope, posted: FormData, message: str) -> ASGIApp:
        if "application/json" in Headers(scope=scope).get("accept", ""):
            return JSONResponse({"error": "stale", "message": message}, 409)
        page = await self._page_at(scope, markup.FormState.of(posted).page)
        if page is None:
            return await run_in_threadpool(self._page_is_gone, Request(scope), message, posted)
        body = (await run_in_threadpool(markup.refilled, page.body.decode(), posted, message)).encode()
        headers = [header for header in page.headers if header[0] != b"content-length"]
        return _Answer(409, [*headers, (b"content-length", str(len(body)).encode())], body)

    async def _page_at(self, scope: Scope, address: str) -> _Answer | None:
        """As the same browser would be shown it now."""
        if not address:
            return None
        path, _, query = address.partition("?")
        headers = [header for header in scope["headers"] if not header[0].startswith(b"content-")]
        asked = {"method": "GET", "path": unquote(path), "raw_path": path.encode(), "query_string": query.encode()}
        page = _Answer(500, [])

        async def no_body() -> Message:
            return {"type": "http.request"}

        if not path.startswith(("/static/", "/api/")):
            await self({**scope, **asked, "headers": headers}, no_body, page.gather)
        is_page = Headers(raw=page.headers).get("content-type", "").startswith("text/html")
        return page if page.status == 200 and is_page else None
