"""A job's address, and telling its customer that somebody is on the way."""

from fastapi import APIRouter
from fastapi.responses import Response

from receptionist.tools.context import Id, ToolContext
from receptionist.tools.house_calls import OnMyWay, SetAddress, say_on_my_way, set_address
from receptionist.web.pages.bookings import apply
from receptionist.web.pages.calendar_forms import FormProblem, accepted
from receptionist.web.pages.shell import FormDep, PageDep, field

router = APIRouter()


@router.post("/bookings/{booking_id}/address")
def correct_address(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    def save(context: ToolContext) -> str:
        accepted(set_address(context, SetAddress(booking_id=booking_id, address=field(form, "address"))))
        return "The address is saved."

    return apply(page, booking_id, save, typed_address=field(form, "address"))


@router.post("/bookings/{booking_id}/on-my-way")
def on_my_way(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    def send(context: ToolContext) -> str:
        if not page.backend.texts_are_sent:
            raise FormProblem("Texts are not set up, so none can go.", 409)
        minutes = field(form, "away")
        asked = OnMyWay(
            booking_id=booking_id, minutes=int(minutes) if minutes.isdecimal() and len(minutes) < 4 else None
        )
        return f"{accepted(say_on_my_way(context, asked)).name} is being texted that you are on your way."

    return apply(page, booking_id, send)
