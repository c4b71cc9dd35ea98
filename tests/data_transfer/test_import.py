import csv
import io

import pytest
from typer.testing import CliRunner

from calendar_core.tables import Booking
from receptionist.cli import app, import_file
from receptionist.data_transfer import exporting
from receptionist.data_transfer.files import MAX_FILE_BYTES, MAX_ROWS, SheetError
from receptionist.data_transfer.importing import run_import
from receptionist.data_transfer.moments import DateOrder
from receptionist.store.tables import Customer
from receptionist.tools.bookings import CancelBooking, RescheduleBooking, cancel_booking, reschedule_booking
from tests.support.desk import at, salon
from tests.support.imports import imported, preview, verdicts

HEADER = "name,phone,service,staff,date,time\n"
JANE = "Jane Doe,202-555-0134,Haircut,Maria,2027-01-19,15:00\n"
OMAR = "Omar Haddad,,color,,2027-01-20,10:00\n"


def test_a_preview_writes_nothing_and_an_import_texts_nobody_and_adds_nothing_twice(each_desk):
    text = HEADER + JANE + OMAR + JANE + "Old Friend,,trim,James,2026-03-03,2pm\nNo Visit,2025550177,,,,\n"
    assert verdicts(preview(each_desk, text)) == ["new", "new", "duplicate", "new", "new"]
    assert each_desk.bookings() == each_desk.rows(Customer) == []
    assert imported(each_desk, text).additions == "3 appointments and 1 customer"
    assert set(verdicts(imported(each_desk, text))) == {"duplicate"}
    assert [booking.name for booking in each_desk.bookings()] == ["Old Friend", "Jane Doe", "Omar Haddad"]
    assert len(each_desk.rows(Customer)) == 4
    assert each_desk.texts() == []


def test_a_second_run_undoes_no_move_or_cancellation(desk):
    imported(desk, HEADER + JANE + OMAR)
    jane, omar = desk.bookings()
    desk.run(reschedule_booking, RescheduleBooking(booking_id=jane.id, start=at("01-21 11:00")))
    desk.run(cancel_booking, CancelBooking(booking_id=omar.id))
    assert verdicts(imported(desk, HEADER + JANE + OMAR)) == ["duplicate", "duplicate"]


def test_what_happens_after_the_preview_is_respected(desk):
    first, second = preview(desk, HEADER + JANE + OMAR), preview(desk, HEADER + JANE + OMAR)
    desk.book("01-19 15:00")
    for plan in (first, second):
        run_import(desk.database, plan)
    assert (verdicts(first), verdicts(second)) == (["refused", "new"], ["refused", "duplicate"])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsep=;\r\nNAME;Mobile;SERVICE;Staff;Date;Time\r\nJane Doe;(202) 555-0134;HAIRCUT;maria;19.01.2027;15.00",
        'My "book"\r\rClient\tPhone\tService\tWith\tStart\r\t\t\rJane Doe\t12025550134\tcut\tMaria\t1/19/27 3:00 PM\r',
        'First name,Last name,Tel,Service,Date,Time,\nJane,Doe,2025550134.0,Hair cut,"Tue, Jan 19th, 2027",3 p.m.,\n',
        HEADER + "Jane Doe,'+12025550134,haircut,Maria,46406,0.625\n",
        HEADER + "Jane Doe, 2025550134 ,haircut,Maria,2027-01-19 00:00:00,3:00\n",
        HEADER + "Jane Doe,2025550134,haircut,Maria,19-Jan-27,3:00 PM - 3:30 PM\n",
        HEADER + "Jane Doe,2025550134,haircut,Maria,2027-01-19T20:00:00Z,\n",
    ],
)
def test_files_as_people_save_them_read_like_a_clean_one(desk, text):
    imported(desk, text)
    (booking,), (customer,) = desk.bookings(), desk.rows(Customer)
    assert (booking.service, booking.staff, booking.start_at) == ("haircut", "maria", at("01-19 15:00"))
    assert (customer.name, customer.phone, booking.end_at) == ("Jane Doe", "+12025550134", at("01-19 15:30"))


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("Al,,Haircut,Maria,2027-01-19,15:15", "taken"),
        (",,Haircut,Maria,2027-01-19,11:00", "name"),
        ("Al,555,Haircut,Maria,2027-01-19,11:00", '"555" is not a whole phone'),
        ("Al,1.20256E+10,Haircut,Maria,2027-01-19,11:00", "shortened"),
        ("Al,,Haircutt,Maria,2027-01-19,11:00", 'Did you mean "Haircut"'),
        ("Al,,color,James,2027-01-19,11:00", "does not do"),
        ("Al,,Haircut,Maria,2027-02-30,11:00", "real date"),
        ("Al,,Haircut,Maria,Jan 19,11:00", "real date"),
        ("Al,,Haircut,Maria,Monday 19 Jan 2027,11:00", "Tuesday"),
        ("Al,,Haircut,Maria,2027-01-19,", "time is missing"),
        ("Al,,Haircut,Maria,2027-01-19,25:00", "not a time"),
        ("Al,,Haircut,Maria,2027-03-14,2:30am", "clocks change"),
        ("Lee, Al,,Haircut,Maria,2027-01-19,11:00", "more cells"),
    ],
)
def test_a_refused_row_has_its_line_and_reason_and_spares_the_rest(desk, row, reason):
    (refused,) = preview(desk, HEADER + JANE + "\n" + row).having("refused")
    assert refused.number == 4
    assert reason in refused.remark


