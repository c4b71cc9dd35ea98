import html
import re
from datetime import date
from typing import Literal

import lxml.html
import pytest
import tomli_w
from pydantic import create_model

from receptionist.business import Business, validate_business
from receptionist.business.examples import template
from receptionist.business.values import Section
from receptionist.tools.business_file import settle_business
from receptionist.web.pages import settings_fields as fields
from receptionist.web.pages.settings_forms import forms_for
from tests.support.desk import at, salon
from tests.web.forms import form_on


@pytest.fixture
def save(owner):
    """Posts a form as it is shown, but for the changes."""
    return lambda path, changes=None: form_on(owner, f"/settings/{path}").send(**changes or {})


@pytest.fixture
def use(desk):
    def put_in_force(business):
        settle_business(desk.database, None, business)
        desk.core.business.look_again()
        return business

    return put_in_force


def alert(response):
    return lxml.html.fromstring(response.text).xpath("string(//*[@role='alert']/p)")


def keys_of(schema, node, prefix=""):
    node = schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    inner = [each for each in [*node.get("anyOf", ()), node.get("items")] if each]
    nested = {key for each in inner for key in keys_of(schema, each, prefix)}
    for key, part in node.get("properties", {}).items():
        nested |= keys_of(schema, part, f"{prefix}{key}.") or {prefix + key}
    return nested


def test_every_key_of_the_business_has_a_field(owner, use):
    drawn = {"staff.services"}  # the ticks called links
    for section, form in forms_for(use(template("salon").model_copy(update={"languages": ("en", "es")}))).items():
        page = owner.get(f"/settings/{section}{'/new' * bool(form.item)}").text
        names = {re.sub(r"\.\d+", "", name) for name in re.findall(r' name="([\w.]+)"', page)}
        drawn |= {f"{section}.{name}" for name in names} if form.item else names
    schema = Business.model_json_schema(mode="serialization")
    keys = {key for key in keys_of(schema, schema) if not key.endswith(".id") and ".calendars." not in key}
    assert len(keys) > 75
    assert {key for key in keys if not any(f"{name}.".startswith(f"{key}.") for name in drawn)} == set()


def test_a_key_that_nobody_has_described_gets_a_field_all_the_same():
    session = create_model("Session", __base__=Section, day=(date, ...), seats=(int, 8))
    model = create_model(
        "Course", __base__=Section, level=(Literal["easy", "hard"], "easy"), dates=(tuple[session, ...], ())
    )
    controls, table = fields.controls_of(model, salon()), {}
    assert fields.shown(controls, table) == {"level": "easy", "dates.0.day": "", "dates.0.seats": "8"}
    fields.apply(controls, table, {"level": "hard", "dates.0.day": "2027-02-01", "dates.0.seats": "8"})
    assert model(**table) == model(level="hard", dates=[session(day=date(2027, 2, 1))])


def test_saving_any_form_untouched_changes_nothing(desk, owner, save, use):
    clinic = template("clinic").as_document()
    rich = template("salon").as_document() | {"urgent": clinic["urgent"], "privacy": clinic["privacy"]}
    rich["services"][0] |= {"questions": clinic["services"][0]["questions"], "aliases": ["cut, short"]}
    rich["staff"][0]["special_hours"] = [{"date": "2027-07-16", "hours": "9am-1pm"}]
    before = use(validate_business(rich))
    for section, form in forms_for(before).items():
        listed = re.findall(rf'class="item" href="/settings/({section}/.*?)"', owner.get(f"/settings/{section}").text)
        for path in listed if form.item else [section]:
            assert "Saved." in save(path).text
            assert desk.core.business() == before, path


