"""The headings and formats are those products' own. The people are made up."""

import io
import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest

from calendar_core.tables import Booking
from receptionist.data_transfer.files import SheetError, read_rows
from receptionist.store.tables import Customer
from tests.support.desk import ZONE, salon
from tests.support.imports import imported, preview, verdicts

JANE, OMAR = "+12025550134", "+12025550177"
FRESHA = """\
Appt. ref.,Client,Team member,Status,Created date,Scheduled date,Cancelled date,Category,Service,Duration (mins),\
Appt. slot,Created by,Net sales
A1,Jane Doe,Maria,New,"04 Jan 2027, 5:43pm","19 Jan 2027, 2:00pm",,Hair,Color,1h 30min,14:00:00-15:30:00,James,90
A2,Omar Haddad,James,Cancelled,"04 Jan 2027, 6:00pm","20 Jan 2027, 9:00am","05 Jan 2027, 1:00pm",Hair,Haircut,\
45min,09:00:00-09:45:00,James,0
"""
APPOINTMENTS = {
    "Fresha": FRESHA,
    "Acuity": """\
Start Time,End Time,Timezone,First Name,Last Name,Phone,Email,Type,Calendar,Appointment Price,Paid?,Notes,\
Date Scheduled,Label,Canceled,Appointment ID
"January 19, 2027 2:00 pm","January 19, 2027 3:30 pm",America/New_York,Jane,Doe,'+12025550134,,Color,Maria,90.00,no,,\
2027-01-04,,,1001
"January 20, 2027 9:00 am","January 20, 2027 9:45 am",America/New_York,Omar,Haddad,2025550177,,Haircut,James,40.00,no,,\
2027-01-04,,canceled,1002
""",
    "Calendly": """\
User Name,Team,Invitee Name,Invitee First Name,Invitee Last Name,Invitee Email,Invitee Time Zone,Text Reminder Number,\
Event Type Name,Start Date & Time,End Date & Time,Event Created Date & Time,Canceled,Canceled By,Question 1,Response 1,\
Marked as No-Show,User Email,Event UUID
Maria,,Jane Doe,Jane,Doe,jane@example.com,Central Time - US & Canada,,Color,2027-01-19 02:00 pm,2027-01-19 03:30 pm,\
2027-01-04 01:40 am,false,,Phone,+1 202-555-0134,No,maria@example.com,e1
James,,Omar Haddad,Omar,Haddad,,Eastern Time - US & Canada,+1 202-555-0177,Haircut,2027-01-20 09:00 am,\
2027-01-20 09:45 am,2027-01-04 02:10 pm,true,Invitee,,,No,james@example.com,e2
""",
    "Open Dental": """\
AptNum\tLName\tFName\tHmPhone\tWirelessPhone\tAptStatus\tPattern\tOp\tprovAbbr\tAptDateTime\tProcDescript\tDateTStamp
18\tDoe\tJane\t(202)555-0190\t(202)555-0134\tScheduled\t//XXXXXXXXXXXXXX//\t3\tMARIA\t2027-01-19 14:00:00\tColor\t\
2027-01-04 08:30:12
19\tHaddad\tOmar\t(202)555-0177\t\tBroken\t/XXXXXXX/\t2\tJAMES\t2027-01-20 09:00:00\tHaircut\t2027-01-04 08:31:00
""",
}
CUSTOMERS = {
    "Google Contacts": """\
First Name,Middle Name,Last Name,Phonetic First Name,Birthday,Notes,Labels,E-mail 1 - Label,E-mail 1 - Value,\
Phone 1 - Label,Phone 1 - Value,Phone 2 - Label,Phone 2 - Value
Jane,,Doe,,1990-04-01,Likes tea,* myContacts,* Home,jane@example.com,Home,(202) 555-0190,Mobile,\
+1 202-555-0134 ::: +1 202-555-0191
""",
    "Square": """\
Reference ID,First Name,Last Name,Email Address,Phone Number,Street Address 1,City,State,Postal Code,Birthday,Memo,\
Square Customer ID,First Visit,Last Visit,Transaction Count,Total Spend,Email Subscription Status
,Jane,Doe,jane@example.com,'+12025550134,1 Elm St,Fairview,DC,20001,1990-04-01,Likes tea,SQ1,2025-01-02,2026-09-30,4,\
"$1,234.50",subscribed
""",
    "Outlook": """\
Title,First Name,Middle Name,Last Name,Assistant's Phone,Business Fax,Business Phone,Company Main Phone,Home Phone,\
Mobile Phone,Birthday,E-mail Address,E-mail Type,E-mail Display Name,Notes
Ms,Jane,,Doe,202-555-0160,202-555-0161,,202-555-0162,202-555-0190,202-555-0134,0/0/00,jane@example.com,SMTP,\
Jane Doe (jane@example.com),Likes tea
""",
    "Vagaro": "Name,Email,Mobile,Day,Night,Customer Since,Last Visited,Employees Seen,Notes\n"
    "Jane Doe,jane@example.com,,(202) 555-0134,(202) 555-0190,1/2/2025,9/30/2026,Maria,Likes tea\n",
    "iPhone": "BEGIN:VCARD\r\nVERSION:3.0\r\nN:Doe;Jane;;;\r\nFN:Jane Doe\r\n"
    "item1.EMAIL;type=INTERNET:jane@example.com\r\n"
    "TEL;type=HOME;type=FAX:202-555-0161\r\nTEL;type=HOME:202-555-0190\r\nTEL;type=CELL;type=VOICE:(202) 555-0134\r\n"
    "PHOTO;ENCODING=b;TYPE=JPEG:/9j/4AAQ\r\n SkZJRg\r\nNOTE:Likes tea\r\nEND:VCARD\r\n",
    "Android": "BEGIN:VCARD\nVERSION:2.1\nN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=44=6F=65;=4A=61=\n=6E=65;;;\n"
    "TEL;HOME:2025550190\nTEL;CELL:2025550134\nEMAIL;HOME:jane@example.com\nNOTE:Likes tea\n"
    "PHOTO;ENCODING=BASE64;JPEG:/9j/4AAQ\n SkZJRg\n\nEND:VCARD\n",
}
BOTH = [
    ("Jane Doe", "color", "maria", "01-19 14:00", "15:30", "confirmed"),
    ("Omar Haddad", "haircut", "james", "01-20 09:00", "09:45", "cancelled"),
]


