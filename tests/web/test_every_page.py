"""Every page that a link leads to is checked by axe-core, and fits a narrow phone with large text."""

import re
from urllib.parse import urljoin, urlsplit

import lxml.html
import pytest
from axe_playwright_python.sync_playwright import Axe

from receptionist.business.document import NOT_SET_UP
from receptionist.first_run.claiming import first_link
from receptionist.first_run.progress import DRAFT_STEPS
from receptionist.store import accounts
from receptionist.tools.inbox import LeaveForStaff, leave_for_staff
from tests.support.desk import CALLER, salon
from tests.support.trades import groomer, plumber
from tests.web.conftest import PASSWORD, every_route
from tests.web.forms import form_on
from tests.web.test_customer_page import address

FOR_PROGRAMS = ("/api/", "/twilio/", "/healthz", "/readyz", "/metrics", "/openapi.json", "/live")
# Files, and parts of pages that scripts fetch.
NOT_PAGES = {"/b/{token}/calendar.ics", "/feeds/{secret}.ics", "/bookings/customers", "/bookings/times"}
# Reached only in the first run, or with a changed business file.
NOT_PAGES |= {"/setup", "/setup/claim", "/settings/file"}
NOT_PAGES |= {"/voice-samples/{name}"}  # audio
FROM_GOOGLE = {"/calendars/google/start", "/calendars/google/back", "/calendars/google/choose"}
STICKING_OUT = """() => [...document.querySelectorAll('.top nav > a, .more > summary, html')]
    .filter((each) => each.getBoundingClientRect().right > 321 || each.scrollWidth > Math.max(each.clientWidth, 64) + 1)
    .map((each) => `${each.tagName} is ${each.scrollWidth} px wide`)"""


@pytest.fixture
def desk(make_desk):
    services = [each for business in (salon(), groomer(), plumber()) for each in business.as_document()["services"]]
    sessions = [{"days": "thursday", "at": "10am", "staff": "sam"}]
    services.append({"id": "braids", "name": "Braiding class", "minutes": 60, "seats": 6, "sessions": sessions})
    feed = {"kind": "ics", "url": "https://127.0.0.1/sam.ics"}  # a private address, so it is never fetched
    staff = [*salon().as_document()["staff"], {"id": "sam", "name": "Sam", "calendars": [feed]}]
    return make_desk(salon(online_booking={"enabled": True}, services=services, staff=staff))


def fill(desk, owner):
    """Gives every page something to show. Returns the addresses to which no page links."""
    desk.book("01-13 15:00", name="Siobhán O’Brien-Featherstonehaugh", phone="+12025550177")
    call = desk.call()
    call.reach_read_back()
    call.say("yes", "Can I leave a message?", "Please ring me about my scarf")
    desk.run(leave_for_staff, LeaveForStaff(kind="question", text="Do you sell shampoo?", phone=CALLER))
    accounts.add(desk.database, "employee", PASSWORD, is_owner=False)
    form_on(owner, "/waitlist").send(name="Dana Lee", phone=CALLER)
    owner.post("/blocks/new", data={"resources": "james", "day": "2027-01-13", "time": "12:00", "end": "13:00"})
    proposal = form_on(owner, "/assistant").send(text="team meeting every Tuesday at 9 for 3 weeks")
    desk.texts()
    later = address(desk, desk.book("01-21 15:00", phone="+12025550178"))
    details = "/book/details?service=haircut&start=2027-01-26T20:00Z"
    code_page = form_on(owner, details).send(name="Dana Lee", phone=CALLER, follow_redirects=False).headers["location"]
    return [
        "/login",
        "/nowhere",
        "/b/expired",
        "/book",
        "/book?service=haircut",
        "/book/enquiry?service=remodel",
        details,
        code_page,
        "/search?q=obrien",
        "/calendar?view=week",
        "/sessions/braids-20270114-1000",
        later,
        proposal.url.path,
    ]


def page_routes(app):
    routes = {path for method, path in every_route(app.routes) if method == "GET"}
    return sorted(
        (path for path in routes - NOT_PAGES - FROM_GOOGLE if not path.startswith(FOR_PROGRAMS)),
        key=lambda p: p.count("{"),
    )


def crawl(app, owner, starts):
    """Follows links, to each address once but for its ids. Returns each page's route, and the routes not reached."""
    patterns = {route: re.sub(r"\{\w+\}", "[^/]+", route) for route in page_routes(app)}
    unreached, queue, seen, pages = set(patterns), ["/", *starts], set(), {}
    for url in queue:
        path = urlsplit(url).path
        shape = re.sub(r"\b[0-9a-f]{16,}|\d+", "", path)
        if shape in seen and (url in pages or url not in starts):
            continue
        seen.add(shape)
        route = next((route for route, each in patterns.items() if re.fullmatch(each, path)), None)
        if (route or url in starts) and (answer := owner.get(url)).headers["content-type"].startswith("text/html"):
            pages[url] = url if url in starts else route
            links = lxml.html.document_fromstring(answer.text).xpath("//a/@href")
            queue += [urljoin(url, link) for link in links if link.startswith(("/", "?"))]
        unreached.discard(route)
    return pages, unreached


def faults_on(page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.evaluate("document.querySelectorAll('main details').forEach((each) => (each.open = true))")
    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    faults = [f"{each['id']}: {[node['html'] for node in each['nodes'][:3]]}" for each in serious]
    page.set_viewport_size({"width": 320, "height": 640})
    page.evaluate("document.documentElement.style.fontSize = '150%'")
    return faults + page.evaluate(STICKING_OUT)


def test_no_page_has_a_serious_fault_or_sticks_out_of_a_small_phone(desk, app, owner, page):
    pages, unreached = crawl(app, owner, fill(desk, owner))
    assert not unreached, "nothing links to these: give `fill` what they need, or name them in NOT_PAGES"
    faults = {}
    for url in {route: url for url, route in pages.items()}.values():
        page.goto(url)
        if found := faults_on(page):
            faults[url] = found
    assert faults == {}


class TestTheFirstRun:
    @pytest.fixture
    def desk(self, make_desk):
        return make_desk(NOT_SET_UP)

    def test_no_step_has_a_serious_fault_or_sticks_out(self, desk, visitor, site, browser):
        page, claim = browser.new_page(base_url=site), first_link(desk.database)
        page.goto(claim)
        assert (urlsplit(page.url).path, faults_on(page)) == ("/setup/claim", [])
        form_on(visitor, claim).send(name="sam", password=PASSWORD)
        page.context.add_cookies([{"name": "session", "value": visitor.cookies["session"], "url": site}])
        typed = {
            "start": {"source": "Cut $30, 30 min\nDye from $80, 90 min", "kind": "plumber"},
            "details": {"name": "Birch", "timezone": "America/New_York", "hours.monday": "9am-5pm"},
            "staff": {"staff": "Maria"},
        }
        for step in (each for each in DRAFT_STEPS if each not in ("classes", "sizes")):  # drawn as house calls are
            url = f"/setup/{step}"
            page.goto(url)
            assert (urlsplit(page.url).path, faults_on(page)) == (url, [])
            sent = form_on(visitor, url).send(**typed.get(step, {}))
            assert sent.is_success, lxml.html.fromstring(sent.text).xpath("//*[@role='alert']//text()")
