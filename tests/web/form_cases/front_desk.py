"""Accounts, the inbox, customers, the waitlist, texts, the assistant, Try it and the customer's own page."""

from receptionist.store import accounts, booking_links
from receptionist.store.outbox import OutboxRow
from receptionist.store.outside_calendars import MirrorRecord
from receptionist.tools.inbox import LeaveForStaff, leave_for_staff
from tests.support.desk import CALLER, salon
from tests.web.conftest import PASSWORD
from tests.web.form_cases import Filled, case
from tests.web.forms import form_on

NEW_PASSWORD = {"password": "another long password"}
BY_REQUEST = salon(services=[{"id": "haircut", "name": "Haircut", "minutes": 30, "request_only": True}])
CALDAV = {"kind": "caldav", "url": "https://calendar.invalid/maria", "username": "m", "secret": "CALENDAR_MARIA"}
MIRRORED = salon(staff=[{"id": "maria", "name": "Maria", "calendars": [CALDAV]}])  # the walk runs no job that reads it
BOOK = "book a haircut for Jane Doe with Maria on Tuesday at 2pm"


@case("/login")
def _(desk, browser):
    return Filled(form_on(browser, "/login"), {"name": "owner", "password": PASSWORD})


@case("/logout")
def _(desk, browser):
    return Filled(form_on(browser, "/inbox", "/logout"), never_stale="it ends only the sender's own login")


@case("/account")
def _(desk, browser):
    typed = NEW_PASSWORD | {"current_password": PASSWORD, "password_again": NEW_PASSWORD["password"]}
    return Filled(form_on(browser, "/account"), typed)


@case("/users")
def _(desk, browser):
    return Filled(form_on(browser, "/users"), NEW_PASSWORD | {"name": "ben"})


def about_ben(desk, browser, action):
    accounts.add(desk.database, "ben", PASSWORD, is_owner=False)
    return Filled(form_on(browser, "/users", action), NEW_PASSWORD)


for path in ("/users/password", "/users/role", "/users/remove"):
    case(path)(lambda desk, browser, path=path: about_ben(desk, browser, path))


@case("/inbox/{item_id}")
def _(desk, browser):
    desk.run(leave_for_staff, LeaveForStaff(kind="message", text="Please ring me"))
    return Filled(form_on(browser, "/inbox", button="Mark done"))


@case("/inbox/{item_id}/decision", BY_REQUEST)
def _(desk, browser):
    call = desk.call()
    call.reach_read_back()
    call.say("Yes")
    return Filled(form_on(browser, "/inbox", button="Approve"))


@case("/inbox/{item_id}/restore", MIRRORED)
def _(desk, browser):
    booking, (calendar_id,) = desk.book("01-19 15:00"), MIRRORED.outside_calendars
    item = desk.run(leave_for_staff, LeaveForStaff(kind="mirror_changed", text="It was deleted", booking_id=booking.id))
    with desk.database.write() as work:
        ids = {"calendar_id": calendar_id, "booking_id": booking.id, "item_id": item.id, "mirror_id": "copy"}
        work.session.merge(MirrorRecord(**ids, disputed="theirs"))
        work.commit()
    return Filled(form_on(browser, "/inbox", ".*/restore"))


@case("/inbox/{item_id}/faq")
def _(desk, browser):
    desk.run(leave_for_staff, LeaveForStaff(kind="question", text="Do you sell shampoo?"))
    return Filled(form_on(browser, "/inbox", ".*/faq"), {"answer": "Three kinds."}, {"answer": "Only on Fridays."})


def record(desk, when="01-19 15:00", name="Pat Lee"):
    return f"/customers/{desk.book(when, name=name, phone=CALLER).customer_id}"


@case("/customers/{customer_id}")
def _(desk, browser):
    return Filled(form_on(browser, record(desk)), {"notes": "ALLERGIC to PPD"}, {"notes": "Likes tea"})


@case("/customers/{customer_id}/merge/{duplicate_id}")
def _(desk, browser):
    record(desk, "01-19 16:00", "Patricia Lee")
    return Filled(form_on(browser, f"{record(desk)}/merge", button="Merge"))


@case("/customers/{customer_id}/erase")
def _(desk, browser):
    return Filled(form_on(browser, f"{record(desk)}/erase"))


@case("/waitlist")
def _(desk, browser):
    return Filled(form_on(browser, "/waitlist"), {"name": "Dana Lee", "phone": CALLER})


def with_two_waiting(browser, button):
    for name, phone in (("Dana Lee", CALLER), ("Eli Park", "+12025550135")):
        form_on(browser, "/waitlist").send(name=name, phone=phone)
    return Filled(form_on(browser, "/waitlist", button=button))


case("/waitlist/{entry_id}/move")(lambda desk, browser: with_two_waiting(browser, "Move up"))
case("/waitlist/{entry_id}/remove")(lambda desk, browser: with_two_waiting(browser, "Remove"))


@case("/texts/{outbox_id}/retry")
def _(desk, browser):
    with desk.database.write() as work:
        work.session.add(OutboxRow(kind="text", key="failed", state="dead", due_at=work.now, created_at=work.now))
        work.commit()
    return Filled(form_on(browser, "/texts?view=failed", button="Try again"))


@case("/assistant")
def _(desk, browser):
    return Filled(form_on(browser, "/assistant"), {"text": BOOK})


@case("/assistant/{conversation_id}")
def _(desk, browser):
    form = form_on(browser, form_on(browser, "/assistant").send(text=BOOK))
    return Filled(form, {"text": "make it 3pm"}, {"text": "make it 4pm"}, own_check="it counts the exchanges shown")


@case("/assistant/{conversation_id}/proposals/{proposal_id}")
def _(desk, browser):
    form = form_on(browser, form_on(browser, "/assistant").send(text=BOOK), button="Approve")
    return Filled(form, own_check="a proposal is settled once")


@case("/try")
def _(desk, browser):
    form = form_on(browser, form_on(browser, "/try").send(text="hello"))
    return Filled(form, {"text": "A haircut, please"}, never_stale="a message after a lost answer must be heard")


def link(desk):
    booking = desk.book("01-19 15:00", phone=CALLER)
    with desk.database.write() as work:
        token = booking_links.link_for(work, booking.id)
        work.commit()
    return f"/b/{token}"


@case("/b/{token}/move")
def _(desk, browser):
    return Filled(form_on(browser, f"{link(desk)}/move"), {"time": "2027-01-19T10:00-05:00 maria"})


@case("/b/{token}/cancel")
def _(desk, browser):
    return Filled(form_on(browser, f"{link(desk)}/cancel"))


@case("/b/{token}/details")
def _(desk, browser):
    return Filled(form_on(browser, link(desk), button="Save the name"), {"name": "Pat Li"}, {"name": "Patti Lee"})


@case("/b/{token}/details")
def _(desk, browser):
    form = form_on(browser, link(desk), button="Save the address")
    return Filled(form, {"email": "pat@example.com"}, {"email": "lee@example.com"})
