from tests.support.desk import at, studio
from tests.web.form_cases import Filled, case
from tests.web.forms import form_on

SESSION = "/sessions/vinyasa-20270114-1800"
NO_ROW_YET = "a session may have no row, so the form carries its time and teacher"


def booked(desk):
    return desk.book("01-14 18:00", "vinyasa", "ana")


@case("/sessions/{session_id}/change", studio())
def _(desk, browser):
    booked(desk)
    return Filled(form_on(browser, SESSION, button="Save"), {"time": "19:00"}, {"time": "19:45"}, own_check=NO_ROW_YET)


@case("/sessions/{session_id}/cancel", studio())
def _(desk, browser):
    return Filled(form_on(browser, SESSION, button="Cancel the session"), own_check=NO_ROW_YET)


@case("/sessions/{session_id}/attendance", studio())
def _(desk, browser):
    booked(desk)
    desk.clock.advance(seconds=(at("01-14 17:45") - desk.clock()).total_seconds())
    return Filled(form_on(browser, SESSION, button="Came"))


@case("/bookings/{booking_id}/seats", studio())
def _(desk, browser):
    return Filled(
        form_on(browser, f"/bookings/{booked(desk).id}", button="Save seats"), {"seats": "2"}, {"seats": "11"}
    )