def booked(desk):
    def facts(each):
        start, end = each.start_at.astimezone(ZONE), each.end_at.astimezone(ZONE)
        return each.name, each.service, each.staff, f"{start:%m-%d %H:%M}", f"{end:%H:%M}", each.status

    return [facts(each) for each in sorted(desk.rows(Booking), key=lambda each: each.start_at)]


def phones(desk):
    return {customer.name: customer.phone for customer in desk.rows(Customer)}


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def calendar(*events):
    body = "".join(f"BEGIN:VEVENT|{event}|END:VEVENT|" for event in events)
    return f"BEGIN:VCALENDAR|VERSION:2.0|{body}END:VCALENDAR|".replace("|", "\r\n")


@pytest.mark.parametrize("product", APPOINTMENTS)
def test_appointments_import_with_no_renaming(desk, product):
    imported(desk, APPOINTMENTS[product])
    assert booked(desk) == BOTH
    assert product == "Fresha" or phones(desk) == {"Jane Doe": JANE, "Omar Haddad": OMAR}
    assert verdicts(preview(desk, APPOINTMENTS[product])) == ["duplicate"] * 2


@pytest.mark.parametrize("product", CUSTOMERS)
def test_customers_import_with_no_renaming(desk, product):
    assert imported(desk, CUSTOMERS[product]).additions == "1 customer"
    (jane,) = desk.rows(Customer)
    assert (jane.name, jane.phone, jane.email) == ("Jane Doe", JANE, "jane@example.com")
    assert jane.notes.startswith("Likes tea")
    assert ("1 Elm St, Fairview, 20001" if product == "Square" else "+12025550190") in jane.notes
    assert "555016" not in jane.notes


@pytest.mark.parametrize("files", [(FRESHA, CUSTOMERS["Square"]), (CUSTOMERS["Square"], FRESHA)])
def test_appointments_without_numbers_meet_their_customers_in_either_order(desk, files):
    for text in files:
        imported(desk, text)
    assert [customer.phone for customer in desk.rows(Customer, Customer.name == "Jane Doe")] == [JANE]
    assert desk.texts() == []
    desk.clock.advance(days=5, hours=5)
    assert ["reminder" in text for text in desk.texts()] == [True]


def test_a_name_that_two_customers_have_is_given_to_neither(desk):
    imported(desk, "name,phone\nJane Doe,2025550134\nJane Doe,2025550177")
    imported(desk, FRESHA)
    assert desk.rows(Customer, Customer.id == desk.bookings()[0].customer_id)[0].phone is None


