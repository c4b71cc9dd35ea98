"""Who waits for a time, and what each has been offered."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON, and_, bindparam, func, or_
from sqlmodel import Field, SQLModel, col, select

from calendar_core.tables import new_id
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Customer


class WaitlistEntry(SQLModel, table=True):
    """Waiting does not make someone a customer, which would count as having been before."""

    __tablename__ = "waitlist_entry"

    id: str = Field(default_factory=new_id, primary_key=True)
    position: int
    name: str
    phone: str = Field(index=True)
    customer_id: str | None = Field(default=None, index=True)
    wish: dict[str, Any] = Field(sa_type=JSON)
    added_by_staff: bool = False
    last_day: date
    created_at: datetime


class WaitlistOffer(SQLModel, table=True):
    """Its id is also the holder of the time on the calendar."""

    __tablename__ = "waitlist_offer"

    id: str = Field(default_factory=new_id, primary_key=True)
    entry_id: str = Field(index=True)
    opening: dict[str, Any] = Field(sa_type=JSON)  # the freed time that it came from
    start_at: datetime
    staff: list[str] = Field(sa_type=JSON)  # one for each service
    expires_at: datetime
    closed_at: datetime | None = None


_OPEN_OFFER = select(WaitlistOffer.id).where(
    WaitlistOffer.entry_id == WaitlistEntry.id,
    WaitlistEntry.phone == bindparam("phone"),
    col(WaitlistOffer.closed_at).is_(None),
)


def offer_to(work: UnitOfWork, phone: str) -> str | None:
    """The id of the waitlist's offer that this number is deciding on."""
    return work.session.exec(_OPEN_OFFER, params={"phone": phone}).first()


def open_offers(work: UnitOfWork) -> dict[str, WaitlistOffer]:
    """By entry."""
    live = select(WaitlistOffer).where(col(WaitlistOffer.closed_at).is_(None), WaitlistOffer.expires_at > work.now)
    return {offer.entry_id: offer for offer in work.session.exec(live)}


def entries_of(work: UnitOfWork, customer: Customer, phones: Sequence[str] = ()) -> Sequence[WaitlistEntry]:
    """With those made before they became a customer, and any on `phones`."""
    by_name = and_(
        col(WaitlistEntry.phone) == customer.phone, func.lower(WaitlistEntry.name) == func.lower(customer.name)
    )
    theirs = or_(col(WaitlistEntry.customer_id) == customer.id, by_name, col(WaitlistEntry.phone).in_(phones))
    return work.session.exec(select(WaitlistEntry).where(theirs)).all()


def offers_to(work: UnitOfWork, entry: WaitlistEntry) -> Sequence[WaitlistOffer]:
    return work.session.exec(select(WaitlistOffer).where(WaitlistOffer.entry_id == entry.id)).all()