@pytest.mark.parametrize(
    ("country", "other", "order", "month", "because"),
    [
        ("US", "2027-01-19", None, 2, "your country"),
        ("GB", "2027-01-19", None, 3, "your country"),
        ("US", "19/01/2027", None, 3, "other dates"),
        ("US", "2027-01-19", DateOrder.DAY_FIRST, 3, "you chose"),
    ],
)
def test_the_preview_says_how_it_read_an_ambiguous_date(make_desk, country, other, order, month, because):
    text = f"{HEADER}Al,,cut,,02/03/2027,10:00\nBo,,cut,,{other},10:00"
    plan = preview(make_desk(salon(country=country)), text, dates=order)
    assert plan.lines[0].entry.start.month == month
    assert because in plan.notes[0]


def test_a_file_with_both_date_orders_gets_no_guess(desk):
    rows = "".join(f"Al,,cut,,{day},10:00\n" for day in ("02/03/2027", "19/01/2027", "01/20/2027"))
    assert verdicts(preview(desk, HEADER + rows)) == ["refused", "new", "new"]


def test_an_appointment_outside_hours_is_kept_and_flagged(desk):
    (line,) = imported(desk, HEADER + "Al,,cut,Maria,2027-01-17,10:00").having("new")
    assert "closed" in line.remark
    assert desk.bookings()[0].displacement == "kept"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "headed"),
        ("name\nZoë".encode("cp1252"), "UTF-8"),
        (b'name,notes\nAl,"open\nBo,x\n', "Line 2"),
        (b"name\n" + b"Al\n" * (MAX_ROWS + 1), "rows"),
        (b"x" * (MAX_FILE_BYTES + 1), "MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_its_cause(desk, data, cause):
    with pytest.raises(SheetError, match=cause):
        preview(desk, data)


def test_an_export_holds_no_formula_and_imports_back(each_desk, make_desk, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_PAGE", 2)
    gone = each_desk.book("01-19 15:00", name="=SUM(A1)", phone="+12025550134")
    each_desk.run(cancel_booking, CancelBooking(booking_id=gone.id))
    each_desk.book("01-19 15:00", name="=SUM(A1)", phone="+12025550134", notes='@home, "late"\n-x')
    each_desk.book("01-20 09:00", "color", name="'t Zoë")

    def exports(desk):
        return exporting.customers_csv(desk.database), exporting.bookings_csv(desk.database, desk.core.business())

    def cells(data):
        return sorted(row[:10] for row in csv.reader(io.StringIO(data.decode("utf-8-sig"))))

    fresh = make_desk(url=f"sqlite:///{tmp_path}/fresh.db")
    for data in exports(each_desk):
        assert not any(cell.startswith(tuple("=+-@")) for row in cells(data) for cell in row)
        assert set(verdicts(imported(fresh, data))) == {"new"}
        assert set(verdicts(preview(each_desk, data))) == {"duplicate"}
    assert len(fresh.rows(Booking)) == 3
    assert list(map(cells, exports(fresh))) == list(map(cells, exports(each_desk)))


def test_the_command_writes_only_with_yes(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(import_file, "load_settings", lambda: desk.settings)
    monkeypatch.setattr(import_file, "build_core", lambda settings: desk.core)
    (path := tmp_path / "book.csv").write_text(HEADER + JANE + "Al,,perm,,2027-01-19,9am\n")
    shown = CliRunner().invoke(app, ["import", str(path)]).output
    assert "Would import 1 appointment" in shown
    assert "Line 3 refused" in shown
    assert desk.bookings() == []
    assert CliRunner().invoke(app, ["import", str(path), "--yes"]).exit_code == 0
    assert len(desk.bookings()) == 1


def test_two_encodings_of_an_accent_are_one_customer(desk):
    assert verdicts(preview(desk, "name\nZo\u00eb\nZoe\u0308\n")) == ["new", "duplicate"]


def test_three_oclock_is_the_afternoon_even_among_24_hour_times(desk):
    plan = preview(desk, HEADER + JANE + "Al,,cut,,2027-01-20,3:00\nBo,,cut,,2027-01-20,7:00\n")
    assert [line.entry.start.hour for line in plan.lines] == [15, 15, 7]
    assert "3:00 is pm" in plan.notes[0]
