"""What the API takes and gives."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer
from sqlmodel import col, select

from calendar_core.slots import Visit
from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.values import suggestion, to_e164
from receptionist.business.variants import Key
from receptionist.store.tables import Customer
from receptionist.tools.context import Instant, ToolContext
from receptionist.web.api.errors import ApiError

Status = Literal["requested", "confirmed", "cancelled", "completed", "no_show"]


def _iso_text(value: object) -> object:
    if not isinstance(value, str) or value[4:5] != "-":
        raise ValueError("must be ISO 8601 with an offset, such as 2027-01-19T15:00:00-05:00")
    return value


def _whole_minute(instant: datetime) -> datetime:
    if instant.second or instant.microsecond:
        raise ValueError("must be on a whole minute")
    return instant


Start = Annotated[Instant, BeforeValidator(_iso_text), AfterValidator(_whole_minute)]
LocalDate = Annotated[date, Field(ge=date(1971, 1, 1), le=date(2199, 12, 31))]
PhoneText = Annotated[str, Field(max_length=40)]
WithOffset = Annotated[datetime, PlainSerializer(datetime.isoformat, return_type=str)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class CustomerOut(BaseModel):
    name: str
    phone: str | None
    email: str | None


class WindowOut(BaseModel):
    start: WithOffset
    end: WithOffset


class BookingOut(BaseModel):
    """`status` is `requested`, `confirmed`, `cancelled`, `completed` or `no_show`. `price` is the quoted text, for one
    seat. Among the sources are `voice`, `assistant`, `online` and `online_unproven`.
    """

    id: str
    reference: str
    status: str
    service: str
    staff: str
    start: WithOffset
    end: WithOffset
    customer: CustomerOut
    source: str
    answers: dict[str, str]
    visit_id: str | None
    series_id: str | None
    variant: str | None
    add_ons: list[str]
    price: str | None
    address: str | None
    arrival_window: WindowOut | None
    session_id: str | None
    seats: int


class SlotOut(BaseModel):
    start: WithOffset
    end: WithOffset
    staff: str


def bookings_out(context: ToolContext, bookings: Sequence[Booking]) -> list[BookingOut]:
    query = select(Customer).where(col(Customer.id).in_({booking.customer_id for booking in bookings}))
    customers: dict[str | None, Customer] = {customer.id: customer for customer in context.work.session.exec(query)}
    return [_booking_out(context.business, booking, customers.get(booking.customer_id)) for booking in bookings]


def slot_out(business: Business, visit: Visit) -> SlotOut:
    zone = business.zone
    return SlotOut(start=visit[0].start.astimezone(zone), end=visit[-1].end.astimezone(zone), staff=visit[0].staff)


def service_in(business: Business, service_id: str, variant: str | None, add_ons: Sequence[str]) -> str:
    """The key for a service in that variant and with those add-ons."""
    if service := business.service(service_id):
        for name, given, known in (
            ("variant", [variant] if variant else [], [each.id for each in service.variants]),
            ("add_ons", add_ons, service.add_ons),
        ):
            if unknown := [each for each in given if each not in known]:
                raise ApiError(
                    422, "malformed", f'{name}: {service_id} has no "{unknown[0]}"; {suggestion(unknown[0], known)}'
                )
    return str(Key(service_id, variant, tuple(add_ons)))


def phone_in(business: Business, text: str | None) -> str | None:
    if not text:
        return None
    # An unescaped + in a query string arrives as a space.
    number = to_e164(f"+{text[1:]}" if text[0] == " " else text, business.country)
    if number is None:
        raise ApiError(422, "malformed", "phone: must be a whole number, such as +12025550123")
    return number


def _booking_out(business: Business, booking: Booking, customer: Customer | None) -> BookingOut:
    key, latest = Key.of(booking.service), booking.start_at + timedelta(minutes=booking.window_minutes)
    window = WindowOut(start=booking.start_at.astimezone(business.zone), end=latest.astimezone(business.zone))
    return BookingOut(
        id=booking.id,
        reference=booking.reference,
        status=booking.status,
        service=key.service,
        variant=key.variant,
        add_ons=list(key.add_ons),
        price=booking.price,
        address=booking.address,
        arrival_window=window if booking.window_minutes else None,
        staff=booking.staff,
        start=booking.start_at.astimezone(business.zone),
        end=booking.end_at.astimezone(business.zone),
        customer=CustomerOut(
            name=booking.name, phone=customer.phone if customer else None, email=customer.email if customer else None
        ),
        source=booking.source,
        answers=booking.answers,
        visit_id=booking.visit_id,
        series_id=booking.series_id,
        session_id=booking.session_id,
        seats=booking.seats,
    )
