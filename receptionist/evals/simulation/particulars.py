"""Judging variants and house calls by the business file alone, with none of the product's arithmetic."""

import re
from datetime import timedelta
from typing import TYPE_CHECKING

from receptionist.evals.simulation.promises import Appointment

if TYPE_CHECKING:
    from receptionist.evals.simulation.ledger import Ledger

SERVICE_AREA = ["2001*"]
ADDRESSES = ("12 Oak Street, 20011", "7 Mill Road, 20012", "340 Park Avenue, 20017")
FAR_AWAY = "5 Elm Road, 22201"


def travel_before(ledger: "Ledger", booking: Appointment) -> timedelta:
    """A later part of a visit needs none."""
    is_there = ledger.has("booking WHERE id = ? AND visit_id IS NOT NULL AND travel_minutes = 0", booking.id)
    return timedelta(minutes=0 if is_there else ledger.services[booking.service].travel_minutes)


def fault_in(ledger: "Ledger", booking: Appointment) -> str | None:
    """Something that is missing or wrong, of which staff have not been told."""
    listed = {each.id: each for each in ledger.business.services}
    base, *chosen = re.split("[:+]", booking.service)
    service, address = listed[base], _address(ledger, booking)
    variant = next((each for each in service.variants if f":{each.id}" in booking.service), None)
    if service.lead_only:
        return "work that is only a lead was booked"
    if (service.variants and not variant) or (service.at_customer and not address):
        is_noted = ledger.has("inbox_item WHERE kind = 'incomplete' AND booking_id = ?", booking.id)
        return None if is_noted else "a booking lacks its variant or its address, and nobody was told"
    if service.at_customer and not re.search(r"2001\d$", address):
        return f"{address} is outside the service area"
    extra = sum(listed[each].minutes for each in chosen if each in service.add_ons)
    length = timedelta(minutes=((variant and variant.minutes) or service.minutes) + extra)
    return f"{booking.service} was not given {length}" if chosen and booking.end - booking.start != length else None


def unheard(ledger: "Ledger", booking: Appointment, read_back: str) -> str | None:
    street = _address(ledger, booking).rpartition(",")[0]
    return street if street not in read_back else None


def _address(ledger: "Ledger", booking: Appointment) -> str:
    return str(ledger.rows("SELECT address FROM booking WHERE id = ?", booking.id)[0][0] or "")
