"""What every dashboard route starts from: the login, the CSRF check, and a way to answer."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from markupsafe import Markup, escape
from sqlalchemy import func
from sqlmodel import col, select
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from receptionist.business import Business
from receptionist.store import accounts
from receptionist.store.business_versions import CurrentBusiness, stored_draft
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import InboxItem
from receptionist.tools import account_faults
from receptionist.tools.alerting import why_nobody_is_told
from receptionist.tools.context import Actor
from receptionist.web.backend import Backend, BackendDep
from receptionist.web.forms.sending import accept
from receptionist.web.pages.kept_forms import KeptForm
from receptionist.web.pages.rendering import html
from receptionist.web.pages.session import User, current_user, set_cookie

_NOTICE_COOKIE = "notice"
_CHOOSE_ALERTS = Markup('<a href="/settings/texts">Choose who gets alerts</a>')


class PageError(Exception):
    """Shown as a page of its own. Raised inside `backend.writing`, it also rolls back."""

    template = "error.html"
    headers: Mapping[str, str] = MappingProxyType({})

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Page:
    request: Request
    backend: Backend
    user: User
    business: Business
    actor: Actor

    def render(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        """Call it outside `backend.writing`. Templates also get business, user, csrf_token, now, path and notice."""
        with self.backend.database.read() as work:
            waiting = select(func.count()).select_from(InboxItem).where(col(InboxItem.done_at).is_(None))
            inbox_count, troubles = work.session.exec(waiting).one(), self._troubles(work)
            values["is_setting_up"] = self.user.is_owner and stored_draft(work) is not None
        notice = unquote(self.request.cookies.get(_NOTICE_COOKIE, ""))
        usual = {"business": self.business, "user": self.user, "csrf_token": self.user.csrf_token, "now": work.now}
        usual |= {"path": self.request.url.path, "notice": notice, "inbox_count": inbox_count, "troubles": troubles}
        response = html(template, status, **usual | values)
        if notice:
            response.delete_cookie(_NOTICE_COOKIE)
        return response

    def _troubles(self, work: UnitOfWork) -> list[str]:
        """What keeps news from people. An owner who has switched alerts off is reminded only in the inbox."""
        troubles = account_faults.warnings(work)
        if self.business.alerts.phones != () or self.request.url.path == "/inbox":
            nobody = why_nobody_is_told(
                work, self.business, bool(self.backend.settings.smtp_host), self.backend.texts_are_sent
            )
            cure = _CHOOSE_ALERTS if self.user.is_owner else "An owner chooses who gets alerts in the settings."
            troubles += [escape(nobody) + " " + cure] if nobody else []
        return troubles

    def redirect(self, url: str, notice: str | None = None) -> RedirectResponse:
        """The notice is shown once, on the next page."""
        response = RedirectResponse(url, 303)
        if notice:
            set_cookie(response, self.request, _NOTICE_COOKIE, quote(notice[:300]), 60)
        return response


class Answered(Exception):
    """Lets a dependency answer in place of the route."""

    def __init__(self, response: Response) -> None:
        self.response = response


def sign_in_page(
    backend: Backend, target: str, status: int = 200, error: str = "", name: str = "", kept: KeptForm | None = None
) -> Response:
    with backend.database.read() as work:
        is_new = not accounts.all_accounts(work)
    values = {"next": target, "error": error, "name": name, "is_new": is_new, "kept": kept}
    return html("login.html", status, business=backend.business(), **values)


def _user(request: Request, backend: BackendDep) -> User | None:
    if backend.database.is_postgres and isinstance(backend.business, CurrentBusiness):
        backend.business.look_again()  # the form that led here may have been saved by another process
    return current_user(request, backend)


async def _checked_user(request: Request, backend: BackendDep, user: Annotated[User | None, Depends(_user)]) -> User:
    is_form = request.method not in ("GET", "HEAD")
    if user is None:
        if is_form and (kept := await KeptForm.sent_in(request, backend)):
            raise Answered(await run_in_threadpool(sign_in_page, backend, "/", 401, kept=kept))
        here = "/" if is_form else f"{request.url.path}?{request.url.query}".rstrip("?")
        raise Answered(RedirectResponse(f"/login?next={quote(here)}", 303))
    if is_form:
        token = request.headers.get("x-csrf-token") or str((await request.form()).get("csrf_token", ""))
        if not secrets.compare_digest(token.encode(errors="replace"), user.csrf_token.encode()):
            if kept := await KeptForm.sent_in(request, backend):
                message = f"This form was opened under an earlier login. You are now signed in as {user.name}."
                raise Answered(await run_in_threadpool(kept.offer, backend, user.csrf_token, message, 403))
            raise PageError(403, "This form is out of date. Go back, reload the page and try again.")
        await accept(request, backend.database, backend.business)
    return user


def page_for(request: Request, backend: BackendDep, user: Annotated[User, Depends(_checked_user)]) -> Page:
    return Page(request, backend, user, backend.business(), Actor("staff", "dashboard", user=user.name))


PageDep = Annotated[Page, Depends(page_for)]


async def _owner_page(page: PageDep) -> Page:
    if not page.user.is_owner:
        raise PageError(403, "Only an owner can open this page.")
    return page


async def _form(request: Request, backend: BackendDep) -> FormData:
    return await accept(request, backend.database, backend.business)


OwnerPageDep = Annotated[Page, Depends(_owner_page)]
FormDep = Annotated[FormData, Depends(_form)]


def field(form: FormData, name: str) -> str:
    """A text field, trimmed; empty when it is missing."""
    value = form.get(name)
    return value.replace("\x00", "").strip() if isinstance(value, str) else ""
