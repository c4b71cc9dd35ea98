"""Sign in with Google: out to Google's page, back with a grant, and the choice of a calendar. For all staff."""

import hmac
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData

from receptionist.business.calendars import OutsideCalendar
from receptionist.outside_calendars.connecting import check_calendar
from receptionist.outside_calendars.google_sign_in import NO_CLIENT, GoogleSignIn, OwnedCalendar
from receptionist.outside_calendars.http import GuardedHttp
from receptionist.outside_calendars.interface import CalendarError
from receptionist.store.outside_calendars import keep_grant
from receptionist.tools.business import SaveBusiness, save_business
from receptionist.tools.context import Refused
from receptionist.web.pages.outside_calendars import read_and_show
from receptionist.web.pages.session import set_cookie
from receptionist.web.pages.shell import FormDep, Page, PageDep, PageError, field

router = APIRouter(prefix="/calendars/google")

# It carries the state on the way out, and then the grant, which is of no use without the client's secret.
_COOKIE = "google_sign_in"
_SECONDS_TO_FINISH = 900
_START_AGAIN = "This sign-in was not started here, or took too long. Start again."


@router.get("")
def introduce(page: PageDep) -> Response:
    return _introduction(page)


@router.get("/start")
def start(page: PageDep, again: str = "", only_read: bool = False) -> Response:
    """A link, since a page's forms may not lead to another site. `again` is a calendar whose grant has lapsed."""
    if not page.backend.settings.has_google_client:
        return _introduction(page)
    lapsed = page.business.outside_calendars.get(again)
    may_write = lapsed[1].mirror if lapsed else not only_read
    state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(48)
    with _google(page) as google:
        response = page.redirect(google.address(_way_back(page), state, verifier, may_write))
    return _carrying(page, response, state=state, verifier=verifier, again=again, write="y" if may_write else "")


@router.get("/back")
def come_back(page: PageDep, state: str = "", code: str = "") -> Response:
    carried = _carried(page)
    if "state" not in carried or not secrets.compare_digest(carried["state"].encode(), state.encode(errors="replace")):
        return _introduction(page, _START_AGAIN)
    if not code:
        return _introduction(page, "Google gave no access, so nothing was connected.")
    may_write = "write" in carried
    try:
        with _google(page) as google:
            grant = google.grant_for(code, _way_back(page), carried["verifier"], may_write)
            if carried.get("again") in page.business.outside_calendars:
                return _reconnect(page, carried["again"], grant, google.calendars(grant))
    except CalendarError as error:
        return _introduction(page, str(error))
    return _carrying(page, page.redirect("/calendars/google/choose"), grant=grant, write="y" if may_write else "")


@router.get("/choose")
def show_choice(page: PageDep) -> Response:
    return _choice(page, FormData(staff=page.user.name) if page.business.member(page.user.name) else FormData())


@router.post("/choose")
def choose(page: PageDep, posted: FormDep) -> Response:
    carried, backend = _carried(page), page.backend
    member, chosen = page.business.member(field(posted, "staff")), field(posted, "calendar_id")
    if "grant" not in carried or member is None or not 0 < len(chosen) <= 300:
        return _choice(page, posted, "Choose a calendar, and whose it is.")
    show_names = page.user.is_owner and bool(field(posted, "show_names"))
    calendar = OutsideCalendar(kind="google", calendar_id=chosen, mirror="write" in carried, show_names=show_names)
    calendar_id = calendar.id_for(member.id)
    if calendar_id in page.business.outside_calendars and not page.user.is_owner:
        return _choice(page, posted, f"That calendar is connected for {member.name} already.")
    now = backend.database.clock()
    if fault := check_calendar(member.name, calendar, page.business, backend.settings, now, carried["grant"]).fault:
        return _choice(page, posted, fault)
    document = page.business.as_document()
    table = document["staff"][page.business.staff.index(member)]
    others = zip(table.get("calendars", []), member.calendars, strict=True)
    table["calendars"] = [written for written, each in others if each.id_for(member.id) != calendar_id]
    table["calendars"].append(calendar.model_dump(exclude_defaults=True))
    with backend.writing(page.actor) as context:
        result = save_business(context, SaveBusiness(document=document, based_on=page.business.version))
        if isinstance(result, Refused):
            raise PageError(409, result.message)
        keep_grant(context.work, calendar_id, member.id, carried["grant"])
    notice = f"Connected. Callers are no longer offered {member.name}'s busy times."
    return _finished(read_and_show(page, backend.business(), calendar_id, notice))


def _reconnect(page: Page, calendar_id: str, grant: str, owned: list[OwnedCalendar]) -> Response:
    member, calendar = page.business.outside_calendars[calendar_id]
    if not calendar.needs_sign_in or calendar.calendar_id not in {each.id for each in owned}:
        raise CalendarError(f"That Google account does not own {member.name}'s calendar. Sign in with the right one.")
    with page.backend.writing(page.actor) as context:
        keep_grant(context.work, calendar_id, member.id, grant)
    return _finished(read_and_show(page, page.business, calendar_id, "Signed in again. The calendar has been read."))


def _introduction(page: Page, problem: str | None = None) -> Response:
    values = {"has_client": page.backend.settings.has_google_client, "way_back": _way_back(page), "fault": problem}
    return page.render("outside_calendars/google.html", 422 if problem else 200, **values)


def _choice(page: Page, typed: FormData, problem: str | None = None) -> Response:
    carried = _carried(page)
    if "grant" not in carried:
        return _introduction(page, _START_AGAIN)
    try:
        with _google(page) as google:
            owned = google.calendars(carried["grant"])
    except CalendarError as error:
        return _introduction(page, str(error))
    values = {"owned": owned, "typed": typed, "fault": problem, "may_write": "write" in carried}
    return page.render("outside_calendars/google_choice.html", 422 if problem else 200, **values)


@contextmanager
def _google(page: Page) -> Iterator[GoogleSignIn]:
    settings = page.backend.settings
    if not settings.has_google_client:
        raise CalendarError(NO_CLIENT)
    with closing(GuardedHttp(settings.allow_private_urls, settings.calendar_timeout_seconds)) as http:
        yield GoogleSignIn(settings, http)


def _way_back(page: Page) -> str:
    """To the host that has the login. Behind a proxy, only the setting knows that it is HTTPS."""
    here, public = page.request.url, page.backend.settings.public_url
    is_local = here.hostname in ("localhost", "127.0.0.1", "::1")
    return f"{public if public and not is_local else str(page.request.base_url).rstrip('/')}/calendars/google/back"


def _carrying(page: Page, response: Response, **values: str) -> Response:
    text = urlencode(values)
    set_cookie(response, page.request, _COOKIE, f"{_seal(page, text)}.{text.encode().hex()}", _SECONDS_TO_FINISH)
    return response


def _carried(page: Page) -> dict[str, str]:
    """Empty unless it was set under this very login, since a front desk's browser is shared."""
    seal, _, packed = page.request.cookies.get(_COOKIE, "").partition(".")
    try:
        text = bytes.fromhex(packed).decode()
    except ValueError:
        return {}
    return dict(parse_qsl(text)) if hmac.compare_digest(seal.encode(), _seal(page, text).encode()) else {}


def _seal(page: Page, text: str) -> str:
    return hmac.new(page.user.csrf_token.encode(), text.encode(), "sha256").hexdigest()


def _finished(response: Response) -> Response:
    response.delete_cookie(_COOKIE)
    return response
