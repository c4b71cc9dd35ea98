"""The unguessable address of a booking's own page."""

import secrets
from datetime import timedelta

from sqlmodel import Field, SQLModel, select

from calendar_core.tables import Booking
from receptionist.store.database import UnitOfWork

_WORKS_AFTER_THE_APPOINTMENT = timedelta(days=30)


class BookingLink(SQLModel, table=True):
    """Kept as it is, not hashed, because every text about the booking carries the same link."""

    token: str = Field(primary_key=True)
    booking_id: str = Field(foreign_key="booking.id", unique=True)


def link_for(work: UnitOfWork, booking_id: str) -> str:
    """The token, which is made on first use, so call it in a write."""
    work.lock(f"link:{booking_id}")
    link = work.session.exec(select(BookingLink).where(BookingLink.booking_id == booking_id)).first()
    if link is None:
        link = BookingLink(token=secrets.token_hex(12), booking_id=booking_id)
        work.session.add(link)
    return link.token


def address_of(work: UnitOfWork, public_url: str | None, booking_id: str) -> str:
    """Empty when the server has no public address."""
    return f"{public_url}/b/{link_for(work, booking_id)}" if public_url else ""


def booking_for(work: UnitOfWork, token: str) -> Booking | None:
    link = work.session.get(BookingLink, token) if token.isalnum() else None
    booking = work.session.get(Booking, link.booking_id) if link else None
    is_current = booking and booking.customer_id and booking.end_at > work.now - _WORKS_AFTER_THE_APPOINTMENT
    return booking if is_current else None