@pytest.mark.parametrize(
    ("country", "written", "number"),
    [
        ("US", "44 20 7946 0018", "+442079460018"),
        ("US", "0044 20 7946 0018", "+442079460018"),
        ("GB", "44 20 7946 0018", "+442079460018"),
        ("GB", "1 202 555 0134", JANE),
        ("US", "202\ufe0d-555-0134", JANE),
        ("US", "\u202a+1 (202) 555\u20110134\u202c", JANE),
        ("US", "202-555-0134 (cell) / 202-555-0190", JANE),
        ("US", "2,025,550,134", JANE),
    ],
)
def test_numbers_as_phones_and_spreadsheets_write_them(make_desk, country, written, number):
    (line,) = preview(make_desk(salon(country=country)), f'name,phone\nAl,"{written}"').lines
    assert line.entry.customer.phone == number


def test_a_workbook_reads_like_its_csv_and_names_its_other_sheets(desk):
    data = workbook(
        About=[["Exported on", date(2027, 1, 13)]],
        Visits=[
            ["Appointments"],
            [],
            ["Client", "Mobile", "Service", "Staff", "Date", "Time", "End", "Status"],
            ["Doe, Jane", 2025550134, "Color", "Maria", date(2027, 1, 19), time(14), time(15, 29, 59), None],
            ["Haddad, Omar", 12025550177.0, "Cut", "James", datetime(2027, 1, 20, 9), None, time(9, 45), "Canceled"],
        ],
        People=[["Name"], ["Al"]],
    )
    assert "also has About, People" in imported(desk, data).notes[0]
    assert (booked(desk), phones(desk)) == (BOTH, {"Jane Doe": JANE, "Omar Haddad": OMAR})
    assert preview(desk, data, sheet="People").additions == "1 customer"
    assert read_rows(data)[0] == ["Exported on", "2027-01-13"]


def test_a_workbook_that_is_damaged_old_or_huge_is_refused_with_its_cause():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(100_000_001))
    cases = {workbook(A=[["name"]])[:500]: "damaged", b"\xd0\xcf\x11\xe0": "old .xls", packed.getvalue(): "unpacks"}
    for data, cause in cases.items():
        with pytest.raises(SheetError, match=cause):
            read_rows(data)


def test_a_calendar_file_gives_its_titles_guests_zones_and_repeats(desk):
    text = calendar(
        "UID:a|SUMMARY:Jane Doe: Color (Maria)|DTSTART:20270119T190000Z|DTEND:20270119T203000Z"
        "|DESCRIPTION:Phone: (202) 555-0134\\nLikes tea",
        "UID:b|SUMMARY:Haircut with James|ATTENDEE;CN=Omar Haddad:mailto:omar@example.com|STATUS:CANCELLED"
        "|DTSTART;TZID=America/Chicago:20270120T080000|DURATION:PT45M",
        "UID:c|SUMMARY:Pat Lee haircut|DTSTART;TZID=America/New_York:20270309T110000|DURATION:PT30M"
        "|RRULE:FREQ=WEEKLY;COUNT=3|EXDATE;TZID=America/New_York:20270316T110000",
        "UID:d|SUMMARY:Bank holiday|DTSTART;VALUE=DATE:20270118",
        "UID:e|SUMMARY:Lunch|DTSTART:20270121T170000Z|DURATION:PT1H",
    )
    plan = imported(desk, text)
    weekly = [("Pat Lee", "haircut", "maria", f"03-{day} 11:00", "11:30", "confirmed") for day in ("09", "23")]
    assert (booked(desk), phones(desk)["Jane Doe"]) == (BOTH + weekly, JANE)
    assert [line.remark for line in plan.having("refused")] == ["The time is missing.", "The service is missing."]


@pytest.mark.parametrize("ending", ["\r", "  \n"])
def test_line_ends_make_no_difference_to_cards_and_calendars(desk, ending):
    for text in (CUSTOMERS["iPhone"], calendar("SUMMARY:Jane Doe: Color|DTSTART:20270119T190000Z|DURATION:PT1H")):
        (usual,), (other,) = (preview(desk, each).lines for each in (text, text.replace("\r\n", ending)))
        assert usual.entry
        assert other.entry == usual.entry


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (calendar("SUMMARY:Al|DTSTART:20270119T190000Z")[:-20], "cut off|damaged"),
        (calendar("SUMMARY:Al|DTSTART:20270119T190000Z|DURATION:PT1H|RRULE:FREQ=SECONDLY"), "2027-01-19"),
        ("BEGIN:VCARD\nFN:Al\nEND:VCARD\nBEGIN:VCARD\nFN:Bo\n", "line 4"),
    ],
)
def test_a_damaged_card_or_calendar_is_refused(desk, text, cause):
    with pytest.raises(SheetError, match=cause):
        preview(desk, text)
