"""From an empty folder and a pasted page to a booking by chat and by /book, counting each field and click."""

import os
import re
from contextlib import ExitStack
from datetime import datetime

import httpx
from dotenv import dotenv_values
from playwright.sync_api import expect

from receptionist.simulator import Carrier, ServerProcess

MOBILE = "+12025550134"
GROOMER = """Home | Services | Contact
Good Dog Grooming
Full Groom
Bath, haircut and brush-out for a shaggy coat.
1 hr 30 min
from $75
Book now
Nail Trim
15 min
$15
Book now
Gift cards from $25
Open Tue-Fri 9am-5pm, Sat 9-1
1420 W Elm St, Tempe, AZ 85281
There is free parking behind the shop.
"""
PHYSIO = """RIVERSIDE PHYSIO - FEES
Treatment\tLength\tFee
Initial assessment\t45 min\t£65
Sports massage\t1 hour\t£55
Monday to Friday 8.30am - 6pm
Do I need a referral?
No, you can book with us directly.
"""
PLUMBER = """Welcome to Two Vans Plumbing
Our drain cleaning is $149. A water heater flush costs $95, and leak repair starts at $129.
We work weekdays from 8am to 4pm. Call (202) 555-0100.
"""


class Owner:
    def __init__(self, page):
        self.page, self.actions = page, 0

    def fill(self, label, text):
        self.page.get_by_label(label).first.fill(text)
        self.actions += 1

    def click(self, name, role="button"):
        self.look()
        self.page.get_by_role(role, name=name).first.click()
        self.page.wait_for_load_state()
        self.actions += 1

    def say(self, words, answer):
        self.fill("Your message", words)
        self.click("Send")
        expect(self.page.locator("#transcript .said:not(.mine)").last).to_contain_text(answer, timeout=20_000)

    def look(self):
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), self.page.url


BUSINESSES = {
    "groomer": (GROOMER, "America/Phoenix", 375, "Nail Trim", "$15", True),
    "physiotherapist": (PHYSIO, "Europe/London", 1280, "Sports massage", "£55", False),
    "plumber": (PLUMBER, "America/New_York", 375, "Drain cleaning", "$149", False),
}


def test_a_business_that_no_template_covers_is_booked_in_under_40_fields_and_clicks(tmp_path, browser):
    """The longest of the three; benchmarks/first_run.py takes them all."""
    assert set_up_and_book(tmp_path, browser, *BUSINESSES["groomer"]) < 40


def set_up_and_book(folder, browser, text, zone, width, service, price, with_twilio):
    with ExitStack() as stack:
        carrier = stack.enter_context(Carrier())
        settings = {"RECEPTIONIST_VOICE_MODE": "gather", "RECEPTIONIST_START_TIME": "2027-03-01T14:00:00+00:00"}
        server = stack.enter_context(ServerProcess(folder, settings | {"TWILIO_API_BASE_URL": carrier.texts.url}))
        page, faults = browser.new_page(timezone_id=zone, viewport={"width": width, "height": 800}), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(re.search(r"http\S+/setup/claim\S+", server.log)[0])
        owner = Owner(page)

        owner.fill("User name", "sam")
        owner.fill("Password", "a long enough password")
        owner.click("Create my login")
        owner.fill("Your price list", text)
        owner.click("Next")
        owner.click("Next")  # details and hours
        if text is PLUMBER:
            owner.fill("Minutes for each", "90")
        owner.click("Next")
        owner.fill("Their names", "Sam\nLee")
        owner.click("Next")
        owner.click("Next")  # answers
        owner.fill("Number for a person", "+12025550101")
        owner.click("Customers can book online", "checkbox")
        owner.click("Next")
        owner.click("Approve")

        owner.say(f"How much is a {service}?", price)
        owner.say(f"I'd like a {service} on Thursday at 10 am. My name is Jane Doe.", "number")
        owner.say("07400 123457" if text is PHYSIO else "202 555 0177", "Shall I")
        owner.say("Yes", "You're booked")

        if with_twilio:
            owner.click("Next: your phone number", "link")
            owner.fill("Account SID", carrier.account.sid)
            owner.fill("Auth Token", carrier.account.auth_token)
            owner.fill("Twilio number", carrier.account.phone_number)
            owner.fill("public address", carrier.tunnel.public_url)
            owner.click("Check and save")
            page.get_by_role("button", name="Connect the number").wait_for(timeout=120_000)
            owner.look()

        page.goto(f"{server.url}/book")
        owner.click(service, "link")
        owner.click("2:00 PM" if zone != "Europe/London" else "4:00 PM", "link")
        owner.fill(re.compile(r"^\s*Name\s*$"), "Pat Lee")
        owner.fill("Mobile number", MOBILE if with_twilio or text is PLUMBER else "07400 123456")
        owner.click("Text me a code" if with_twilio else "Request this time")
        if with_twilio:
            owner.fill("Six-digit code", carrier.texts.wait_for(MOBILE)[0].body[:6])
            owner.click("Book it")

        token = dotenv_values(folder / ".env")["RECEPTIONIST_API_TOKEN"]
        answer = httpx.get(f"{server.url}/api/bookings", headers={"Authorization": f"Bearer {token}"}, trust_env=False)
        bookings = {each["customer"]["name"]: each for each in answer.json()["bookings"]}
    assert {name: each["status"] for name, each in bookings.items()} == {
        "Jane Doe": "confirmed",
        "Pat Lee": "confirmed" if with_twilio else "requested",
    }
    assert {each["service"] for each in bookings.values()} == {service.lower().replace(" ", "_")}
    assert datetime.fromisoformat(bookings["Jane Doe"]["start"]).strftime("%A %H:%M") == "Thursday 10:00"
    assert faults == []
    assert os.stat(folder / ".env").st_mode & 0o077 == 0 and not (folder / "business.toml").exists()
    return owner.actions
