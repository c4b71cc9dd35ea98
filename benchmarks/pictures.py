"""Takes the pictures of the README and the manual into docs/pictures: python -m benchmarks.pictures"""

import shutil
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from playwright.sync_api import Browser, Page, expect, sync_playwright

from receptionist.app import create_app
from receptionist.business.document import NOT_SET_UP
from receptionist.first_run.claiming import first_link
from receptionist.store import accounts
from receptionist.tools.blocks import BlockTime, block_time
from receptionist.tools.bookings import NextPart
from tests.support.desk import Desk, at, salon

FOLDER = Path(__file__).parent.parent / "docs" / "pictures"
PASSWORD = "only for these pictures"  # noqa: S105
PRICE_LIST = "Haircut $45, 30 min\nBlowout $35, 30 min\nHair color from $120, 90 min\nBeard trim $20, 30 min"
# Wednesday's bookings: the time, the staff member, the customer and the services.
THE_DAY = (
    ("09:00", "marta", "Elena Foster", "color"),
    ("09:30", "marta", "Hugo Brooks", "haircut"),
    ("11:00", "marta", "Grace Chen", "haircut", "blowout"),
    ("13:15", "marta", "Imani Dawson", "blowout"),
    ("14:30", "marta", "Ana Alvarez", "haircut"),
    ("09:15", "jacob", "Dev Gupta", "haircut"),
    ("10:15", "jacob", "Frank Evans", "beard"),
    ("11:00", "jacob", "Jonas Weber", "haircut"),
    ("13:30", "jacob", "Ben Okafor", "haircut"),
    ("09:00", "priya", "Chloe Martin", "blowout"),
    ("10:00", "priya", "Kim Nguyen", "color"),
    ("12:00", "priya", "Rosa Diaz", "haircut"),
    ("09:30", "lena", "Maya Cohen", "treatment"),
    ("10:30", "lena", "Tara Singh", "haircut"),
    ("11:30", "lena", "Olivia Park", "color"),
)


def a_busy_salon(folder: str) -> Desk:
    gap = {"buffer_minutes": 15, "gap_after_minutes": 30, "gap_minutes": 30}
    services = [
        {"id": "haircut", "name": "Haircut", "minutes": 30, "price": "$45"},
        {"id": "blowout", "name": "Blowout", "minutes": 30, "price": "$35"},
        {"id": "color", "name": "Hair color", "minutes": 90, "price": "from $120", **gap},
        {"id": "beard", "name": "Beard trim", "minutes": 30, "price": "$20"},
        {"id": "treatment", "name": "Scalp treatment", "minutes": 45, "price": "$50"},
    ]
    business = salon(
        name="Birch & Pine Salon",
        address="12 Mill Street, Ashford",
        hours=dict.fromkeys(("tue", "wed", "thu", "fri", "sat"), "9am-5pm"),
        services=services,
        staff=[{"id": name.lower(), "name": name} for name in ("Marta", "Jacob", "Priya", "Lena")],
        faq=[{"question": "Where can I park?", "answer": "Behind the shop, for free."}],
        alerts={"phones": ["+12025550100"]},
    )
    desk = Desk(f"sqlite:///{folder}/salon.db", business)
    desk.clock.now = at("01-12 09:00")
    for number, (start, staff, name, service, *rest) in enumerate(THE_DAY):
        then = tuple(NextPart(service=each, staff=staff) for each in rest)
        desk.book(f"01-13 {start}", service, staff, name, f"+120255501{10 + number}", then=then)
    for staff, start, end in (("marta", "12:15", "13:00"), ("jacob", "12:00", "12:45")):
        lunch = BlockTime(resources=(staff,), start=at(f"01-13 {start}"), end=at(f"01-13 {end}"), title="Lunch")
        desk.run(block_time, lunch)
    for clock, phone, lines in (
        ("01-12 19:40", "+12025550110", ["I'd like to leave a message", "I think I left my blue scarf there"]),
        ("01-13 08:15", "+12025550120", ["Do you sell gift vouchers?"]),
    ):
        desk.clock.now = at(clock)
        call = desk.call(phone, vouched=True)
        call.say(*lines)
        call.hang_up()
    desk.clock.now = at("01-13 10:45")
    accounts.add(desk.database, "Sam", PASSWORD, is_owner=True)
    return desk


@contextmanager
def opened(browser: Browser, desk: Desk) -> Iterator[Page]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(desk.settings, core=desk.core), log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        site, size = f"http://127.0.0.1:{listener.getsockname()[1]}", {"width": 1200, "height": 720}
        page = browser.new_page(base_url=site, viewport=size, reduced_motion="reduce")
        try:
            yield page
        finally:
            page.close()
            server.should_exit = True
            thread.join()


def take(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    page.screenshot(path=FOLDER / f"{name}.png")


def sign_in(page: Page) -> None:
    page.locator("[name=name]").fill("Sam")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")


def the_front_desk(page: Page) -> None:
    page.goto("/")
    sign_in(page)
    expect(page.locator(".booking.placed").first).to_be_visible()
    page.evaluate("document.getElementById('calendar').scrollTop = 0")
    take(page, "day")
    page.get_by_role("link", name="New booking").click()
    page.get_by_role("combobox", name="Customer").fill("rosa")
    page.get_by_role("option", name="Rosa Diaz").click()
    page.get_by_role("button", name="1:00 PM", exact=True).click()
    expect(page.locator(".times [aria-pressed=true]")).to_be_visible()
    take(page, "new-booking")
    for address, name in (("/inbox", "inbox"), ("/settings", "settings"), ("/setup/phone", "going-live")):
        page.goto(address)
        take(page, name)
    page.goto("/out")
    page.get_by_label("Who is out?").select_option("Marta")
    page.get_by_role("button", name="Block and list bookings").click()
    expect(page.get_by_role("button", name="Do all of this")).to_be_visible()
    take(page, "someone-is-out")


def main() -> None:
    expect.set_options(timeout=60_000)  # signing in is slow on a busy machine
    FOLDER.mkdir(exist_ok=True)
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        with opened(browser, a_busy_salon(folder)) as page:
            the_front_desk(page)
        new = Desk(f"sqlite:///{folder}/new.db", NOT_SET_UP)
        with opened(browser, new) as page:
            page.goto(first_link(new.database))
            sign_in(page)
            page.locator("[name=source]").fill(PRICE_LIST)
            take(page, "first-run")


if __name__ == "__main__":
    main()
