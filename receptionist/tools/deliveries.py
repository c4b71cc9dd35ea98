"""What the carrier reports of a text, who can be texted, and what staff do about the rest."""

from datetime import datetime, timedelta

import phonenumbers
from sqlalchemy import bindparam
from sqlmodel import col, select

from calendar_core.tables import LIVE_STATUSES, Booking
from receptionist.business import Business
from receptionist.store import customers, outbox
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import Attempt, Delivery, OutboxRow
from receptionist.store.tables import Customer, EventRecord, InboxItem
from receptionist.store.waitlist import WaitlistEntry, WaitlistOffer
from receptionist.tools import account_faults, inbox, text_budgets
from receptionist.tools.context import Arguments, Refused, ToolContext, tool
from receptionist.tools.notifying import record_opt_out

_OPTED_OUT = 21610
_CANNOT_TAKE_TEXTS = (21211, 21614, 30006)
_WORTH_ONE_MORE_TRY = (30003, 30008)
ALERT_SOMEBODY_ELSE = "alert_again"  # a kind of outbox row
REPLY = "reply"  # the notice of a row whose text left in a webhook's answer
_FAILED = ("undelivered", "failed")
_RESEND_AFTER = timedelta(minutes=15)
# Reports arrive in any order, so a status only moves forward.
_PROGRESS = {"sending": 0, "accepted": 1, "queued": 1, "sent": 2, "delivered": 3, "undelivered": 3, "failed": 3}
_ROW_OF_CALLBACK = select(Delivery.outbox_id).where(Delivery.callback_key == bindparam("key"))
_MEANINGS = {
    21211: "The number is not valid",
    21408: "Your Twilio account may not text this country; see its geo permissions",
    21608: "Your Twilio account is a trial or has no approved customer profile in Trust Hub, so it can text only "
    "numbers that you have verified",
    _OPTED_OUT: "They opted out of texts",
    21614: "The number cannot take texts",
    30003: "Their phone could not be reached",
    30004: "Their carrier blocked the text",
    30005: "The number is not in use",
    30006: "The number is a landline",
    30007: "Their carrier filtered the text as spam",
}


def explain(code: int | None, otherwise: str) -> str:
    return f"{_MEANINGS[code]} (error {code})" if code in _MEANINGS and code else otherwise


def why_not_textable(work: UnitOfWork, business: Business, number: str) -> str | None:
    if not is_in_a_texted_country(business, number):
        return "Texts are not sent to that country"
    return customers.why_not_textable(work, number)


def would_go_now(work: UnitOfWork, business: Business, number: str) -> bool:
    """Whether neither a cap nor a fault of the account would stop a text about a booking."""
    return not account_faults.pause_of(work, "text") and text_budgets.has_room(work, business, "notice", number)


def is_in_a_texted_country(business: Business, number: str) -> bool:
    allowed = business.texts.countries or (business.country,)
    parsed = phonenumbers.parse(number)
    # +1 also covers Caribbean countries whose numbers are a favourite of toll fraud.
    region = phonenumbers.region_code_for_number(parsed) or phonenumbers.region_code_for_country_code(
        parsed.country_code or 0
    )
    return region in allowed


def note_status(
    work: UnitOfWork, callback_key: str, status: str, code: int | None = None, message_id: str | None = None
) -> None:
    """A report may come twice, out of order, or before the answer to the request that sent the text."""
    outbox_id = work.session.exec(_ROW_OF_CALLBACK, params={"key": callback_key}).first()
    row = work.session.get(OutboxRow, outbox_id, with_for_update=True) if outbox_id else None
    delivery = work.session.get(Delivery, outbox_id) if row else None
    if row is None or delivery is None or _PROGRESS.get(status, 0) <= _PROGRESS.get(delivery.status, 3):
        return
    delivery.status, delivery.error_code, delivery.updated_at = status, code, work.now
    row.provider_id = message_id or row.provider_id
    if status == "queued":
        return
    has_failed = status in _FAILED
    detail = explain(code, f"The carrier could not deliver it (error {code})") if has_failed else None
    work.session.add(Attempt(outbox_id=delivery.outbox_id, state=status, detail=detail, created_at=work.now))
    if not has_failed:
        if row.state == "dead":
            _it_went_after_all(work, row)
        if status == "delivered":
            account_faults.note_success(work, row, is_delivered=True)
        return
    if cause := account_faults.cause_of(code):
        _send_again(row, delivery, work.now)
        row.attempts = 0
        account_faults.note_fault(work, row, cause)
        return
    row.last_error = detail
    if code in _WORTH_ONE_MORE_TRY and not delivery.resends:
        _send_again(row, delivery, work.now + _RESEND_AFTER)
        row.lane = None  # or it would hold up the booking's later texts
        return
    _learn_from(work, delivery.phone, code)
    row.state, row.finished_at, row.lease_until = "dead", work.now, None
    tell_staff_of_failure(work, row)


def spare_if_reported(work: UnitOfWork, outbox_id: int) -> None:
    """A last try that got no answer is no failure if the carrier has meanwhile reported the text as sent."""
    row, delivery = work.session.get_one(OutboxRow, outbox_id), work.session.get(Delivery, outbox_id)
    if row.state == "dead" and delivery and delivery.status in ("sent", "delivered"):
        row.state, row.last_error = "done", None


def note_refusal(work: UnitOfWork, refused: Delivery, code: int | None) -> None:
    """Twilio would not take the text at all."""
    if delivery := work.session.get(Delivery, refused.outbox_id):
        delivery.status, delivery.error_code, delivery.updated_at = "failed", code, work.now
    _learn_from(work, refused.phone, code)


