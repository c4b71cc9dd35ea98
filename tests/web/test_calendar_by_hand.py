"""The calendar in a real browser, with a mouse at a desk and a finger on a phone."""

import pytest
from playwright.sync_api import expect

from calendar_core.tables import Block
from receptionist.store.outbox import OutboxRow
from receptionist.tools.blocks import BlockTime, block_time
from receptionist.tools.bookings import NextPart
from tests.support.desk import CALLER, at, team_salon
from tests.tools.test_visits import places

TUESDAY = "/calendar?day=2027-01-19"


@pytest.fixture
def desk(make_desk):
    return make_desk(team_salon())


class Hand:
    """A finger must rest on a booking before it lifts it."""

    def __init__(self, page, is_finger):
        self.page, self.touch = page, page.context.new_cdp_session(page) if is_finger else None
        page.set_viewport_size({"width": 390, "height": 780} if is_finger else {"width": 1280, "height": 800})
        if is_finger:
            self.touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def point(self, staff, minutes_after_nine):
        measure = "(column) => document.querySelector(column).getBoundingClientRect().toJSON()"
        box = self.page.evaluate(measure, f".column[data-staff={staff}]")  # in one step: a live update replaces it
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] * minutes_after_nine / (9 * 60)}

    def _touch(self, kind, *points):
        self.touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def tap(self, point):
        if self.touch:
            self._touch("touchStart", point), self._touch("touchEnd")
        else:
            self.page.mouse.click(**point)

    def drag(self, start, end):
        if self.touch:
            self._touch("touchStart", start)
            expect(self.page.locator(".ghost").first).to_be_visible()
            self._touch("touchMove", end), self._touch("touchEnd")
        else:
            mouse = self.page.mouse
            mouse.move(**start), mouse.down(), mouse.move(**end, steps=3), mouse.up()


@pytest.fixture(params=["mouse", "finger"])
def hand(page, request):
    return Hand(page, request.param == "finger")


def says(page, words):
    expect(page.locator("#toasts")).to_contain_text(words, timeout=15_000)


def test_a_walk_in_a_drag_and_its_undo_a_resize_and_a_tap_in_a_gap(desk, page, hand):
    page.goto("/")
    page.get_by_role("link", name="Walk-in").click()
    page.get_by_role("button", name="Book the walk-in").click()
    says(page, "Booked Haircut with Maria, 10:00 AM")

    desk.book("01-19 09:00", phone=CALLER, name="Jane Doe", notify=False)
    desk.book("01-19 10:00", service="color", staff="priya")
    page.goto(TUESDAY)
    hand.drag(hand.point("maria", 10), hand.point("james", 70))
    says(page, "Moved to 10:00 AM with James. It now takes 45 minutes. Jane Doe will get a text.")
    page.get_by_role("button", name="Undo").click()
    says(page, "Undone. Nothing was sent.")
    hand.drag(hand.point("maria", 10), hand.point("priya", 70))
    says(page, "Priya is not free then. Nothing was changed.")
    hand.drag(hand.point("maria", 28), hand.point("maria", 48))
    says(page, "It now takes 50 minutes.")
    desk.clock.advance(minutes=1)
    assert desk.texts() == []

    hand.tap(hand.point("priya", 98))
    page.get_by_role("combobox", name="Customer").fill("0134")
    page.get_by_role("option", name="Jane Doe").click()
    expect(page.locator(".bill")).to_have_text("Haircut with Priya · 30 min$40")
    page.get_by_role("button", name="Book", exact=True).click()
    says(page, "Jane Doe will get a text.")
    assert places(desk) == ["13 10:00 30 maria", "19 09:00 50 maria", "19 10:00 90 priya", "19 10:30 30 priya"]


