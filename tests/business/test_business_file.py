from importlib.resources import files

import pytest

from receptionist.business import BusinessError, load_business, parse_business, validate_business
from receptionist.business.hours import format_shifts, parse_shifts

SALON = files("receptionist").joinpath("templates/sample.toml").read_text()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("9am-5:30pm", ["09:00-17:30"]),
        ("9 AM – 5 PM", ["09:00-17:00"]),
        ("9-5", ["09:00-17:00"]),
        ("9.30 a.m. to noon", ["09:30-12:00"]),
        ("1-5pm", ["13:00-17:00"]),
        ("0900-1200, 13:00-16:00", ["09:00-12:00", "13:00-16:00"]),
        (["6pm-midnight"], ["18:00-24:00"]),
        (["9am-12pm", "12pm-3pm"], ["09:00-15:00"]),
        ("Closed", []),
    ],
)
def test_hours_are_read_as_people_type_them(typed, meant):
    assert format_shifts(parse_shifts(typed)) == meant


@pytest.mark.parametrize("typed", ["1-5", "8-9", "9pm-2am", "25:00-26:00", "9am", "9-12, 11-3", 9])
def test_hours_that_are_unclear_are_refused(typed):
    with pytest.raises(ValueError, match=r"add am|opens|not a time|needs|overlap|quotes"):
        parse_shifts(typed)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("slot_minutes", "slot_minuts", ["booking", "slot_minuts", 'did you mean "slot_minutes"']),
        ("America/New_York", "America/NewYork", ["timezone", "America/New_York"]),
        ("minutes = 30", 'minutes = "half an hour"', ['services "haircut".minutes', "whole number"]),
        ('services = ["haircut"]', 'services = ["haircat"]', ["james", 'did you mean "haircut"']),
        ("monday = [", "mondy = [", ["hours", "mondy"]),
        ('id = "james"', 'id = "maria"', ["staff", "twice"]),
        ('name = "Willow Hair Studio"', "", ["name", "missing"]),
        ('name = "Maria"', "name = “Maria”", ["curly quotes", "line"]),
        ('# transfer_to = "+12025550100"', 'transfer_to = "555"', ["transfer_to", "whole phone number"]),
        ("# [[closures]]", '[[closures]]\nfrom = "01/02/2027"', ["closures", "year-month-day"]),
    ],
)
def test_a_mistake_names_the_key_and_the_cure(old, new, words):
    with pytest.raises(BusinessError) as error:
        parse_business(SALON.replace(old, new))
    assert all(word in str(error.value) for word in words), error.value


def test_a_file_saved_on_windows_is_the_same_business(tmp_path):
    path = tmp_path / "business.toml"
    path.write_text(SALON.replace("monday", "Mon").replace("[hours]", "[Hours]"), "utf-8-sig", newline="\r\n")
    assert load_business(path) == parse_business(SALON)


def test_a_business_survives_being_stored_as_json():
    business = parse_business(SALON)
    assert validate_business(business.model_dump(mode="json", by_alias=True)).version == business.version
