import weakref

from receptionist.store.outside_calendars import CalendarSync
from tests.support.calendars.google import Google
from tests.support.calendars.published import PublishedFeed
from tests.support.desk import at
from tests.web.form_cases import Filled, case
from tests.web.forms import form_on
from tests.web.test_google_sign_in import way_back


def beside(desk, server):
    weakref.finalize(desk, server.__enter__().__exit__)
    return server


@case("/calendars/new/{kind}", allow_private_urls=True)
def new_feed(desk, browser):
    feed = beside(desk, PublishedFeed((at("01-19 15:00"), at("01-19 16:00"))))
    typed = {"staff": "maria", "url": feed.config["url"]}
    return Filled(form_on(browser, "/calendars/new/ics"), typed, own_check="the same calendar cannot be there twice")


def connect_a_feed(desk, browser):
    filled = new_feed(desk, browser)
    filled.form.send(**filled.typed)
    desk.clock.advance(minutes=1)
    return next(iter(desk.core.business().outside_calendars))


@case("/calendars/{calendar_id}/read", allow_private_urls=True)
def _(desk, browser):
    connect_a_feed(desk, browser)
    return Filled(form_on(browser, "/calendars", button="Read now"), never_stale="it only reads the calendar again")


@case("/calendars/{calendar_id}/change", allow_private_urls=True)
def _(desk, browser):
    return Filled(
        form_on(browser, f"/calendars/{connect_a_feed(desk, browser)}/change"), {"email": "maria@example.com"}
    )


@case("/calendars/{calendar_id}/remove", allow_private_urls=True)
def _(desk, browser):
    connect_a_feed(desk, browser)
    return Filled(form_on(browser, "/calendars", button="Remove"), own_check="its address names the very calendar")


@case("/calendars/{calendar_id}/single", allow_private_urls=True)
def _(desk, browser):
    calendar_id = connect_a_feed(desk, browser)
    with desk.database.write() as work:
        work.session.get(CalendarSync, calendar_id).guesses = ["The event of Tuesday may repeat."]
        work.commit()
    press = "It does not repeat"
    return Filled(form_on(browser, "/calendars", button=press), {"press": press}, own_check="it names each guess")


@case("/calendars/google/choose", public_url=None)
def _(desk, browser):
    google = beside(desk, Google())
    google.redirect_uris.add("https://testserver/calendars/google/back")
    vars(desk.settings).update(google.client_settings)  # the double has its address only now
    form = form_on(browser, browser.get(way_back(browser)))
    return Filled(form, {"staff": "maria", "calendar_id": google.calendar_id}, own_check="a sign-in is used once")
