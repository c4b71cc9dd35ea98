import re

import pytest

from receptionist.web.pages.settings_edits import shown_links, shown_values
from receptionist.web.pages.settings_forms import FORMS


@pytest.fixture
def save(desk, owner):
    """Posts a form as it is shown, but for the changes."""

    def post(path, changes=None):
        section, _, item = path.partition("/")
        business, index = desk.core.business(), int(item) if item.isdigit() else None
        shown = shown_values(business, section, FORMS[section], index)
        links = [key for key, _, ticked in shown_links(business, section, index) if ticked]
        return owner.post(
            f"/settings/{path}", data=shown | {"version": business.version, "links": links} | (changes or {})
        )

    return post


def test_saving_any_form_untouched_changes_nothing(desk, owner, save):
    before = desk.core.business()
    for section, form in FORMS.items():
        assert owner.get(f"/settings/{section}{'/new' if form.item else ''}").status_code == 200
        for path in [f"{section}/{n}" for n in range(len(getattr(before, section)))] if form.item else [section]:
            assert "Saved." in save(path).text
            assert desk.core.business() == before, path


def test_a_form_keeps_the_keys_that_it_does_not_show(desk, save):
    before = desk.core.business().services[1]
    save("services/1", {"name": "Tint", "request_only": "on"})
    assert desk.core.business().services[1] == before.model_copy(update={"name": "Tint", "request_only": True})


def test_a_new_service_can_be_booked_at_once_with_those_ticked(desk, save):
    save("services/new", {"name": "Scalp massage", "minutes": "20", "links": ["james"]})
    assert [member.id for member in desk.core.business().staff_for("scalp_massage")] == ["james"]
    assert "James" in desk.call().reach_read_back("scalp massage").text


def test_a_new_staff_member_with_no_hours_works_whenever_the_business_is_open(desk, save):
    save("staff/new", {"name": "Maria"})
    added = desk.core.business().staff[-1]
    assert (added.id, added.hours, added.services) == ("maria_2", None, None)


def test_a_mistake_is_named_by_its_label_and_what_was_typed_is_kept(desk, save):
    before = desk.core.business()
    response = save("hours", {"hours.monday": "1-5", "hours.friday": "10am-2pm"})
    assert response.status_code == 422
    assert re.search("Monday: .*add am or pm", response.text)
    assert 'value="10am-2pm"' in response.text
    assert desk.core.business() == before


def test_a_form_that_was_opened_before_another_change_is_refused(desk, save):
    old = desk.core.business().version
    save("faq/0", {"remove": "yes"})
    assert save("faq/0", {"remove": "yes", "version": old}).status_code == 409
    assert len(desk.core.business().faq) == 1


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("closures/new", {"from": "2027-01-19"}),
        ("hours", {"hours.tuesday": "9am-3:15pm"}),
        ("services/0", {"remove": "yes"}),
        ("services/0", {"links": ["maria"]}),
        ("staff/1", {"remove": "yes"}),
    ],
)
def test_stranded_bookings_are_listed_first_and_then_kept(desk, save, path, change):
    before = desk.core.business()
    desk.book("01-19 15:00", staff="james")
    warning = save(path, change).text
    assert "Pat Lee" in warning
    desk.book("01-19 16:00", staff="james", name="Sam Late")
    warning = save(path, change | {"accepted": re.search(r'"accepted" value="(\w+)"', warning)[1]}).text
    assert "Sam Late" in warning
    assert desk.core.business() == before
    save(path, change | {"accepted": re.search(r'"accepted" value="(\w+)"', warning)[1]})
    assert desk.core.business() != before
    assert len(desk.bookings()) == 2


def test_only_an_owner_sees_or_changes_settings(employee):
    assert employee.get("/settings").status_code == 403
    assert employee.post("/settings/faq/0", data={"remove": "yes"}).status_code == 403


def test_the_agent_obeys_hours_edited_in_a_browser(desk, page):
    desk.book("01-19 10:00")
    assert "closed" in desk.call().say("I'd like a haircut on Sunday at eleven").text
    page.goto("/settings")
    page.get_by_role("link", name="Opening hours").click()
    page.get_by_label("Sunday").fill("10am-2pm")
    page.get_by_label("Tuesday").fill("")
    page.keyboard.press("Enter")
    page.get_by_text("Pat Lee").wait_for()
    page.get_by_role("button", name="Save anyway").click()
    page.get_by_text("Saved.").wait_for()
    assert "closed" in desk.call().say("I'd like a haircut on Tuesday at three").text
    assert "Sunday" in desk.call().reach_read_back(when="Sunday at eleven").text
