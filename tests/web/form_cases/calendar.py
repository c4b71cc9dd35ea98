from calendar_core.tables import Block
from receptionist.tools.bookings import BookAppointment, book_appointment
from receptionist.tools.context import Actor
from receptionist.tools.customers import CustomerDetails
from tests.support.desk import CALLER, at, salon
from tests.web.form_cases import Filled, case
from tests.web.forms import form_on

AFTERNOON = {"resources": "maria", "day": "2027-01-19", "time": "14:00", "end": "17:00"}
ON_REQUEST = salon(services=[{"id": "haircut", "name": "Haircut", "minutes": 30, "request_only": True}])


def on_a_booking(desk, browser, button, when="01-19 15:00"):
    return form_on(browser, f"/bookings/{desk.book(when, phone=CALLER, override=True).id}", button=button)


def on_a_block(desk, browser, button):
    form_on(browser, "/blocks/new").send(**AFTERNOON)
    return form_on(browser, f"/blocks/{desk.rows(Block)[0].id}", button=button)


@case("/bookings/new")
def _(desk, browser):
    series = {"name": "Ann Lee", "day": "2027-01-19", "time": "15:00", "repeat": "FREQ=WEEKLY", "until": "2027-02-02"}
    return Filled(form_on(browser, "/bookings/new"), series)


@case("/bookings/new")
def _(desk, browser):
    return Filled(form_on(browser, "/bookings/new?walk_in=yes"))


@case("/bookings/{booking_id}/move")
def _(desk, browser):
    return Filled(on_a_booking(desk, browser, "Save"), {"time": "16:00"}, {"time": "16:45"})


@case("/calendar/undo")
def _(desk, browser):
    return Filled(form_on(browser, on_a_booking(desk, browser, "Save").send(time="16:00"), button="Undo"))


@case("/bookings/{booking_id}/services")
def _(desk, browser):
    return Filled(on_a_booking(desk, browser, "Add"))


@case("/bookings/{booking_id}/cancel")
def _(desk, browser):
    return Filled(on_a_booking(desk, browser, "Cancel booking"))


@case("/bookings/{booking_id}/attendance")
def _(desk, browser):
    return Filled(on_a_booking(desk, browser, "No-show", "01-13 09:45"))


@case("/bookings/{booking_id}/notes")
def _(desk, browser):
    return Filled(on_a_booking(desk, browser, "Save notes"), {"notes": "ALLERGIC to PPD"}, {"notes": "Likes tea"})


@case("/bookings/{booking_id}/decision", ON_REQUEST)
def _(desk, browser):
    asked = BookAppointment(service="haircut", start=at("01-19 15:00"), customer=CustomerDetails(name="Ann Lee"))
    (booking,) = desk.run(book_appointment, asked, Actor("caller", "voice", CALLER))
    return Filled(form_on(browser, f"/bookings/{booking.id}", button="Approve"))


@case("/blocks/new")
def _(desk, browser):
    return Filled(form_on(browser, "/blocks/new"), AFTERNOON)


@case("/blocks/{block_id}/move")
def _(desk, browser):
    return Filled(on_a_block(desk, browser, "Change"), {"end": "16:00"}, {"end": "15:15"})


@case("/blocks/{block_id}/remove")
def _(desk, browser):
    return Filled(on_a_block(desk, browser, "Remove block"))


@case("/out")
def _(desk, browser):
    desk.book("01-19 15:00", phone=CALLER)
    return Filled(form_on(browser, form_on(browser, "/blocks/new").send(**AFTERNOON), "/out"))
