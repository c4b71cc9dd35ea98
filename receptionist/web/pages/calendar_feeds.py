"""Private calendar feeds, and the page that hands out their links."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse, Response

from receptionist.data_transfer.feeds import staff_feed
from receptionist.tools.calendar_feeds import FeedLink, feed_owner, reset_feed, staff_with_feeds, stop_feed
from receptionist.tools.context import Refused
from receptionist.web.backend import BackendDep
from receptionist.web.forms.revisions import Stale
from receptionist.web.pages.shell import FormDep, OwnerPageDep, Page, PageError, field

router = APIRouter()


@router.get("/feeds")
def list_feeds(page: OwnerPageDep) -> Response:
    return _list(page, {})


@router.post("/feeds")
def make_link(page: OwnerPageDep, form: FormDep) -> Response:
    """No redirect: this is the only time that the link can be shown."""
    link = _link(page, field(form, "staff"))
    with page.backend.writing(page.actor) as context:
        if "first" in form and link.staff in staff_with_feeds(context.work):
            raise Stale("Somebody has made this link since you opened the page, and it still works.")
        if isinstance(secret := reset_feed(context, link), Refused):
            raise PageError(422, secret.message)
    base = page.backend.settings.public_url or str(page.request.base_url)
    return _list(page, {link.staff: f"{base.rstrip('/')}/feeds/{secret}.ics"})


@router.post("/feeds/stop")
def stop_link(page: OwnerPageDep, form: FormDep) -> Response:
    link = _link(page, field(form, "staff"))
    with page.backend.writing(page.actor) as context:
        stop_feed(context, link)
    return page.redirect("/feeds", f"The link for {page.business.staff_name(link.staff)} no longer works.")


@router.get("/feeds/{secret}.ics")
def feed(secret: str, backend: BackendDep) -> Response:
    """Calendar apps cannot log in, so the link is the credential."""
    business = backend.business()
    with backend.database.read() as work:
        staff = feed_owner(work, secret)
    if staff is None or business.member(staff) is None:
        return PlainTextResponse("There is no such calendar.", 404)
    headers = {"Cache-Control": "private, no-store", "X-Robots-Tag": "noindex"}
    return Response(staff_feed(backend.database, business, staff), media_type="text/calendar", headers=headers)


def _link(page: Page, staff: str) -> FeedLink:
    if page.business.member(staff) is None:
        raise PageError(404, "There is no such staff member.")
    return FeedLink(staff=staff)


def _list(page: Page, links: dict[str, str]) -> Response:
    with page.backend.database.read() as work:
        active = staff_with_feeds(work)
    return page.render("import_export/feeds.html", active=active, links=links)
