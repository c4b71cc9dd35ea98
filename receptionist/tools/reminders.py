"""When a visit is reminded of, and the outbox rows that wait for those instants."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby

from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.events import (
    Acknowledged,
    Approved,
    BlocksChanged,
    Booked,
    BusinessChanged,
    Cancelled,
    CustomerChanged,
    Event,
    Moved,
    Settled,
)
from receptionist.language.phrasing import words_of
from receptionist.notifications.wording import promised
from receptionist.store import customers, open_questions, outbox
from receptionist.store.business_versions import BusinessVersion
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import EventRecord, InboxItem
from receptionist.tools.context import Arguments, Id, ToolContext, tool

REMINDER = "reminder"  # the notice, and the kind of question that it opens
ACKNOWLEDGED = "acknowledged"  # the question once it has had a 1, since a 2 may still follow
DISPLACED = "It waits, since the appointment is in blocked or closed time"
REPLAN = "reminder_plan"
_HALF_HOUR = timedelta(minutes=30)
_UNCLEAR = select(InboxItem).where(InboxItem.kind == "cancel_unclear", col(InboxItem.done_at).is_(None))


def send_time(business: Business, start: datetime, hours: float) -> datetime:
    """Quiet hours put it off until they end or, if that is too late to be of use, bring it to before they begin."""
    due = start.astimezone(UTC) - timedelta(hours=hours)
    allowed = business.texts.outside_quiet_hours(due, business.zone)
    if allowed == due or allowed <= start - _HALF_HOUR:
        return allowed
    earlier = (due - _HALF_HOUR * step for step in range(1, 49))
    return next((each for each in earlier if business.texts.outside_quiet_hours(each, business.zone) == each), allowed)


def visits_with(work: UnitOfWork, business: Business, booking: Booking) -> list[list[Booking]]:
    """What is still confirmed of the booking's visit. A part that has moved to another day stands alone."""
    parts: Sequence[Booking] = [booking]
    if booking.visit_id:
        together = select(Booking).where(Booking.visit_id == booking.visit_id)
        parts = work.session.exec(together.order_by(col(Booking.start_at), col(Booking.id))).all()
    confirmed = (part for part in parts if part.status == "confirmed")
    return [list(day) for _, day in groupby(confirmed, key=lambda part: business.rules.local_date(part.start_at))]


def plan(work: UnitOfWork, business: Business, booking: Booking) -> None:
    """Make the waiting rows of the booking's visit match the calendar. Doing it twice changes nothing."""
    prefix = f"{REMINDER}:{booking.visit_id or booking.id}"
    firsts = [visit[0] for visit in visits_with(work, business, booking) if _is_to_be_reminded(work, visit[0])]
    wanted = {
        f"{prefix}:{first.start_at.timestamp():.0f}:{hours:g}": (first, hours)
        for first in firsts
        for hours in business.texts.reminder_hours
    }
    # A range, because LIKE would not use the key's index. A row that has been tried is left to its composer.
    untried = select(OutboxRow).where(
        col(OutboxRow.key).between(prefix, f"{prefix}z"), col(OutboxRow.first_tried_at).is_(None)
    )
    for row in work.session.exec(untried.with_for_update()).all():
        if row.key in wanted:
            first, hours = wanted[row.key]
            row.due_at = send_time(business, first.start_at, hours)
        else:
            work.session.delete(row)
    for key, (first, hours) in wanted.items():
        due = send_time(business, first.start_at, hours)
        if min(due, first.start_at.astimezone(UTC) - timedelta(hours=hours)) > work.now:
            payload = {"notice": REMINDER, "booking_id": first.id, "start": first.start_at.timestamp(), "hours": hours}
            outbox.enqueue(work, "text", key, payload, due=due)  # no lane, or it would hold up later texts


def coming(work: UnitOfWork, customer_id: str | None = None) -> Sequence[Booking]:
    query = select(Booking).where(Booking.status == "confirmed", Booking.start_at > work.now)
    return work.session.exec(query.where(Booking.customer_id == customer_id) if customer_id else query).all()


