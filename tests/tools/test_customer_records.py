from pathlib import Path
from tempfile import TemporaryDirectory

from sqlmodel import SQLModel

from calendar_core.tables import Booking
from receptionist.store import erasure
from receptionist.store.tables import Customer, PhoneLine, TurnRecord
from receptionist.tools.context import Actor
from receptionist.tools.customer_records import (
    EditCustomer,
    MergeCustomers,
    OneCustomer,
    edit_customer,
    erase_customer,
    export_customer,
    merge_customers,
)
from receptionist.tools.inbox import LeaveForStaff, leave_for_staff
from tests.support.desk import CALLER

OTHER = "+12025550177"


def tables_holding(desk, *words):
    with desk.database.engine.connect() as connection:
        dumps = {name: str(connection.execute(t.select()).all()) for name, t in SQLModel.metadata.tables.items()}
    return {name for name, dump in dumps.items() if any(word in dump.lower() for word in words)}


def erase(desk, customer):
    desk.run(erase_customer, customer)
    with TemporaryDirectory() as folder:
        erasure.finish(desk.database, Path(folder))


def book_by_phone(desk):
    call = desk.call()
    call.reach_read_back()
    call.say("yes")
    return call, OneCustomer(customer_id=desk.bookings()[0].customer_id)


def test_erasure_leaves_nothing_of_them_in_any_table(each_desk):
    desk = each_desk
    _, jane = book_by_phone(desk)
    desk.call(phone=None).say("I'd like a haircut on Thursday at two", "Jane Doe")
    desk.call().say("Can I leave a message?", "My rash is back")
    desk.call(phone=OTHER).say("My friend Jane Doe says you have parking")
    desk.book("01-20 11:00", phone=OTHER, notes="Sent by JANE DOE, (202) 555-0134. Likes tea.")
    traces = ("jane", "5550134", "555-0134", "my rash")
    assert tables_holding(desk, *traces) >= {"customer", "booking", "conversation", "turn", "proposal", "inbox_item"}
    erase(desk, jane)
    assert tables_holding(desk, *traces) == set()
    assert [booking.notes for booking in desk.bookings()] == ["Sent by [erased], [erased]. Likes tea."]
    assert desk.rows(TurnRecord, TurnRecord.caller_text == "My friend [erased] says you have parking")
    desk.texts()
    assert [to for to, _ in desk.handset.texts] == [OTHER]


def test_an_opt_out_outlives_erasure(desk):
    _, jane = book_by_phone(desk)
    desk.core.conversations.receive_text(CALLER, "STOP", "SM1")
    erase(desk, jane)
    assert tables_holding(desk, "5550134") == {PhoneLine.__tablename__}
    desk.book("01-20 11:00", phone=CALLER)
    assert desk.texts() == []


def test_a_call_under_way_goes_on_without_what_was_erased(desk):
    call, jane = book_by_phone(desk)
    erase(desk, jane)
    assert call.say("When are you open?").text
    assert tables_holding(desk, "jane") == set()


def test_erasure_spares_a_namesake_and_whoever_shares_the_phone(desk):
    _, jane = book_by_phone(desk)
    desk.book("01-20 11:00", name="Sam Doe", phone=CALLER)
    desk.book("01-20 14:00", name="Jane Doe", phone=OTHER, notes="Jane Doe likes tea")
    erase(desk, jane)
    assert {(each.name, each.phone) for each in desk.rows(Customer)} == {("Sam Doe", CALLER), ("Jane Doe", OTHER)}
    assert [booking.notes for booking in desk.bookings()] == ["", "Jane Doe likes tea"]


def test_a_merge_keeps_everything_and_erasure_follows_it(each_desk):
    desk = each_desk
    kept = desk.book("01-20 11:00", name="Zoë Müller", phone=CALLER).customer_id
    duplicate = desk.book("01-20 14:00", name="Zoey Miller", phone=OTHER).customer_id
    details = {"name": "Zoey Miller", "phone": OTHER, "email": "z@example.com", "notes": "Tea"}
    desk.run(edit_customer, EditCustomer(customer_id=duplicate, **details))
    desk.call(phone=OTHER).say("When are you open?")
    desk.run(leave_for_staff, LeaveForStaff(kind="message", text="Ring ZOË MÜLLER"))
    merged = desk.run(merge_customers, MergeCustomers(customer_id=kept, duplicate_id=duplicate))
    assert (merged.phone, merged.email, merged.notes) == (CALLER, "z@example.com", "Tea")
    assert {(each.customer_id, each.name) for each in desk.rows(Booking)} == {(kept, "Zoë Müller")}
    assert len(desk.run(export_customer, OneCustomer(customer_id=kept))["conversations"]) == 1
    erase(desk, OneCustomer(customer_id=kept))
    assert tables_holding(desk, "müller", "miller", "5550177", "z@example") == set()


def test_callers_cannot_touch_records_and_nobody_merges_with_themselves(desk):
    pat = desk.book("01-20 11:00", phone=CALLER).customer_id
    for action in (erase_customer, export_customer):
        assert desk.run(action, OneCustomer(customer_id=pat), Actor("caller", "voice", CALLER)).reason == "not_allowed"
    assert desk.run(merge_customers, MergeCustomers(customer_id=pat, duplicate_id=pat)).reason == "same_customer"
