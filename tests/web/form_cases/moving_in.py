from tests.support.desk import CALLER, salon
from tests.support.imports import imported
from tests.web.form_cases import Filled, case
from tests.web.forms import form_on

BOOK = b"name,service,start\nJane Doe,Haircut,2027-01-19 15:00\n"
ONLINE = salon(online_booking={"enabled": True})
DETAILS = "/book/details?service=haircut&start=2027-01-19T20:00Z"
JANE = {"name": "Jane Doe", "phone": CALLER}


@case("/import")
def _(desk, browser):
    preview = form_on(browser, "/import").send(files={"file": BOOK})
    form = form_on(browser, preview, "/import")
    return Filled(form, {"press": "Import 1 appointment"}, own_check="the file is planned again, against what is there")


@case("/import/undo")
def _(desk, browser):
    imported(desk, BOOK)
    return Filled(form_on(browser, "/import", button="Undo"), own_check="an import is undone once")


@case("/feeds")
def _(desk, browser):
    return Filled(form_on(browser, "/feeds", button="Make a link for Maria"), own_check="there is no link yet")


@case("/feeds")
def _(desk, browser):
    form_on(browser, "/feeds", button="Make a link for Maria").send()
    return Filled(form_on(browser, "/feeds", button="Replace the link"))


@case("/feeds/stop")
def _(desk, browser):
    form_on(browser, "/feeds", button="Make a link for Maria").send()
    return Filled(form_on(browser, "/feeds", button="Turn it off"))


@case("/book/details", ONLINE)
def _(desk, browser):
    return Filled(form_on(browser, DETAILS), JANE)


@case("/book/code", ONLINE)
def _(desk, browser):
    form = form_on(browser, form_on(browser, DETAILS).send(**JANE), button="Book it")
    return Filled(form, {"code": desk.texts()[-1][:6]}, own_check="a code books once")


@case("/book/change", ONLINE)
def _(desk, browser):
    form = form_on(browser, form_on(browser, DETAILS).send(**JANE), "/book/change")
    return Filled(form, own_check="it ends only a code that has booked nothing")
