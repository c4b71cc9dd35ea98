import pytest

from receptionist.store.waitlist import WaitlistEntry

ANA = {"name": "Ana <b>Ruiz", "phone": "(202) 555-0141", "service": "haircut", "staff": "maria"}


def test_staff_add_reorder_and_remove(desk, owner):
    page = owner.post("/waitlist", data=ANA | {"last_day": "2027-01-22", "earliest": "14:00"}).text
    assert "Ana &lt;b&gt;Ruiz" in page and "with Maria, up to Friday, January 22, from 2:00 PM" in page
    owner.post("/waitlist", data=ANA | {"name": "Ben Okafor"})
    [ben] = desk.rows(WaitlistEntry, WaitlistEntry.name == "Ben Okafor")
    assert "1. Ben Okafor" in owner.post(f"/waitlist/{ben.id}/move", data={"direction": "up"}).text
    assert "Ben Okafor" not in owner.post(f"/waitlist/{ben.id}/remove").text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"phone": "555"}, "area code"),
        ({"last_day": "2026-01-01"}, "Those days are past"),
        ({"earliest": "15:00", "latest": "09:00"}, "comes before the first"),
        ({"service": "massage"}, "no service with that id"),
    ],
)
def test_a_mistake_is_explained_and_the_form_keeps_its_values(desk, owner, change, message):
    page = owner.post("/waitlist", data=ANA | change).text
    assert message in page and 'value="Ana &lt;b&gt;Ruiz"' in page
    assert desk.rows(WaitlistEntry) == []
