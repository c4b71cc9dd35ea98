"""What is on the calendar before the conversation begins."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from calendar_core.tables import Booking
from receptionist.evals.scripts.loading import ScriptError
from receptionist.evals.scripts.script import USUAL_NUMBER, Existing, Script
from receptionist.evals.scripts.stage import Stage
from receptionist.tools.bookings import BookAppointment, book_appointment
from receptionist.tools.context import Refused, ToolContext
from receptionist.tools.customers import CustomerDetails, ensure_customer
from receptionist.tools.series import BookSeries, book_series


@dataclass(frozen=True)
class Before:
    existing: list[Booking]
    fillers: list[Booking]  # strangers' bookings, which make a day full


def set_up(stage: Stage, script: Script) -> Before:
    if script.known_as:
        stage.as_staff(ensure_customer, CustomerDetails(name=script.known_as, phone=script.phone or USUAL_NUMBER))
    existing: list[Booking] = []
    for row in script.existing:
        existing += _book(stage, row, None if existing else script.repeats)
    return Before(existing, [booking for day in script.full_days for booking in stage.as_staff(_fill, day)])


def _book(stage: Stage, row: Existing, rule: str | None) -> list[Booking]:
    start, now = row.start.replace(tzinfo=stage.business.zone), stage.clock.now
    customer = CustomerDetails(name=row.name, phone=row.phone)
    arguments = BookAppointment(
        service=row.service, start=start, staff=row.staff, customer=customer, override=True, notify=False
    )
    stage.clock.now = min(now, start - timedelta(hours=1))  # a past visit was booked before it happened
    if rule:
        result = stage.as_staff(book_series, BookSeries(first=arguments, rule=rule))
    else:
        result = stage.as_staff(book_appointment, arguments)
    stage.clock.now = now
    if isinstance(result, Refused):
        raise ScriptError(f"the existing booking for {row.name} at {row.start} was refused: {result.message}")
    return result


def _fill(context: ToolContext, day: date) -> list[Booking]:
    business = context.business
    midnight = datetime.combine(day, time(), business.zone)
    starts = [midnight + timedelta(minutes=minute) for minute in range(0, 24 * 60, business.booking.slot_minutes)]
    stranger = CustomerDetails(name="Someone Else")
    made = []
    for service in sorted(business.services, key=lambda service: service.minutes):
        for member in business.staff_for(service.id):
            for start in filter(business.rules.is_open, starts):
                wish = BookAppointment(
                    service=service.id, start=start, staff=member.id, customer=stranger, notify=False
                )
                if not isinstance(result := book_appointment(context, wish), Refused):
                    made += result
    return made