def may_want_to_cancel(work: UnitOfWork, booking_ids: Collection[str]) -> set[str]:
    """Those whose customer texted CANCEL, which only opts out. It lasts until staff close the item or change them."""
    return {item.booking_id for item in work.session.exec(_UNCLEAR) if item.booking_id} & set(booking_ids)


def replan_if_times_changed(work: UnitOfWork) -> None:
    """New reminder times apply to the bookings that exist. That can be many, so the worker does it."""
    versions = work.session.exec(select(BusinessVersion).order_by(col(BusinessVersion.id).desc()).limit(2)).all()
    times = [version.document.get("texts", {}) | {"zone": version.document["timezone"]} for version in versions]
    if any(times[0].get(key) != times[-1].get(key) for key in ("reminder_hours", "quiet_hours", "zone") if times):
        outbox.enqueue(work, REPLAN, f"{REPLAN}:{versions[0].id}", {})


@dataclass(frozen=True)
class FollowTheCalendar:
    """A subscriber."""

    business: Callable[[], Business]

    def __call__(self, work: UnitOfWork, event: Event) -> None:
        changed: Iterable[Booking] = ()
        if isinstance(event, BusinessChanged):
            replan_if_times_changed(work)
        elif isinstance(event, CustomerChanged):
            changed = coming(work, event.customer_id)  # they may have a number now
        elif isinstance(event, Booked | Approved | Moved | Cancelled):
            changed = [work.session.get_one(Booking, event.booking_id)]
        if isinstance(event, Moved | Cancelled):
            for kind in (REMINDER, ACKNOWLEDGED):
                open_questions.withdraw(work, kind, event.booking_id)
            for item in work.session.exec(_UNCLEAR.where(InboxItem.booking_id == event.booking_id)):
                item.done_at = work.now
        if isinstance(event, BlocksChanged | BusinessChanged | Settled | Moved | Cancelled):
            _release_held_reminders(work)
        for booking in changed:
            plan(work, self.business(), booking)


class Acknowledge(Arguments):
    booking_ids: tuple[Id, ...]


@tool
def acknowledge(context: ToolContext, arguments: Acknowledge) -> None:
    """The customer says that they are coming. The revision stays, since nothing about the booking has changed."""
    for booking_id in arguments.booking_ids:
        booking = context.work.session.get_one(Booking, booking_id)
        if booking.acknowledged_at is None:
            booking.acknowledged_at = context.work.now
            context.record(Acknowledged(booking_id=booking.id, revision=booking.revision, notify=False))


def _release_held_reminders(work: UnitOfWork) -> None:
    held = select(InboxItem, Booking).where(
        InboxItem.kind == "reminder_held", col(InboxItem.done_at).is_(None), Booking.id == InboxItem.booking_id
    )
    settled = [item for item, booking in work.session.exec(held) if booking.displacement != "open"]
    for item in settled:
        item.done_at = work.now
    if settled:
        outbox.reschedule(work, DISPLACED, work.now)


def was_made_quietly(work: UnitOfWork, booking: Booking) -> bool:
    """In a rehearsal, or by staff who chose to send no text."""
    made = select(EventRecord).where(EventRecord.booking_id == booking.id, EventRecord.kind == Booked.__name__)
    record = work.session.exec(made).first()
    return record is not None and booking.source != "import" and not record.data["notify"]


def _is_to_be_reminded(work: UnitOfWork, booking: Booking) -> bool:
    customer = customers.customer_of(work, booking)
    return booking.start_at > work.now and bool(customer and customer.phone) and not was_made_quietly(work, booking)


def label_of(business: Business, first: Booking) -> str:
    """How a text names the visit that a reply is about."""
    key, service = (
        "reply.label_unnamed" if business.privacy.discreet else "reply.label",
        business.service_name(first.service),
    )
    return words_of(business)(key, name=first.name.split()[0], service=service, start=promised(business, first))