def test_an_ill_stylists_six_bookings_are_all_moved_or_told(desk, page, hand):
    blowout = (NextPart(service="blowout", staff="maria"),)
    desk.book("01-13 11:00", name="Ann", phone="+12025550141", then=(NextPart(service="blowout", staff="james"),))
    desk.book("01-13 12:00", name="Bea", phone="+12025550142", staff="james", then=blowout)
    for hour, name in enumerate(("Cy", "Di", "Ed", "Flo"), 14):
        desk.book(f"01-13 {hour}:00", name=name, phone=f"+120255501{hour + 40}")
    for staff in ("james", "priya"):
        desk.book("01-13 15:00", staff=staff)
    page.goto("/")
    page.get_by_text("Actions").click()
    page.get_by_role("link", name="Someone is out").click()
    page.get_by_label("Who is out?").select_option("Maria")
    page.get_by_role("button", name="Block and list bookings").click()
    page.get_by_role("radiogroup", name="Ed").get_by_label("Let them choose").check()
    page.get_by_role("radiogroup", name="Flo").get_by_label("I rang them").check()
    page.get_by_role("button", name="Do all of this").click()
    expect(page.get_by_text("4 moved, 1 asked to choose again, 1 rung. 5 customers will get")).to_be_visible()
    left = {each.name: each.displacement for each in desk.bookings() if each.staff == "maria"}
    assert left == {"Ed": "asked", "Flo": "rang"}
    notices = [row.payload["notice"] for row in desk.rows(OutboxRow, OutboxRow.kind == "text")]
    assert (notices.count("change"), notices.count("rebook")) == (4, 1)


def test_a_block_is_dragged_over_a_booking_and_back_and_made_longer(desk, page, hand):
    def blocks():
        return [(each.resource, each.start_at, each.end_at) for each in desk.rows(Block)]

    desk.book("01-19 11:00", staff="james")
    desk.run(block_time, BlockTime(resources=("maria",), start=at("01-19 09:00"), end=at("01-19 10:00")))
    page.goto(TUESDAY)
    hand.drag(hand.point("maria", 10), hand.point("james", 130))
    says(page, "11:00 AM to 12:00 PM for James. It covers 1 booking, and nobody has been told yet.")
    assert blocks() == [("james", at("01-19 11:00"), at("01-19 12:00"))]
    page.get_by_role("button", name="Undo").dblclick()
    says(page, "Undone.")
    assert desk.bookings()[0].displacement is None
    hand.drag(hand.point("maria", 58), hand.point("maria", 88))
    says(page, "9:00 AM to 10:30 AM for Maria.")
    assert blocks() == [("maria", at("01-19 09:00"), at("01-19 10:30"))]


def test_double_clicks_open_cancel_and_restore_a_booking_once_each(desk, page):
    desk.book("01-19 09:00", phone=CALLER, notify=False)
    page.goto(TUESDAY)
    page.locator("a.booking").dblclick(delay=120)
    page.get_by_role("button", name="Cancel booking").dblclick(delay=120)
    says(page, "Cancelled. Pat Lee will get a text.")
    page.get_by_role("button", name="Undo").dblclick(delay=120)
    says(page, "Undone. Nothing was sent.")
    expect(page.locator("#drawer")).to_be_hidden()
    desk.clock.advance(minutes=1)
    assert (places(desk), desk.texts()) == (["19 09:00 30 maria"], [])


def test_a_call_appears_without_a_reload_and_moves_by_keyboard(desk, page):
    page.goto(TUESDAY)
    page.evaluate("window.sameDocument = true")
    call = desk.call()
    call.reach_read_back()
    call.say("Yes")
    entry = page.locator("a.booking[href]")
    expect(entry).to_contain_text("Jane Doe", timeout=15_000)
    page.get_by_role("region", name="Appointments").focus()
    for key in ("Tab", "Space", "ArrowDown", "ArrowRight", "ArrowRight", "Shift+ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#announcer")).to_have_text("Tuesday, 3:15 PM to 3:50 PM, with Priya.")
    page.keyboard.press("Enter")
    says(page, "Moved to 3:15 PM with Priya.")
    expect(entry).to_be_focused()
    page.keyboard.press("Control+z")
    says(page, "Undone.")
    assert places(desk) == ["19 15:00 30 maria"]

    page.keyboard.press("Enter")
    page.get_by_label("Time", exact=True).fill("21:00")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Move anyway").click()
    expect(entry).to_contain_text("9:00 PM")
    assert page.evaluate("window.sameDocument") and desk.bookings()[0].start_at == at("01-19 21:00")
    page.emulate_media(media="print")
    expect(page.get_by_text("555-0134")).to_be_visible()


def test_a_reload_after_a_refused_move_shows_the_booking(desk, page):
    desk.book("01-19 15:00")
    page.goto(f"/bookings/{desk.book('01-19 16:00', name='Bo Diddley').id}")
    page.get_by_label("Time", exact=True).fill("15:00")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert")).to_have_text("Maria is not free then.")
    page.goto(page.url)
    expect(page.get_by_role("heading", name="Bo Diddley")).to_be_visible()
