"""All that needs a person."""

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import ValidationError
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.store.tables import InboxItem
from receptionist.tools.business import AddFaq, add_faq
from receptionist.tools.context import Id, Refused, ToolContext
from receptionist.tools.inbox import MarkDone, mark_done
from receptionist.tools.outside_calendars import RestoreMirror, restore_mirror
from receptionist.tools.requests import DecideRequest, decide_request
from receptionist.web.forms.revisions import Stale
from receptionist.web.pages.change_notices import decision_in_words
from receptionist.web.pages.shell import FormDep, OwnerPageDep, PageDep, PageError, field

router = APIRouter()

_SHOWN = 200
_TITLES = {
    "message": "Message",
    "request": "Request to approve",
    "question": "Unanswered question",
    "unsure_name": "Name to check",
    "gave_up": "Caller who gave up",
    "missed_call": "Missed call",
    "running_late": "Running late",
    "emergency": "Caller reported an emergency",
    "urgent": "Urgent call",
    "reminder_held": "Customer to ring",
    "undone": "Undone by a restore",
    "cancel_unclear": "May want to cancel",
    "account_fault": "Sending is paused",
    "opt_out": "Texts stopped",
    "text_failed": "Text not sent",
    "calendar_doubt": "Outside calendar is unclear",
    "calendar_stale": "Outside calendar out of date",
    "calendar_collision": "Clash with an outside calendar",
    "mirror_changed": "Booking changed in an outside calendar",
    "displaced": "Bookings in blocked or closed time",
    "lead": "Lead",
    "incomplete": "A booking lacks a detail",
    "backup_failed": "Backup failed",
    "mirror_failed": "Bookings not copied to an outside calendar",
}


@router.get("/inbox")
def inbox(page: PageDep, done: bool = False) -> Response:
    done_at = col(InboxItem.done_at)
    query = select(InboxItem).limit(_SHOWN + 1)
    if done:
        query = query.where(done_at.is_not(None)).order_by(done_at.desc())
    else:
        query = query.where(done_at.is_(None)).order_by(col(InboxItem.urgent).desc(), col(InboxItem.created_at).desc())
    with page.backend.database.read() as work:
        items = work.session.exec(query).all()
        about = work.session.exec(select(Booking).where(col(Booking.id).in_({item.booking_id for item in items})))
        bookings = {booking.id: booking for booking in about}
    is_cut_short = len(items) > _SHOWN
    return page.render(
        "inbox.html", items=items[:_SHOWN], bookings=bookings, done=done, titles=_TITLES, is_cut_short=is_cut_short
    )


@router.post("/inbox/{item_id}")
def mark(page: PageDep, item_id: Id, form: FormDep) -> Response:
    with page.backend.writing(page.actor) as context:
        _mark(context, item_id, field(form, "done") != "no")
    return page.redirect("/inbox")


@router.post("/inbox/{item_id}/decision")
def decide(page: PageDep, item_id: Id, form: FormDep) -> Response:
    approved = field(form, "approved") == "yes"
    with page.backend.writing(page.actor) as context:
        item = _mark(context, item_id)
        result = decide_request(context, DecideRequest(booking_id=item.booking_id or "none", approved=approved))
        if isinstance(result, Refused):
            raise PageError(409, result.message)
        notice = decision_in_words(page, context, result, approved)
    return page.redirect("/inbox", notice)


@router.post("/inbox/{item_id}/restore")
def restore(page: PageDep, item_id: Id) -> Response:
    with page.backend.writing(page.actor) as context:
        item = _mark(context, item_id)
        result = restore_mirror(context, RestoreMirror(booking_id=item.booking_id, item_id=item.id))
        if isinstance(result, Refused):
            raise PageError(409, result.message)
    return page.redirect("/inbox", "The outside calendar will be put back to match the booking.")


@router.post("/inbox/{item_id}/faq")
def answer_from_now_on(page: OwnerPageDep, item_id: Id, form: FormDep) -> Response:
    try:
        entry = AddFaq(question=field(form, "question"), answer=field(form, "answer"))
    except ValidationError:
        raise Stale("Fill in a question and an answer, each of at most 600 characters.") from None
    with page.backend.writing(page.actor) as context:
        _mark(context, item_id)
        if isinstance(result := add_faq(context, entry), Refused):
            raise Stale(result.message)
    return page.redirect("/inbox", "The receptionist will give that answer from now on.")


def _mark(context: ToolContext, item_id: str, done: bool = True) -> InboxItem:
    item = mark_done(context, MarkDone(item_id=item_id, done=done))
    if isinstance(item, Refused):
        raise PageError(404, "That item is no longer in the inbox.")
    return item
