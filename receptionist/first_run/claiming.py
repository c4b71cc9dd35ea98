"""The link by which an empty installation gets its owner, and the door that stays shut until it has a business."""

import asyncio
from datetime import timedelta

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from receptionist.store import accounts, tokens
from receptionist.store.database import Database
from receptionist.store.tokens import Token
from receptionist.web.backend import Backend, BackendDep
from receptionist.web.pages.rendering import html
from receptionist.web.pages.session import SESSION_COOKIE, current_user, set_cookie
from receptionist.web.pages.shell import FormDep, PageError, field

router = APIRouter()

_PURPOSE, _LINK_LIFETIME = "claim", timedelta(hours=24)
_CLAIM = "/setup/claim"
_OPEN = ("/setup/", "/static/", "/login/", "/logout/", "/healthz/", "/readyz/")
_FOR_PROGRAMS = ("/api/", "/twilio/", "/metrics/", "/book/")


def first_link(database: Database) -> str:
    """The path to print at start. Its key works only while there is no account, and so only once."""
    with database.write() as work:
        if accounts.all_accounts(work):
            return "/setup"
        key = tokens.issue(work, _PURPOSE, "", _LINK_LIFETIME)
        work.commit()
    return f"{_CLAIM}?key={key}"


@router.get(_CLAIM)
def show_claim(request: Request, backend: BackendDep, key: str = "") -> Response:
    if _is_claimed(backend):
        return RedirectResponse("/setup" if current_user(request, backend) else "/login?next=/setup", 303)
    return _form(backend, key) if _is_valid(backend, key) else _form(backend, "", 403)


@router.post(_CLAIM)
def claim(request: Request, backend: BackendDep, form: FormDep) -> Response:
    key, name, password = field(form, "key"), field(form, "name"), str(form.get("password", ""))
    if _is_claimed(backend):
        raise PageError(403, "This receptionist has an owner already. Sign in instead.")
    if not _is_valid(backend, key):
        return _form(backend, "", 403)
    try:
        accounts.add(backend.database, name, password, is_owner=True, only_as_first=True)
    except accounts.AccountError as error:
        return _form(backend, key, 422, name, str(error))
    response = RedirectResponse("/setup", 303)
    if secret := accounts.sign_in(backend.database, name, password):
        set_cookie(response, request, SESSION_COOKIE, secret, int(accounts.SESSION_LIFETIME.total_seconds()))
    return response


def _is_claimed(backend: Backend) -> bool:
    with backend.database.read() as work:
        return bool(accounts.all_accounts(work)) or backend.business().is_set_up


def _is_valid(backend: Backend, key: str) -> bool:
    with backend.database.read() as work:
        token = work.session.get(Token, tokens.digest(key))
    return token is not None and token.purpose == _PURPOSE and token.expires_at > work.now


def _form(backend: Backend, key: str, status: int = 200, name: str = "", error: str = "") -> Response:
    values = {"key": key, "name": name, "error": error, "shortest": accounts.SHORTEST_PASSWORD}
    return html("setup/claim.html", status, business=backend.business(), **values)


class UntilSetUp:
    """No caller, customer or program meets the stand-in for a business. Twilio turns to the number's fallback."""

    def __init__(self, app: ASGIApp, backend: Backend) -> None:
        self._app, self._backend, self._is_set_up = app, backend, False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = f"{scope.get('path', '/setup')}/"
        if not (self._is_set_up or path.startswith(_OPEN)):
            self._is_set_up = (await asyncio.to_thread(self._backend.business)).is_set_up
        answer: ASGIApp
        if self._is_set_up or path.startswith(_OPEN):
            answer = self._app
        elif scope["type"] == "websocket":
            answer = WebSocketClose()
        elif path.startswith(_FOR_PROGRAMS):
            answer = JSONResponse({"error": "not_set_up", "message": "The owner has not finished setting up."}, 503)
        else:
            answer = RedirectResponse(_CLAIM, 303)
        await answer(scope, receive, send)
