"""Whatever goes wrong at an address that people open, they get a page. Programs' addresses keep their JSON."""

from collections.abc import Awaitable, Callable
from typing import Any, cast
from urllib.parse import quote

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, RedirectResponse, Response
from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.routing import Match

from receptionist.business.parts import ENGLISH
from receptionist.language.phrasing import words_of
from receptionist.web.backend import Backend
from receptionist.web.forms.markup import is_local_address
from receptionist.web.forms.sending import Forms
from receptionist.web.pages.customer_language import for_visitor
from receptionist.web.pages.customer_page_access import LinkError
from receptionist.web.pages.kept_forms import page_is_gone
from receptionist.web.pages.rendering import html
from receptionist.web.pages.session import current_user
from receptionist.web.pages.shell import Answered, PageError, page_for

_FOR_PROGRAMS = ("api", "twilio", "static", "metrics", "healthz", "readyz", "openapi.json")
_FOR_CUSTOMERS = ("b", "book")
_NO_SUCH_PAGE = "There is no page at this address. The link may be incomplete or out of date."


def show_errors_as_pages(app: FastAPI) -> None:
    """Call it after `answer_errors_as_json`, whose handlers it keeps for programs."""
    app.add_middleware(Forms, database=app.state.backend.database, page_is_gone=page_is_gone)
    app.exception_handler(Answered)(lambda _request, early: early.response)
    app.exception_handler(PageError)(_explained)
    app.exception_handler(Exception)(_crashed)
    for kind in (HTTPException, RequestValidationError):
        _for_people(app, kind)


def _for_people(app: FastAPI, kind: type[Exception]) -> None:
    as_json = cast(Callable[[Request, Any], Awaitable[Response]], app.exception_handlers[kind])

    @app.exception_handler(kind)
    async def answer(request: Request, error: Exception) -> Response:
        if _section(request) in _FOR_PROGRAMS:
            return await as_json(request, error)
        return await run_in_threadpool(_refused, request, error)


def _refused(request: Request, error: Exception) -> Response:
    """What the framework refuses before a route is reached."""
    if not isinstance(error, HTTPException):
        return _page(request, 422, "Something in this address is not right. The link may be incomplete or mistyped.")
    if error.status_code not in (404, 405):
        return _page(request, error.status_code, error.detail)
    if request.method == "GET" and (meant := _page_meant(request, was_a_form=error.status_code == 405)):
        query = request.scope["query_string"].decode("latin-1")
        return RedirectResponse(f"{meant}?{query}".removesuffix("?"), 303)
    response = _page(request, error.status_code, _NO_SUCH_PAGE)
    response.headers.update(error.headers or {})
    return response


def _page_meant(request: Request, was_a_form: bool) -> str | None:
    """The same address without its last slash; or, for one that only takes a form, the nearest page above it."""
    path = request.scope["path"].rstrip("/")
    while path and is_local_address(quote(path)):
        scope = {"type": "http", "method": "GET", "path": path, "root_path": "", "headers": []}
        if any(route.matches(dict(scope))[0] == Match.FULL for route in request.app.routes):
            return quote(path) if path != request.scope["path"] else None
        path = (path.rpartition("/")[0] or "/") if was_a_form and path != "/" else ""
    return None


def _page(request: Request, status: int, message: str) -> Response:
    if _section(request) not in _FOR_CUSTOMERS:
        return _explained(request, PageError(status, message))
    theirs = for_visitor(request.app.state.backend.business(), request)
    if theirs.language != ENGLISH:  # which is all that the framework's messages come in
        message = words_of(theirs)("error.fault" if status >= 500 else "error.bad_address")
    return _explained(request, LinkError(status, message))


def _explained(request: Request, error: PageError) -> Response:
    backend: Backend = request.app.state.backend
    values: dict[str, Any] = {"message": str(error), "code": error.status}
    if error.template == PageError.template and (user := current_user(request, backend)):
        response = page_for(request, backend, user).render(error.template, error.status, **values)
    else:
        business = (
            for_visitor(backend.business(), request) if _section(request) in _FOR_CUSTOMERS else backend.business()
        )
        values["answered_number"] = backend.settings.twilio_phone_number
        response = html(error.template, error.status, business=business, **values)
    response.headers.update(error.headers)
    return response


def _crashed(request: Request, _error: Exception) -> Response:
    """The server logs the exception afterwards."""
    words = "Something went wrong on our side."
    if _section(request) in _FOR_PROGRAMS:
        return PlainTextResponse("Internal Server Error", 500)
    advice = "Try again in a moment." if request.method == "GET" else "Check whether it was saved before you try again."
    try:
        return _page(request, 500, f"{words} {advice}")
    except SQLAlchemyError:
        return PlainTextResponse(f"The database cannot be reached. {advice}", 500)


def _section(request: Request) -> str:
    return str(request.scope["path"].removeprefix("/").partition("/")[0])