def test_a_persons_own_price_and_a_gap_are_shown_where_they_bite(desk, owner, save, use):
    use(template("salon"))
    assert "With James: 45 minutes · $55" in owner.get("/settings/services").text
    assert form_on(owner, "/settings/services/id-haircut").fields["prices.james"] == "$55"
    assert "With James it still costs $55." in save("services/id-haircut", {"price": "$30"}).text
    save("services/id-haircut", {"prices.james": ""})
    assert desk.core.business().member("james").prices == {}
    refused = save("services/id-color", {"minutes": "45"})
    assert alert(refused).startswith("Free gap lasts, in minutes: the gap needs")
    save("services/id-color", {"minutes": "45", "gap_minutes": "", "gap_after_minutes": ""})
    assert desk.core.business().service("color").minutes == 45


def test_entries_of_an_inner_list_are_added_edited_and_removed(desk, save):
    save("staff/id-maria", {"time_off.0.from": "2027-08-02", "time_off.1.from": "2027-09-01"})
    save("staff/id-maria", {"time_off.0.remove": "on", "time_off.1.to": "2027-09-03"})
    assert [(each.first, each.to) for each in desk.core.business().staff[0].time_off] == [
        (date(2027, 9, 1), date(2027, 9, 3))
    ]


def test_a_room_that_is_removed_is_no_longer_needed(desk, save, use):
    use(template("clinic"))
    save("resources/id-room", {"remove": "yes"})
    assert not any(service.needs for service in desk.core.business().services)


def test_a_new_service_can_be_booked_at_once_with_those_ticked(desk, save):
    save("services/new", {"name": "Scalp massage", "minutes": "20", "links": ["james"]})
    assert [member.id for member in desk.core.business().staff_for("scalp_massage")] == ["james"]
    assert "James" in desk.call().reach_read_back("scalp massage").text


def test_a_new_staff_member_with_no_hours_works_whenever_the_business_is_open(desk, save):
    save("staff/id-maria", {"name": "Mia"})
    save("staff/new", {"name": "Maria"})
    added = desk.core.business().staff[-1]
    assert (added.id, added.hours, added.services) == ("maria_2", None, None)


MISTAKES = [
    ("hours", {"hours.monday": "1-5"}, 'Monday: "1-5" could be morning or afternoon; add am or pm'),
    ("faq/new", {"question": "Dogs?"}, "Answer: fill this in"),
    ("faq/1", {"answer": "a" * 601}, "Answer: use at most 600 characters"),
    ("services/id-color", {"minutes": "2"}, "Length in minutes: write 5 or more"),
    ("services/id-color", {"questions.0.ask": "Why?"}, "Questions to ask when booking, question 1, Heading for"),
    ("services/id-color", {"minutes.maria": "soon"}, "Staff, Maria, Own length for Hair color: write a whole"),
    ("services/id-color", {"links": None}, "At least one staff member must do it"),
    ("services/id-color", {"name": " haircut "}, 'Name: another is called "haircut" already'),
    ("services/new", {"name": "Hair-Cut", "minutes": "5"}, 'Name: another is called "Hair-Cut" already'),
    ("staff/id-maria", {"remove": "yes"}, "Services, Hair color: at least one staff member must do it"),
    ("closures/new", {"from": "2027-03-02", "to": "2027-03-01"}, "Last day: this is before the first day"),
    ("details", {"blocked_numbers": "2025550199\n12"}, 'Blocked numbers: "12" is not a whole phone number'),
]


def test_a_mistake_is_told_in_the_forms_words_and_what_was_typed_is_kept(desk, owner, save):
    before = desk.core.business()
    for path, change, words in MISTAKES:
        response = save(path, change)
        assert response.status_code == 422 and words in alert(response)
        kept = form_on(owner, response).fields
        assert all(kept.get(name) == (value and value.strip()) for name, value in change.items())
    assert desk.core.business() == before


