import re
from datetime import date

from receptionist.store.activity import activity
from receptionist.store.tables import Customer
from tests.support.desk import CALLER


def test_customers_are_found_by_name_or_by_number_as_typed(desk, owner):
    desk.book("01-20 11:00", name="Émile Roy", phone=CALLER)
    for typed, is_found in {"roy émile": True, "(202) 555-01": True, "0134": True, "%": False, "999": False}.items():
        assert ("Émile Roy" in owner.get("/customers", params={"q": typed}).text) == is_found


def test_a_refused_edit_says_why_and_keeps_what_was_typed(desk, owner):
    url = f"/customers/{desk.book('01-20 11:00').customer_id}"
    refused = owner.post(url, data={"name": "Pat Leigh", "phone": "555", "notes": "Likes tea"})
    assert refused.status_code == 422
    assert "whole phone number" in refused.text and "Likes tea" in refused.text
    assert "not an email" in owner.post(url, data={"name": "Pat", "email": "pat"}).text
    owner.post(url, data={"name": "Pat Leigh", "phone": "202 555 0134"})
    assert (desk.rows(Customer)[0].phone, desk.bookings()[0].name) == (CALLER, "Pat Leigh")


def test_a_likely_duplicate_is_offered_and_merged(desk, owner):
    kept = desk.book("01-20 11:00", phone=CALLER).customer_id
    desk.book("01-20 14:00", name="Pat Li", phone=CALLER)
    offer = re.search(r'action="(/customers/\w+/merge/\w+)"', owner.get(f"/customers/{kept}/merge").text)
    assert "Formerly" in owner.post(offer[1]).text
    assert [customer.id for customer in desk.rows(Customer)] == [kept]


def test_only_an_owner_exports_and_erases(desk, call, owner, employee):
    call.reach_read_back()
    call.say("yes")
    url = f"/customers/{desk.bookings()[0].customer_id}"
    assert employee.get(f"{url}/export").status_code == employee.post(f"{url}/erase").status_code == 403
    assert owner.get(f"{url}/export").json()["conversations"][0]["transcript"][-1]["caller_text"] == "yes"
    assert "To be cancelled" in owner.get(f"{url}/erase").text
    owner.post(f"{url}/erase")
    assert owner.get(url).status_code == 404
    assert "has been erased" in owner.get(f"/calls/{call.last.conversation_id}").text


def test_a_transcript_shows_words_as_text_with_tools_and_timing(desk, call, owner):
    call.reach_read_back()
    call.say("yes", "<b>thanks</b>")
    desk.core.conversations.record_timing(call.last.conversation_id, 1, {"reply": 0.42})
    text = owner.get(f"/calls/{call.last.conversation_id}").text
    assert all(part in text for part in ("&lt;b&gt;thanks", "Book appointment", "0.42 s", "Booked"))
    assert "Jane Doe" in owner.get("/calls").text
    assert "Jane Doe" not in owner.get("/calls?channel=sms").text


def test_the_overview_counts_real_conversations_only(each_desk):
    desk = each_desk
    booked = desk.call()
    booked.reach_read_back()
    booked.say("yes")
    desk.core.conversations.record_timing(booked.last.conversation_id, 1, {"reply": 0.5})
    left = desk.call(phone="+12025550177")
    left.reach_read_back(when="Thursday at two")
    left.hang_up()
    desk.core.conversations.start("voice", rehearsal=True)
    desk.book("01-20 11:00")
    with desk.database.read() as work:
        total, days = activity(work, desk.core.business().rules, date(2027, 1, 7), 7, 1)
    assert (total.calls, total.bookings, total.percent_handled, total.usual_reply) == (2, 1, 50, 0.5)
    assert [day.calls for day in days.values()] == [0, 0, 0, 0, 0, 0, 2]


def test_every_chart_has_a_table(desk, owner):
    assert "No calls in this period" in owner.get("/overview").text
    answered = desk.call().say("When are you open?")
    desk.core.conversations.record_timing(answered.conversation_id, 1, {"reply": 0.5})
    for days in (7, 28, 91):
        text = owner.get(f"/overview?days={days}").text
        assert text.count('role="img"') == text.count("<table") == 5
