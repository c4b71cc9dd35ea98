"""What a customer's link opens, and how often. The token in the address is the only credential."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import count
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import Depends, Request
from fastapi.responses import RedirectResponse, Response
from sqlalchemy import ColumnElement, and_
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.language.phrasing import words_of
from receptionist.store import booking_links, customers, limits, tokens
from receptionist.tools.context import Actor, ToolContext
from receptionist.tools.series import in_scope
from receptionist.web.backend import Backend, BackendDep
from receptionist.web.pages.customer_language import for_visitor, other_languages
from receptionist.web.pages.rendering import html
from receptionist.web.pages.session import set_cookie
from receptionist.web.pages.shell import PageError

REQUESTS_A_MINUTE = 60
CHANGES_A_DAY = 20
HEADERS = {"Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex", "Cache-Control": "no-store"}
_NOTICE_COOKIE = "link_notice"
_CUSTOMER = Actor("link", "link")


class LinkError(PageError):
    template = "customer_page/error.html"
    headers = HEADERS


@dataclass(frozen=True)
class Opened:
    context: ToolContext
    business: Business  # in the customer's language
    visit: list[Booking]  # the appointments of the date on show
    other_dates: list[Booking]  # the first of each other visit of its series that is still to come


@dataclass(frozen=True)
class Link:
    request: Request
    backend: Backend
    token: str
    on: str  # which booking of a series is on show; empty for the link's own

    def url(self, path: str = "", **query: object) -> str:
        kept: dict[str, object] = {"on": self.on, "lang": self.request.query_params.get("lang")}
        pairs = (f"{key}={quote(str(value))}" for key, value in (kept | query).items() if value)
        return f"/b/{self.token}{path}?{'&'.join(pairs)}".rstrip("?")

    @contextmanager
    def reading(self) -> Iterator[Opened]:
        self._count_across_processes()
        with self.backend.reading(_CUSTOMER) as context:
            yield self._open(context)

    @contextmanager
    def writing(self) -> Iterator[Opened]:
        """Only changes that commit count against the day's limit."""
        self._count_across_processes()
        with self.backend.writing(_CUSTOMER) as context:
            context.diary.begin_write()
            opened = self._open(context)
            if not limits.spend(context.work, f"link:{self.token}", CHANGES_A_DAY, timedelta(days=1)):
                raise LinkError(429, words_of(opened.business)("error.changed_too_often", most=CHANGES_A_DAY))
            yield opened

    def render(self, template: str, opened: Opened, status: int = 200, **values: Any) -> Response:
        notice = unquote(self.request.cookies.get(_NOTICE_COOKIE, ""))
        usual = {"business": opened.business, "visit": opened.visit, "url": self.url, "notice": notice}
        here = self.request.url.path if self.request.method == "GET" else f"/b/{self.token}"
        usual["other_languages"] = other_languages(opened.business, here, self.request.query_params)
        usual["answered_number"] = self.backend.settings.twilio_phone_number
        response = html(template, status, **usual | {"message": ""} | values)
        response.headers.update(HEADERS)
        if notice:
            response.delete_cookie(_NOTICE_COOKIE)
        return response

    def back_to_the_booking(self, opened: Opened, key: str) -> Response:
        response, notice = RedirectResponse(self.url(), 303, HEADERS), words_of(opened.business)(key)
        set_cookie(response, self.request, _NOTICE_COOKIE, quote(notice), 60)
        return response

    def _count_across_processes(self) -> None:
        if not self.backend.database.is_postgres:
            return
        with self.backend.database.write() as work:
            if booking_links.booking_for(work, self.token) is None:
                return  # a made-up link leaves no row behind
            key = f"link-opened:{tokens.digest(self.token)}"
            if not limits.spend(work, key, REQUESTS_A_MINUTE, timedelta(minutes=1)):
                raise self._error(429, "error.opened_too_often")
            work.commit()

    def _open(self, locked: ToolContext) -> Opened:
        work = locked.work
        own = booking_links.booking_for(work, self.token)
        query = select(Booking).order_by(col(Booking.start_at))
        related = {each.id: each for each in work.session.exec(query.where(_along_with(own)))} if own else {}
        if own is None or (booking := related.get(self.on or own.id)) is None:
            raise self._error(404, "error.bad_link")
        # SQLite's one process counts in memory, so that a GET never queues with the calls for its one writer.
        if next(_requests(self.token, work.now.replace(second=0, microsecond=0))) >= REQUESTS_A_MINUTE:
            raise self._error(429, "error.opened_too_often")
        context = ToolContext(work, locked.business, replace(_CUSTOMER, unlocked=frozenset(related)))
        visit = in_scope(context, booking, "one") or [booking]
        dates: dict[str, Booking] = {}
        for each in related.values():
            if each.is_live and each.start_at > work.now and each not in visit:
                dates.setdefault(each.visit_id or each.id, each)
        theirs = for_visitor(locked.business, self.request)
        if len(theirs.languages) > 1 and "lang" not in self.request.query_params:
            customer = customers.customer_of(work, booking)
            theirs = customers.as_told_to(work, locked.business, customer) if customer else theirs
        return Opened(context, theirs, visit, list(dates.values()))

    def _error(self, status: int, key: str) -> LinkError:
        words = words_of(for_visitor(self.backend.business(), self.request))
        return LinkError(status, words(key, most=REQUESTS_A_MINUTE))


def _along_with(booking: Booking) -> ColumnElement[bool]:
    """Somebody who has been erased is left out."""
    key = "series_id" if booking.series_id else "visit_id" if booking.visit_id else "id"
    return and_(getattr(Booking, key) == getattr(booking, key), col(Booking.customer_id).is_not(None))


@lru_cache(maxsize=4096)
def _requests(_token: str, _minute: datetime) -> Iterator[int]:
    return count()


async def _link(request: Request, backend: BackendDep, token: str, on: str = "") -> Link:
    return Link(request, backend, token, on)


LinkDep = Annotated[Link, Depends(_link)]
