"""What happened after a backup, and must not be forgotten or done again when it is restored."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, delete, func
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from calendar_core.tables import Booking, new_id
from receptionist.store.accounts import Account
from receptionist.store.booking_links import BookingLink
from receptionist.store.business_versions import BusinessVersion
from receptionist.store.erased_ids import ERASURE
from receptionist.store.outbox import MAY_HAVE_GONE, Delivery, OutboxRow
from receptionist.store.tables import Customer, EventRecord, InboxItem, PhoneLine
from receptionist.store.tokens import Token

_NEVER_ARRIVED = ("unsent", "failed", "undelivered")


@dataclass(frozen=True)
class Undone:
    bookings: int  # made or changed after the backup


def doubt_due_texts(restored: Connection, now: datetime) -> None:
    with Session(restored) as session:
        for row in session.exec(select(OutboxRow).where(OutboxRow.state == "pending")):
            row.lease_until = None
            if row.kind == "text" and row.due_at <= now:
                row.payload = row.payload | {MAY_HAVE_GONE: True}
        session.commit()


def queue_erasures(restored: Connection, ids: Collection[str], now: datetime) -> None:
    """They travel with the database, so whichever process opens it next erases before it sends anything."""
    if ids:
        with Session(restored) as session:
            key, payload = f"{ERASURE}:restored-{new_id()}", {"ids": sorted(ids)}
            session.add(OutboxRow(kind=ERASURE, key=key, payload=payload, due_at=now, created_at=now))
            session.commit()


def carry_over(replaced: Connection, restored: Connection, now: datetime) -> Undone:
    """`replaced` may be of an older release, so only columns that every release has had are read from it."""
    with Session(replaced) as later, Session(restored) as session:
        last_event = session.exec(select(func.max(EventRecord.id))).one() or 0
        _carry_what_was_sent(later, session)
        _carry_opt_outs(later, session)
        _carry_links(later, session)
        changed = select(EventRecord.booking_id).where(
            col(EventRecord.id) > last_event, col(EventRecord.booking_id).is_not(None)
        )
        if _is_the_same_installation(later, session):
            _carry_access(later, session)
            _carry_corrections(later, session, last_event)
            _list_undone_bookings(later, session, changed, now)
        undone = Undone(bookings=len(set(later.exec(changed))))
        session.commit()
        return undone


def _is_the_same_installation(later: Session, session: Session) -> bool:
    began = select(func.min(BusinessVersion.created_at))
    return later.exec(began).one() == session.exec(began).one()


def _carry_access(later: Session, session: Session) -> None:
    """Somebody who has left, or a password or a feed's link that leaked, must not come back."""
    accounts = later.exec(select(Account)).all()
    if accounts:
        session.exec(delete(Account))
        session.add_all(Account(**account.model_dump()) for account in accounts)
    live = set(later.exec(select(Token.digest)))
    for token in session.exec(select(Token)).all():
        if token.digest not in live:
            session.delete(token)


def _carry_corrections(later: Session, session: Session, last_event: int) -> None:
    """Or reminders would go to a wrong number again."""
    since = select(EventRecord.data).where(col(EventRecord.id) > last_event, EventRecord.kind == "CustomerChanged")
    for customer_id in {change["customer_id"] for change in later.exec(since)}:
        details = later.exec(select(Customer.phone, Customer.email).where(Customer.id == customer_id)).first()
        if details and (customer := session.get(Customer, customer_id)):
            customer.phone, customer.email = details


def _list_undone_bookings(later: Session, session: Session, changed: SelectOfScalar[Any], now: datetime) -> None:
    """These customers believe something that the calendar no longer says."""
    version = session.exec(select(BusinessVersion).order_by(col(BusinessVersion.id).desc())).first()
    zone = ZoneInfo(version.document["timezone"]) if version else UTC
    listed = [each for key in ("services", "staff") for each in version.document.get(key, [])] if version else []
    names = {each.get("id"): each.get("name") for each in listed}
    facts = select(Booking.id, Booking.status, Booking.start_at, Booking.staff).add_columns(
        col(Booking.service), col(Customer.name), col(Customer.phone)
    )
    theirs = facts.join(Customer, col(Customer.id) == Booking.customer_id).where(col(Booking.id).in_(changed))
    for booking_id, status, start, staff, service, name, phone in later.connection().execute(theirs):
        was = session.get(Booking, booking_id)
        if max(start, was.start_at if was else start) <= now or (was is None and status == "cancelled"):
            continue
        if was is None or (was.status, was.start_at, was.staff) != (status, start, staff):
            text = (
                f"A backup was restored, which {'undid a change to' if was else 'removed'} this booking. "
                f"Before that it was {status}: {names.get(service, service)} with {names.get(staff, staff)} "
                f"on {start.astimezone(zone):%a %d %b %Y at %H:%M}. Enter that again, or ring them."
            )
            about = was.id if was else None
            session.add(InboxItem(kind="undone", text=text, name=name, phone=phone, booking_id=about, created_at=now))


def _carry_what_was_sent(later: Session, session: Session) -> None:
    waiting = select(OutboxRow).where(
        OutboxRow.state == "pending", col(OutboxRow.kind).in_(("text", "email", "webhook"))
    )
    for row in session.exec(waiting).all():
        same = later.exec(select(OutboxRow).where(OutboxRow.key == row.key)).first()
        if same is None:
            continue
        delivery = later.get(Delivery, same.id)
        if delivery and delivery.body and delivery.status not in _NEVER_ARRIVED:
            # It stays pending: the worker finds that it has gone, and then awaits the reply to a reminder or an offer.
            row.provider_id = same.provider_id
            session.merge(Delivery.model_validate(delivery.model_dump() | {"outbox_id": row.id}))
        elif same.state == "done":
            row.state, row.provider_id, row.finished_at = "done", same.provider_id, same.finished_at


def _carry_opt_outs(later: Session, session: Session) -> None:
    opted_out = select(PhoneLine.number, PhoneLine.opted_out_at).where(col(PhoneLine.opted_out_at).is_not(None))
    for number, since in later.exec(opted_out):
        line = session.get(PhoneLine, number) or PhoneLine(number=number)
        line.opted_out_at = since
        session.add(line)


def _carry_links(later: Session, session: Session) -> None:
    """So that the links in texts which have gone still open, and those that were ended stay dead."""
    links = {link.booking_id: link.token for link in later.exec(select(BookingLink))}
    in_both = set(later.exec(select(Booking.id))) & set(session.exec(select(Booking.id)))
    for link in session.exec(select(BookingLink)).all():
        if link.booking_id in in_both and links.pop(link.booking_id, None) != link.token:
            session.delete(link)  # the number was corrected since, so a new link must not go to the old one
    session.add_all(BookingLink(token=token, booking_id=each) for each, token in links.items() if each in in_both)
