"""The words that follow a change to a booking: what has changed, and whether its customer will hear of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from calendar_core.tables import Booking
from receptionist.events import BookingEvent
from receptionist.language.en.spoken import written_time
from receptionist.language.phrasing import written_phone
from receptionist.store import customers
from receptionist.tools.context import ToolContext
from receptionist.tools.deliveries import why_not_textable
from receptionist.web.pages.rendering import short_day
from receptionist.web.pages.shell import Page

NOT_TOLD = "was not told"


@dataclass(frozen=True)
class Reach:
    """How a booking's customer can be told."""

    by: str  # "a text", "an email", both, or nothing
    obstacle: str  # to a text
    phone: str | None


def reach_of(page: Page, context: ToolContext, booking: Booking, if_moved: bool = False) -> Reach:
    customer = customers.customer_of(context.work, booking)
    phone = customer.phone if customer else None
    if booking.end_at <= context.work.now and not if_moved:
        return Reach("", "the appointment is over", None)
    if phone is None:
        obstacle = "there is no phone number"
    elif not page.backend.texts_are_sent:
        obstacle = "texts are not set up"
    else:
        obstacle = in_a_sentence(why_not_textable(context.work, context.business, phone) or "")
    has_mail = customer and customer.email and page.backend.settings.smtp_host
    return Reach(" and ".join(["a text"] * (not obstacle) + ["an email"] * bool(has_mail)), obstacle, phone)


def is_being_told(page: Page, context: ToolContext, bookings: Sequence[Booking]) -> bool:
    """Of what this transaction has done to them."""
    ids = {booking.id for booking in bookings}
    events = (event for event in context.work.events if isinstance(event, BookingEvent) and event.booking_id in ids)
    return any(event.notify for event in events) and bool(reach_of(page, context, bookings[0]).by)


def told(page: Page, context: ToolContext, bookings: Sequence[Booking]) -> str:
    """A sentence for the notice. Call it in the transaction that changed them."""
    name, reach = bookings[0].name, reach_of(page, context, bookings[0])
    if is_being_told(page, context, bookings):
        return f"{name} will get {reach.by}."
    if reach.by:
        return f"{name} {NOT_TOLD}."
    number = f" Their number is {written_phone(reach.phone, context.business.country)}." if reach.phone else ""
    return f"{name} {NOT_TOLD}: {reach.obstacle}.{number}"


def decision_in_words(page: Page, context: ToolContext, decided: Sequence[Booking], approved: bool) -> str:
    done = "Approved." if approved else "Declined, so it keeps its old time." if decided[0].is_live else "Declined."
    return f"{done} {told(page, context, decided)}"


def changes_in_words(context: ToolContext, before: Booking, after: Booking) -> str:
    """For a notice: only where it has gone."""
    business, words = context.business, []
    if after.service != before.service:
        words.append(f"Changed to {business.service_name(after.service)}.")
    if after.start_at != before.start_at:
        same_day = business.rules.local_date(after.start_at) == business.rules.local_date(before.start_at)
        whom = f" with {business.staff_name(after.staff)}" if after.staff != before.staff else ""
        words.append(f"Moved to {when_in_words(context, after.start_at, with_day=not same_day)}{whom}.")
    elif after.staff != before.staff:
        words.append(f"Handed to {business.staff_name(after.staff)}.")
    if after.shape.minutes != before.shape.minutes:
        words.append(f"It now takes {after.shape.minutes} minutes.")
    return " ".join(words)


def when_in_words(context: ToolContext, instant: datetime, with_day: bool = True) -> str:
    day = short_day(context.business, instant, context.work.now)
    return f"{day}, " * with_day + written_time(instant.astimezone(context.business.zone).time())


def in_a_sentence(reason: str) -> str:
    return reason if reason.startswith(("Twilio", "SMTP")) else reason[:1].lower() + reason[1:]
