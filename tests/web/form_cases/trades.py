from receptionist.store import booking_links
from tests.support.desk import CALLER
from tests.support.trades import groomer, plumber
from tests.web.form_cases import Filled, case
from tests.web.forms import form_on

TEXTING = {"texts": {"recalls": True}}


def job(desk):
    return desk.book("01-13 14:00", "repair", "sam", phone=CALLER, address="12 Oak Street, 20001")


@case("/bookings/{booking_id}/address", plumber())
def _(desk, browser):
    form = form_on(browser, f"/bookings/{job(desk).id}", button="Save the address")
    return Filled(form, {"address": "14 Oak Street, 20001"}, {"address": "16 Oak Street, 20001"})


@case("/bookings/{booking_id}/on-my-way", plumber())
def _(desk, browser):
    form = form_on(browser, f"/bookings/{job(desk).id}", ".*/on-my-way")
    return Filled(form, never_stale="it changes nothing that it shows, and a second press sends no second text")


@case("/book/enquiry", plumber())
def _(desk, browser):
    typed = {"name": "Jane Doe", "phone": CALLER, "address": "12 Oak Street", "need": "A new shower"}
    return Filled(form_on(browser, "/book/enquiry?service=remodel"), typed)


@case("/customers/{customer_id}/recalls", groomer())
def _(desk, browser):
    booking = desk.book("01-19 15:00", "nails", "jo", phone=CALLER)
    return Filled(form_on(browser, f"/customers/{booking.customer_id}", ".*/recalls"))


@case("/b/{token}/recalls", groomer(**TEXTING))
def _(desk, browser):
    booking = desk.book("01-19 15:00", "groom:small", "jo", phone=CALLER)
    with desk.database.write() as work:
        token = booking_links.link_for(work, booking.id)
        work.commit()
    return Filled(form_on(browser, f"/b/{token}", ".*/recalls"), {"press": "Yes, text me when I am due"})


@case("/b/{token}/address", plumber())
def _(desk, browser):
    booking = job(desk)
    with desk.database.write() as work:
        token = booking_links.link_for(work, booking.id)
        work.commit()
    form = form_on(browser, f"/b/{token}", ".*/address")
    return Filled(form, {"address": "14 Oak Street, 20001"}, {"address": "16 Oak Street, 20001"})