def tell_staff_of_failure(work: UnitOfWork, row: OutboxRow) -> None:
    if row.payload.get("notice") == "booking_code":
        return  # a visitor mistyped their number, and their page says what to do
    _pass_on(work, row)
    what = f"{row.payload['notice'].replace('_', ' ')} {row.kind}" if "notice" in row.payload else row.kind
    delivery, about = work.session.get(Delivery, row.id), _whom_it_is_about(work, row)
    if delivery and delivery.phone != about.setdefault("phone", delivery.phone):
        what += f" to {delivery.phone}"
    text = f"The {what} could not be sent. {row.last_error}."
    if "offer_id" in row.payload:
        text += " The time goes to the next person on the waitlist."
    inbox.close_about_message(work, row)
    note = inbox.LeaveForStaff.model_validate(about | {"kind": "text_failed", "text": text})
    inbox.add_item(work, note).outbox_id = row.id


def note_unsendable(work: UnitOfWork, outbox_id: int | None) -> None:
    """For a number that takes no texts. What staff changed or decided is news that somebody must ring with."""
    row = work.session.get_one(OutboxRow, outbox_id)
    by_others = select(EventRecord.id).where(
        EventRecord.booking_id == row.payload.get("booking_id", ""),
        EventRecord.created_at == row.created_at,
        EventRecord.kind != "Booked",
        col(EventRecord.actor).in_(("staff", "system")),
    )
    if "revision" in row.payload and work.session.exec(by_others).first():
        tell_staff_of_failure(work, row)
    else:
        _pass_on(work, row)


def _pass_on(work: UnitOfWork, row: OutboxRow) -> None:
    """An offer or an alert that did not arrive goes to whoever is next."""
    if row.kind == "text" and (offer_id := row.payload.get("offer_id")):
        outbox.enqueue(work, "waitlist", f"waitlist:failed:{offer_id}", {"offer_id": offer_id})
    elif row.kind == "text" and "recipient" in row.payload:
        payload = {"key": row.key.rpartition(":")[0], "alert": row.payload}
        outbox.enqueue(work, ALERT_SOMEBODY_ELSE, f"{ALERT_SOMEBODY_ELSE}:{row.id}", payload)


def _whom_it_is_about(work: UnitOfWork, row: OutboxRow) -> dict[str, str]:
    """Those of `name`, `phone` and `booking_id` that are known."""
    payload, get = row.payload, work.session.get
    offer = get(WaitlistOffer, payload["offer_id"]) if "offer_id" in payload else None
    item = get(InboxItem, payload["item_id"]) if "item_id" in payload else None
    booking_id = payload.get("booking_id") or payload.get("about") or payload.get("data", {}).get("id")
    about: dict[str, str | None] = {}
    if offer and (entry := get(WaitlistEntry, offer.entry_id)):
        about = {"name": entry.name, "phone": entry.phone}
    elif item:
        about = {"name": item.name, "phone": item.phone, "booking_id": item.booking_id}
    elif booking_id and (booking := get(Booking, booking_id)):
        customer = customers.customer_of(work, booking)
        about = {"name": booking.name, "phone": customer.phone if customer else None, "booking_id": booking.id}
    return {key: value for key, value in about.items() if value}


class Retry(Arguments):
    outbox_id: int


@tool
def retry(context: ToolContext, arguments: Retry) -> OutboxRow | Refused:
    """Give a dead or unsent row a fresh set of tries. One whose outcome is unknown is still looked up first."""
    work = context.work
    row = None if context.actor.is_customer else work.session.get(OutboxRow, arguments.outbox_id, with_for_update=True)
    if row is None or row.state not in ("dead", "not_sent"):
        return Refused("not_retryable")
    delivery = work.session.get(Delivery, row.id)
    _send_again(row, delivery if delivery and delivery.status in _FAILED else None, work.now)
    row.attempts = 0
    return row


def people_to_ring(work: UnitOfWork, business: Business, days: int = 7) -> list[tuple[Booking, str, str]]:
    """The coming bookings of customers who cannot be texted, each with their number and the reason."""
    coming = (
        select(Booking, Customer.phone)
        .join(Customer, col(Customer.id) == Booking.customer_id)
        .where(
            col(Booking.status).in_(LIVE_STATUSES), col(Booking.start_at).between(work.now, work.now + timedelta(days))
        )
        .order_by(col(Booking.start_at))
    )
    found = ((booking, phone) for booking, phone in work.session.exec(coming).all() if phone)
    return [(booking, phone, why) for booking, phone in found if (why := why_not_textable(work, business, phone))]


def _it_went_after_all(work: UnitOfWork, row: OutboxRow) -> None:
    row.state, row.last_error = "done", None
    inbox.close_about_message(work, row)


def _send_again(row: OutboxRow, failed: Delivery | None, due: datetime) -> None:
    row.state, row.due_at, row.finished_at, row.lease_until = "pending", due, None, None
    if failed:
        row.attempts += 1  # so that a try which is still in flight no longer settles the row
        failed.status, failed.resends = "unsent", failed.resends + 1


def _learn_from(work: UnitOfWork, phone: str, code: int | None) -> None:
    if code == _OPTED_OUT:
        record_opt_out(work, phone)
    elif code in _CANNOT_TAKE_TEXTS:
        customers.line_for_update(work, phone).unreachable = _MEANINGS[code]
