"""What a booking needs beyond a time: its variant, an address inside the service area, and the price quoted."""

from collections.abc import Sequence

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.places import is_in_area, postcode_in
from receptionist.tools.context import Refused, ToolContext
from receptionist.tools.inbox import LeaveForStaff, leave_for_staff


def check_particulars(
    context: ToolContext, services: Sequence[str], address: str | None, override: bool = False
) -> Refused | None:
    """A program may leave out what it does not know of, and `note_gaps` then tells staff. A person may not."""
    business, actor = context.business, context.actor
    is_a_program = actor.source == "api"
    for service in filter(None, map(business.service, services)):
        if service.lead_only and (actor.is_customer or (is_a_program and not override)):
            return Refused("lead_only")
        if service.variants and not is_a_program:
            names = ", ".join(each.name for each in service.variants)
            return Refused("variant_required", detail=f"Say which kind of {service.name} it is: {names}.")
        if not service.at_customer:
            continue
        if not address and (actor.is_customer or actor.source == "dashboard"):
            return Refused("address_required")
        postcode = postcode_in(address or "", business.country)
        if business.service_area and actor.is_customer and postcode is None:
            return Refused("postcode_required")
        if postcode and not override and not is_in_area(postcode, business.service_area):
            return Refused("outside_area")
    return None


def fill_in(business: Business, booking: Booking, address: str | None, quoted: str | None = None) -> None:
    """For a booking that is new, or has become another service. No other change touches what was promised."""
    service = business.service(booking.service)
    booking.price = quoted or business.price_of(booking.service, booking.staff)
    booking.window_minutes = service.arrival_window_minutes if service else 0
    booking.address = address if business.is_away(booking.service) else booking.address


def note_gaps(context: ToolContext, booking: Booking, phone: str | None) -> None:
    service = context.business.service(booking.service)
    gaps = []
    if service and service.variants:
        gaps.append(f"No size or kind was given, so it has {booking.shape.minutes} minutes, which may be wrong.")
    if service and service.at_customer and not booking.address:
        gaps.append("It is at the customer's address, but none was given.")
    if gaps:
        text = " ".join([*gaps, "Please ask them, and correct the booking."])
        note = LeaveForStaff(kind="incomplete", text=text, name=booking.name, phone=phone, booking_id=booking.id)
        leave_for_staff(context, note)
