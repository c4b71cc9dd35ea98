"""Finding customers, and all that is on file about one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, or_
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.store import batches
from receptionist.store.database import UnitOfWork
from receptionist.store.name_search import Folded, customer_matches, fold
from receptionist.store.tables import Conversation, Customer, EventRecord, FormerDetails, InboxItem, TurnRecord


@dataclass(frozen=True)
class Identifiers:
    """The names, numbers and addresses, present and former, that no other customer has."""

    names: set[str]  # of two words or more, since a first name could be anybody's
    phones: set[str]
    emails: set[str]
    shared_phones: set[str]


@dataclass(frozen=True)
class History:
    customer: Customer
    former: Sequence[FormerDetails]
    identifiers: Identifiers
    bookings: Sequence[Booking]
    conversations: Sequence[Conversation]
    inbox: Sequence[InboxItem]


def search(work: UnitOfWork, typed: str, limit: int, offset: int = 0) -> Sequence[Customer]:
    query = select(Customer).where(customer_matches(typed)).order_by(Folded(col(Customer.name)), col(Customer.id))
    return work.session.exec(query.limit(limit).offset(offset)).all()


def last_and_next_visits(
    work: UnitOfWork, ids: Sequence[str]
) -> dict[str | None, tuple[datetime | None, datetime | None]]:
    start, is_over = col(Booking.start_at), col(Booking.end_at) <= work.now
    query = select(Booking.customer_id, func.max(start).filter(is_over), func.min(start).filter(~is_over))
    query = query.where(col(Booking.customer_id).in_(ids), col(Booking.status).not_in(("cancelled", "no_show")))
    return {whose: (last, then) for whose, last, then in work.session.exec(query.group_by(col(Booking.customer_id)))}


def likely_duplicates(work: UnitOfWork, customer: Customer) -> Sequence[Customer]:
    alike = [Folded(col(Customer.name)) == fold(customer.name)]
    if customer.phone:
        alike.append(col(Customer.phone) == customer.phone)
    if customer.email:
        alike.append(func.lower(Customer.email) == func.lower(customer.email))
    return work.session.exec(select(Customer).where(Customer.id != customer.id, or_(*alike)).limit(20)).all()


def history_of(work: UnitOfWork, customer: Customer, whole_household: bool = False) -> History:
    """A number that several customers share says nothing of who rang, so it counts only for `whole_household`."""
    session = work.session
    former = session.exec(select(FormerDetails).where(FormerDetails.customer_id == customer.id)).all()
    known = identifiers_of(work, customer, former)
    phones = known.phones | {customer.phone} if whole_household and customer.phone else known.phones
    booking_ids = select(Booking.id).where(Booking.customer_id == customer.id)
    theirs = col(Conversation.id).in_(
        batches.find(work, col(Conversation.id), conversations_of(booking_ids, known, phones))
    )
    left_by_them = or_(
        col(InboxItem.booking_id).in_(booking_ids),
        and_(
            col(InboxItem.booking_id).is_(None),
            or_(
                col(InboxItem.conversation_id).in_(select(Conversation.id).where(theirs)),
                col(InboxItem.phone).in_(known.phones),
                col(InboxItem.email).in_(known.emails),
            ),
        ),
    )
    bookings = select(Booking).where(Booking.customer_id == customer.id).order_by(col(Booking.start_at).desc())
    return History(
        customer,
        former,
        known,
        session.exec(bookings).all(),
        session.exec(select(Conversation).where(theirs).order_by(col(Conversation.started_at).desc())).all(),
        session.exec(select(InboxItem).where(left_by_them).order_by(col(InboxItem.created_at).desc())).all(),
    )


def conversations_of(
    booking_ids: Sequence[str] | Select[Any], known: Identifiers, phones: set[str]
) -> ColumnElement[bool]:
    caller = col(Conversation.state)["caller"]
    return or_(
        col(Conversation.id).in_(
            select(EventRecord.conversation_id).where(col(EventRecord.booking_id).in_(booking_ids))
        ),
        col(Conversation.phone).in_(phones),
        caller["phone"].as_string().in_(phones),
        caller["email"].as_string().in_(known.emails),
        and_(
            func.lower(caller["name"].as_string()).in_([func.lower(name) for name in known.names]),
            or_(col(Conversation.phone).is_(None), col(Conversation.phone).in_(known.shared_phones)),
        ),
    )


def turns_of(work: UnitOfWork, conversation_id: str) -> Sequence[TurnRecord]:
    turns = select(TurnRecord).where(TurnRecord.conversation_id == conversation_id)
    return work.session.exec(turns.order_by(col(TurnRecord.number))).all()


def identifiers_of(work: UnitOfWork, customer: Customer, former: Sequence[FormerDetails]) -> Identifiers:
    def is_unique(same: ColumnElement[bool]) -> bool:
        return work.session.exec(select(Customer.id).where(Customer.id != customer.id, same)).first() is None

    records: list[Customer | FormerDetails] = [customer, *former]
    names = {record.name for record in records if " " in record.name}
    phones = {record.phone for record in records if record.phone}
    emails = {record.email for record in records if record.email}
    shared = {phone for phone in phones if not is_unique(col(Customer.phone) == phone)}
    return Identifiers(
        names={name for name in names if is_unique(func.lower(Customer.name) == func.lower(name))},
        phones=phones - shared,
        emails={email for email in emails if is_unique(func.lower(Customer.email) == func.lower(email))},
        shared_phones=shared,
    )
