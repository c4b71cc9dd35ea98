import pytest
from typer.testing import CliRunner

from calendar_core.tables import Booking
from receptionist.cli import app, import_file
from receptionist.data_transfer.files import SheetError
from tests.support.desk import at, salon
from tests.support.imports import imported, preview, verdicts

HEADER = "name,service,staff,start"
ROW = "Jane Doe,Haircut,Maria,2027-01-19 15:00"
STRANGE = f"""{HEADER},minutes,status
Al,Gents trim,Mo,2027-01-19 10:00,30,Booked
Bo,Perm,Lee Park,2027-01-19 11:00,75,Booked
Cy,Perm,Kim,2026-06-02 11:00,75,Rung up
Di,Lunch,Mo,2027-01-19 12:00,60,Booked
"""


def fields(plan):
    return [column.field for column in plan.sheet.columns]


def test_unknown_headings_are_told_by_their_values_and_the_preview_says_so(desk):
    plan = preview(desk, "name,Wat,Wie,Nummer,Stand,Wanneer\nAl,Haircut,James,202 555 0134,No show,2027-01-12 15:00")
    assert fields(plan) == ["name", "service", "staff", "phone", "status", "time"]
    assert sum("judging by its values" in note for note in plan.notes) == 5
    assert (plan.lines[0].entry.status, plan.lines[0].entry.staff) == ("no_show", "james")


@pytest.mark.parametrize(
    ("heading", "value", "look"),
    [
        ("Emergency contact", "202-555-0134", "phone numbers"),
        ("Other no", "0171 234 56789", "phone numbers"),
        ("Arrive by", "14:45", "times"),
        ("Second stylist", "Somebody", "staff members"),
        ("Helper", "James", "staff members"),
        ("Visit outcome", "ZZ", "a status"),
    ],
)
def test_a_column_that_may_matter_is_not_dropped_in_silence(desk, heading, value, look):
    text = f"{HEADER},{heading}\n{ROW},{value}"
    assert f'"{heading}" looks like {look}, but is not used' in preview(desk, text).notes[0]
    assert "looks like" not in str(preview(desk, text, columns={heading: "ignore"}).notes)


@pytest.mark.parametrize(
    ("heading", "value", "status"),
    [
        ("Status", "CANCELLED_BY_SELLER", "cancelled"),
        ("Canceled", "no-show", "no_show"),
        ("Cancelled?", "FALSE", "confirmed"),
        ("Cancelled at", "2027-01-05 10:00", "cancelled"),
        ("Status", "Rescheduled", None),
        ("Status", "Cancellation requested", None),
        ("Status", "?", None),
        ("Status", "\u274c", None),
        ("Canceled", "perhaps", None),
    ],
)
def test_an_unknown_status_is_never_confirmed(desk, heading, value, status):
    (line,) = preview(desk, f"{HEADER},{heading}\n{ROW},{value}").lines
    assert (line.entry and line.entry.status) == status


def test_a_list_of_customers_may_have_a_date_a_type_and_a_status(desk):
    assert preview(desk, "Name,Phone,Date,Type,Status\nAl,2025550134,2026-01-02,VIP,Active").additions == "1 customer"


def test_the_day_it_was_booked_is_not_taken_for_the_day_it_is(desk):
    (line,) = preview(desk, f"{HEADER},Booking date\n{ROW},2027-01-04").lines
    assert "two dates" in line.remark


def test_the_owner_says_what_a_column_holds_by_heading_or_number(desk):
    assert "names" in preview(desk, "Kunde,Wunsch\nAl,kurz").sheet.problem
    (line,) = preview(desk, "Kunde,Wunsch\nAl,kurz", columns={"kunde": "name", "2": "notes"}).lines
    assert (line.entry.customer.name, line.entry.notes) == ("Al", "Wunsch: kurz")
    assert preview(desk, "Al,2025550134\nBo,2025550177", columns={"1": "name"}).additions == "2 customers"
    twice = f"{HEADER},Start\n{ROW},2027-01-20 10:00"
    assert "two columns" in preview(desk, twice).sheet.problem
    assert preview(desk, twice, columns={"4": "ignore"}).lines[0].entry.start == at("01-20 10:00")


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"columns": {"Nom": "name"}}, 'no one column "Nom"'),
        ({"columns": {"name": "nom"}}, 'cannot hold "nom"'),
        ({"values": {"staff": {"Mo": "zed"}}}, 'no staff member "zed"'),
    ],
)
def test_a_choice_that_means_nothing_is_refused(desk, choices, cause):
    with pytest.raises(SheetError, match=cause):
        preview(desk, STRANGE, **choices)


def test_the_command_matches_adds_and_skips_and_can_be_run_again(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(import_file, "load_settings", lambda: desk.settings)
    monkeypatch.setattr(import_file, "build_core", lambda settings: desk.core)
    (path := tmp_path / "book.csv").write_text(STRANGE)
    assert '--status "Rung up=' in CliRunner().invoke(app, ["import", str(path)]).output
    choices = [
        "--service=Gents trim=Haircut",
        "--service=Lunch=:skip",
        "--service=*=:new",
        "--status=rung up=completed",
    ]
    choices += ["--staff=Mo=maria", "--staff=Lee Park=:new", "--staff=Kim=:former"]
    before = desk.core.business()
    assert "Would import 3 appointments" in CliRunner().invoke(app, ["import", str(path), *choices]).output
    assert desk.core.business() == before
    for result in ("3 appointments; 0 already there", "nothing; 3 already there"):
        assert f"Imported {result}" in CliRunner().invoke(app, ["import", str(path), "-y", *choices]).output
    assert [(each.service, each.staff, each.status) for each in desk.bookings()] == [
        ("perm", "kim", "completed"),
        ("haircut", "maria", "confirmed"),
        ("perm", "lee-park", "confirmed"),
    ]
    business = desk.core.business()
    assert (business.service("perm").minutes, business.service("perm").staff_only) == (75, True)
    assert (business.member("lee-park").services, business.member("kim").hours) == (("perm",), {})
    assert len(business.staff) == len(before.staff) + 2
    assert "Nothing has changed yet" in CliRunner().invoke(app, ["import", "--undo"]).output
    assert "Removed 3 appointments" in CliRunner().invoke(app, ["import", "--undo", "--yes"]).output
    assert desk.rows(Booking) == []


def test_our_time_for_cleaning_up_does_not_refuse_what_was_promised(make_desk):
    services = [{"id": "cut", "name": "Cut", "minutes": 30, "buffer_minutes": 15}]
    desk = make_desk(salon(services=services, staff=[{"id": "maria", "name": "Maria"}]))
    rows = "".join(f"Guest {at},Cut,Maria,2027-01-19 {at}\n" for at in ("10:00", "10:30", "11:05"))
    assert verdicts(imported(desk, f"{HEADER}\n{rows}")) == ["new"] * 3
    assert [booking.buffer_minutes for booking in desk.bookings()] == [0, 5, 15]


def test_two_walk_ins_at_one_time_are_two_appointments(desk):
    text = f"{HEADER}\nWalk-In,cut,Maria,2027-01-12 10:00\nWalk-In,cut,James,2027-01-12 10:00"
    assert verdicts(imported(desk, text)) == ["new", "new"]
    assert [(line.verdict, line.remark) for line in preview(desk, text).lines] == [("duplicate", "")] * 2


def test_a_no_show_leaves_its_time_to_the_walk_in(desk):
    text = f"{HEADER},status\nAl,cut,Maria,2027-01-12 10:00,No show\nBo,cut,Maria,2027-01-12 10:15,Done"
    assert verdicts(imported(desk, text)) == ["new", "new"]
