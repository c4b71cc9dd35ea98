import pytest

from receptionist.business import BusinessError
from receptionist.notifications.sms import SmsError
from receptionist.notifications.wording import segments
from receptionist.store.outbox import Attempt, Delivery, OutboxRow
from receptionist.store.tables import PhoneLine
from receptionist.tools import deliveries
from tests.jobs.test_texts import fail_with
from tests.support.desk import CALLER, salon

PUBLIC = "https://desk.willow-hair-studio.example"


def report(desk, status, code=None):
    key = desk.rows(Delivery)[0].callback_key
    with desk.database.write() as work:
        deliveries.note_status(work, key, status, code)
        work.commit()


def confirmation(desk):
    return desk.rows(OutboxRow, OutboxRow.key.endswith(":confirmation"), OutboxRow.kind == "text")[0]


@pytest.mark.parametrize("name", ["Jo Lee", "Zoë O’Brien", "Zoë Nguyễn", "张伟", "Maximiliana " * 8])
def test_a_text_fits_two_segments_with_its_link(make_desk, name):
    desk = make_desk(public_url=PUBLIC)
    booking = desk.book("01-20 15:00", name=name, phone=CALLER)
    (text,) = desk.texts()
    assert segments(text) <= 2
    assert all(words in text for words in ("Willow Hair Studio", f"{PUBLIC}/b/", booking.reference, "3:00 PM"))


def test_the_owners_wording_is_used_and_a_name_is_not_a_placeholder(make_desk):
    desk = make_desk(salon(texts={"confirmation": "{Business} – see you {when}, {name}!"}))
    desk.book("01-19 15:00", name="Al {link}", phone=CALLER)
    assert desk.texts()[0].startswith("Willow Hair Studio - see you Tuesday, January 19 at 3:00 PM, Al {link}!")


@pytest.mark.parametrize(("template", "words"), [("{business} {wen}", 'did you mean "when"'), ("{when}", "{business}")])
def test_a_faulty_template_is_explained(template, words):
    with pytest.raises(BusinessError, match=words):
        salon(texts={"reminder": template})


def test_a_status_only_moves_forward_and_each_step_is_logged(each_desk):
    each_desk.book("01-19 15:00", phone=CALLER)
    each_desk.texts()
    for status in ("delivered", "sent", "delivered"):
        report(each_desk, status)
    assert each_desk.rows(Delivery)[0].status == "delivered"
    logged = each_desk.rows(Attempt, Attempt.outbox_id == confirmation(each_desk).id)
    assert sorted(attempt.state for attempt in logged) == ["delivered", "done"]


def test_a_landline_goes_on_the_list_to_ring_and_is_promised_no_text(desk):
    desk.book("01-14 15:00", name="Jane Doe", phone=CALLER)
    desk.texts()
    report(desk, "undelivered", 30006)
    with desk.database.read() as work:
        assert [why for *_, why in deliveries.people_to_ring(work, desk.core.business())] == [
            "The number is a landline"
        ]
    call = desk.call()
    call.reach_read_back()
    assert "text" not in call.say("Yes").text and "reference" in call.last.text


def test_staff_can_retry_what_is_dead(desk):
    send = desk.handset.send
    fail_with(desk, SmsError("Twilio answered 400", permanent=True, code=21408))
    desk.book("01-19 15:00", phone=CALLER)
    assert desk.texts() == [] and "geo permissions" in desk.inbox()[0].text
    desk.handset.send = send
    desk.run(deliveries.retry, deliveries.Retry(outbox_id=confirmation(desk).id))
    assert len(desk.texts()) == 1


@pytest.mark.parametrize("number", ["+447400123456", "+18762101234"])
def test_texts_go_only_to_allowed_countries(desk, number):
    desk.book("01-19 15:00", phone=number)
    assert desk.texts() == [] and confirmation(desk).state == "not_sent"


@pytest.mark.parametrize("cap", ["max_per_number_per_day", "max_per_day"])
def test_a_cap_stops_texts_where_staff_can_see_it(make_desk, cap):
    desk = make_desk(salon(texts={cap: 1}))
    for hour in (10, 11):
        desk.book(f"01-19 {hour}:00", phone=CALLER)
    assert len(desk.texts()) == 1 and [item.kind for item in desk.inbox()] == ["text_failed"]


def test_how_a_number_agreed_is_recorded(desk, call):
    call.reach_read_back()
    call.say("Yes")
    assert [line.consent for line in desk.rows(PhoneLine)] == ["booked by phone"]