def test_a_form_that_was_opened_before_another_change_is_refused(desk, owner, save):
    old = form_on(owner, "/settings/faq/0", button="Remove this question")
    save("faq/0", {"remove": "yes"})
    assert old.send().status_code == 409
    assert len(desk.core.business().faq) == 1


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("closures/new", {"from": "2027-01-19"}),
        ("hours", {"hours.tuesday": "9am-3:15pm"}),
        ("services/id-haircut", {"remove": "yes"}),
        ("services/id-haircut", {"links": ["maria"]}),
        ("staff/id-james", {"remove": "yes"}),
        ("staff/id-james", {"time_off.0.from": "2027-01-19"}),
    ],
)
def test_stranded_bookings_are_listed_first_and_then_kept(desk, owner, save, path, change):
    before = desk.core.business()
    desk.book("01-19 15:00", staff="james")
    warning = save(path, change)
    assert "Pat Lee" in warning.text
    desk.book("01-19 16:00", staff="james", name="Sam Late")
    warning = form_on(owner, warning).send()
    assert "Sam Late" in warning.text
    assert desk.core.business() == before
    form_on(owner, warning).send()
    assert desk.core.business() != before
    assert len(desk.bookings()) == 2


@pytest.mark.parametrize(("keep", "in_new_york"), [("clock", "01-19 16:00"), ("moment", "01-19 15:00")])
def test_a_new_time_zone_asks_what_is_to_become_of_the_bookings(desk, owner, save, keep, in_new_york):
    desk.book("01-19 15:00")
    question = save("details", {"timezone": "America/Chicago"})
    assert "3:00 PM stays 3:00 PM" in question.text and "3:00 PM becomes 2:00 PM" in question.text
    assert desk.core.business().timezone == "America/New_York"
    form_on(owner, question).send(keep=keep)
    assert (desk.core.business().timezone, desk.bookings()[0].start_at) == ("America/Chicago", at(in_new_york))


def test_the_owner_decides_each_true_conflict_with_the_file(desk, owner, save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file, document = desk.settings.business, salon(greeting="Hello.").as_document()
    file.write_text(tomli_w.dumps(document))
    settle_business(desk.database, file)
    desk.core.business.look_again()
    save("services/id-haircut", {"price": "$44", "minutes": "35"})
    document["services"][0] |= {"price": "$48", "minutes": 40, "name": "Cut"}
    file.write_text(tomli_w.dumps(document))
    shown = owner.get("/settings/file")
    assert all(
        words in html.unescape(shown.text) for words in ("Services, Haircut, Price", "$44", "file's: $48", "Cut")
    )
    assert "Choose for each" in form_on(owner, shown).send().text
    choices = {'use["services", "haircut", "price"]': "file", 'use["services", "haircut", "minutes"]': "stored"}
    assert "/settings/file" not in form_on(owner, shown).send(**choices).text
    haircut = settle_business(desk.database, file).services[0]
    assert (haircut.name, haircut.price, haircut.minutes) == ("Cut", "$48", 35)


def test_a_template_that_an_earlier_release_put_in_force_is_pointed_out(owner, use):
    use(template("clinic"))
    assert "example: We take most dental plans" in owner.get("/settings").text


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


@pytest.mark.parametrize(
    ("address", "name", "typed"),
    [
        ("hours", "hours.monday", "9"),
        ("details", "blocked_numbers", "12"),
        ("services/id-haircut", "minutes", "half an hour"),
        ("staff/id-maria", "special_hours.0.hours", "x"),
    ],
)
def test_the_field_with_the_mistake_is_marked(owner, address, name, typed):
    page = lxml.html.fromstring(form_on(owner, f"/settings/{address}").send(**{name: typed}).text)
    assert name in page.xpath("//*[@class='wrong']//@name")
    assert f"#wrong-{name}" in page.xpath("//*[@role='alert']//@href")


def test_a_service_takes_the_color_that_the_owner_chose_and_the_others_keep_clear_of_it(desk, owner):
    desk.book("01-13 12:00", "color")
    desk.book("01-13 15:00", "haircut")
    form_on(owner, "/settings/services/id-color").send(color="teal")
    assert re.findall(r"booking colour-(\w+)", owner.get("/").text) == ["teal", "purple"]
    form_on(owner, "/settings/services/id-color").send(color="")
    assert re.findall(r"booking colour-(\w+)", owner.get("/").text) == ["purple", "teal"]
