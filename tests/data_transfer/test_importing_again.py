import pytest
from sqlmodel import SQLModel

from calendar_core.tables import Booking
from receptionist.data_transfer.importing import past_imports, run_import
from receptionist.store.tables import Customer, ImportedRecord
from receptionist.tools.attendance import SetNotes, set_notes
from receptionist.tools.bookings import RescheduleBooking, reschedule_booking
from receptionist.tools.customer_records import (
    EditCustomer,
    MergeCustomers,
    OneCustomer,
    edit_customer,
    erase_customer,
    merge_customers,
)
from tests.support.desk import at
from tests.support.imports import imported, preview, undone, verdicts

BOOK = """name,phone,service,staff,date,time
Jane Doe,202-555-0134,Haircut,Maria,2027-01-19,15:00
Omar Haddad,202-555-0177,Haircut,James,2027-01-21,10:00
Old Friend,,Haircut,James,2026-03-03,14:00
No Visit,202-555-0188,,,,
"""


def named(desk, name):
    return desk.rows(Customer, Customer.name == name)[0]


def counts(desk):
    return len(desk.rows(Booking)), len(desk.rows(Customer))


def test_nothing_is_doubled_after_staff_have_edited_merged_and_changed_things(each_desk):
    desk = each_desk
    desk.book("01-26 11:00", name="O. Haddad", phone="+12025550199")
    imported(desk, BOOK)
    for name, new in (("Jane Doe", "Jane Smith"), ("No Visit", "Nova Sit")):
        desk.run(edit_customer, EditCustomer(customer_id=named(desk, name).id, name=new, phone="+12025550101"))
    kept, duplicate = named(desk, "O. Haddad"), named(desk, "Omar Haddad")
    desk.run(merge_customers, MergeCustomers(customer_id=kept.id, duplicate_id=duplicate.id))
    jane = desk.bookings()[1]
    desk.run(reschedule_booking, RescheduleBooking(booking_id=jane.id, start=at("03-02 11:00"), service="color"))
    assert verdicts(imported(desk, BOOK)) == ["duplicate"] * 4
    imported(desk, BOOK + "Omar Haddad,202-555-0177,Haircut,James,2027-02-18,10:00")
    assert counts(desk) == (5, 4)


def test_a_wrong_number_that_staff_removed_does_not_come_back(desk):
    imported(desk, BOOK)
    for name in ("Jane Doe", "No Visit"):
        desk.run(edit_customer, EditCustomer(customer_id=named(desk, name).id, name=name))
    assert imported(desk, BOOK + "Jane Doe,202-555-0134,Haircut,Maria,2027-02-16,15:00").additions == "1 appointment"
    assert named(desk, "Jane Doe").phone is named(desk, "No Visit").phone is None


@pytest.mark.parametrize(
    ("was", "now", "remark"),
    [
        ("Jane Doe", "Jayne Doe", ""),
        ("Jane Doe", "JANE DOÉ", ""),
        ("0134", "0143", ""),
        ("Haircut,Maria", "Color,Maria", "on file as Haircut"),
        ("Haircut,Maria", "Haircut,James", "on file with Maria"),
        ("01-19,15:00", "01-19,16:00", "earlier import put this on 19 Jan 2027 at 15:00"),
        ("01-19,15:00", "01-20,15:00", "earlier import put this on 19 Jan 2027 at 15:00"),
        ("No Visit", "No Vist", "correction of No Visit"),
        ("0188", "0189", "correction of No Visit"),
    ],
)
def test_nothing_is_doubled_after_the_file_is_corrected(desk, was, now, remark):
    imported(desk, BOOK)
    plan = imported(desk, BOOK.replace(was, now))
    assert (plan.additions, counts(desk)) == ("nothing", (3, 4))
    assert remark in " ".join(line.remark for line in plan.lines)


def test_an_appointment_that_moved_in_the_other_system_is_known_by_its_id(desk):
    text = "Appointment ID,name,service,start\n7,Jane Doe,Haircut,2027-01-19 15:00"
    imported(desk, text)
    assert verdicts(preview(desk, text.replace("01-19", "03-09"))) == ["refused"]
    assert verdicts(preview(desk, text.replace("01-19", "03-09").replace("\n7", "\n8"))) == ["new"]


def test_an_erasure_forgets_the_other_systems_ids(desk):
    imported(desk, "Appointment ID,name,service,start\n7,Jane Doe,Haircut,2027-01-19 15:00")
    desk.run(erase_customer, OneCustomer(customer_id=named(desk, "Jane Doe").id))
    assert desk.rows(ImportedRecord) == []


def test_a_regulars_next_visit_and_a_sister_on_the_same_phone_are_new(desk):
    imported(desk, BOOK)
    more = "Jane Doe,202-555-0134,Haircut,Maria,2027-01-20,15:00\nJune Doe,202-555-0134,Haircut,James,2027-01-19,15:00"
    assert imported(desk, BOOK + more).additions == "2 appointments"
    assert [customer.owns_phone for customer in map(named, [desk] * 2, ("Jane Doe", "June Doe"))] == [True, False]


def test_a_cancellation_in_the_other_system_is_pointed_out(desk):
    text = "name,service,start,status\nJane Doe,Haircut,2027-01-19 15:00,"
    imported(desk, text)
    assert "still booked here" in preview(desk, text + "cancelled").lines[0].remark


def test_two_imports_of_one_file_at_once_add_it_once(each_desk):
    for plan in [preview(each_desk, BOOK), preview(each_desk, BOOK)]:
        run_import(each_desk.database, plan)
    assert (verdicts(plan), counts(each_desk)) == (["duplicate"] * 4, (3, 4))


def test_an_undo_leaves_every_table_as_it_was(each_desk):
    def everything():
        its_own = ("import_run", "event", "outbox", "attempt")
        with each_desk.database.read() as work:
            tables = (table for table in SQLModel.metadata.tables.values() if table.name not in its_own)
            return [sorted(map(repr, work.session.exec(table.select()))) for table in tables]

    each_desk.book("01-26 11:00", name="No Visit")
    before = everything()
    assert imported(each_desk, BOOK).additions == "3 appointments and missing details for 1 customer"
    each_desk.texts()
    assert undone(each_desk) == "Removed 3 appointments, 3 customers and missing details for 1 customer."
    assert (everything(), past_imports(each_desk.database)) == (before, [])
    each_desk.clock.advance(days=5, hours=6)
    assert each_desk.texts() == each_desk.inbox() == []
    assert verdicts(imported(each_desk, BOOK)) == ["new"] * 4


def test_an_undo_before_the_reminders_are_planned_leaves_no_failure(desk):
    imported(desk, BOOK)
    undone(desk)
    desk.clock.advance(days=5, hours=6)
    assert desk.texts() == desk.inbox() == []
    assert not desk.core.worker.run_one()


def test_an_undo_keeps_what_was_changed_or_texted_about(desk):
    imported(desk, BOOK)
    desk.texts()
    desk.clock.advance(days=5, hours=6)
    assert len(desk.texts()) == 1  # Jane's reminder
    desk.run(set_notes, SetNotes(booking_id=desk.bookings()[0].id, notes="Allergic"))
    desk.run(edit_customer, EditCustomer(customer_id=named(desk, "No Visit").id, name="No Visit", notes="Rang"))
    assert undone(desk) == (
        "Removed 1 appointment and 1 customer. Kept 2 appointments and 3 customers, changed or used since."
    )
    assert [booking.name for booking in desk.bookings()] == ["Old Friend", "Jane Doe"]
