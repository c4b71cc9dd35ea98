import re
from datetime import timedelta

import icalendar
import pytest

from receptionist.outside_calendars.interface import CalendarError
from tests.support.calendars.connected import HAIRCUT, MARCH, MOVED, at, busy, connected
from tests.support.calendars.loopback import LoopbackServer
from tests.support.calendars.radicale import Radicale


@pytest.fixture
def server():
    with Radicale() as server:
        yield server


def event(uid, *lines):
    return "\r\n".join(["BEGIN:VEVENT", f"UID:{uid}", "DTSTAMP:20270101T000000Z", *lines, "END:VEVENT\r\n"])


def test_repeats_exceptions_and_floating_times_are_honoured(server):
    local = "TZID=America/New_York:202703"
    weekly = event(
        "a", f"DTSTART;{local}02T090000", "DURATION:PT1H", "RRULE:FREQ=WEEKLY;COUNT=4", f"EXDATE;{local}09T090000"
    )
    moved = event("a", f"RECURRENCE-ID;{local}23T090000", f"DTSTART;{local}24T150000", "DURATION:PT1H")
    server.put("a.ics", weekly + moved)
    server.put("b.ics", event("b", "DTSTART:20270331T230000", "DURATION:PT1H"))
    server.put("c.ics", event("c", "DTSTART:20270305T150000Z", "DURATION:PT1H", "STATUS:CANCELLED"))
    server.put("d.ics", event("d", "DTSTART:20270306T150000Z", "DURATION:PT1H", "TRANSP:TRANSPARENT"))
    with connected(server) as calendar:
        assert [start for start, _ in busy(calendar)] == [at(2, 9), at(16, 9), at(24, 15), at(31, 23)]


@pytest.mark.parametrize("path", ["", "/.well-known/caldav", "/{user}/", "/{user}/work"])
def test_any_address_of_the_account_leads_to_its_only_calendar(server, path):
    server.add_calendar("chores", tasks_only=True)
    with connected(server, url=server.url + path.format(user=server.username)) as calendar:
        calendar.create(HAIRCUT)
    assert len(server.events()) == 1


def test_several_calendars_are_listed_to_choose_from(server):
    server.add_calendar("home")
    with connected(server, url=server.url) as calendar, pytest.raises(CalendarError, match="several") as caught:
        calendar.events(MARCH)
    assert caught.value.lasting
    assert all(f"{server.url}/{server.username}/{name}/" in str(caught.value) for name in ("home", "work"))


def test_a_wrong_password_is_a_lasting_fault(server):
    with (
        connected(server, {server.secret: "wrong"}) as calendar,
        pytest.raises(CalendarError, match="password") as caught,
    ):
        calendar.events(MARCH)
    assert caught.value.lasting


def test_a_deleted_calendar_is_not_an_empty_one(server):
    with connected(server) as calendar:
        calendar.create(HAIRCUT)
        server.client.delete(server.path).raise_for_status()
        for read in (lambda: calendar.find(HAIRCUT.id), lambda: calendar.events(MARCH)):
            with pytest.raises(CalendarError):
                read()


def test_an_update_keeps_an_alarm(server):
    alarm = icalendar.Alarm(ACTION="DISPLAY", DESCRIPTION="Soon")
    alarm.TRIGGER = timedelta(minutes=-10)
    with connected(server) as calendar:
        calendar.create(HAIRCUT)
        server.change(HAIRCUT.id, lambda event: event.add_component(alarm))
        calendar.update(calendar.find(HAIRCUT.id), MOVED)
    assert "TRIGGER:-PT10M" in server.file_of(HAIRCUT.id).read_text()


def test_an_edit_just_before_our_write_survives(server, monkeypatch):
    with connected(server) as calendar:
        calendar.create(HAIRCUT)
        send = calendar._http.request
        days = [20, 21]

        def edit_first(method, url, **options):
            if method in ("PUT", "DELETE"):
                server.edit(HAIRCUT.id, at(days[-1], 9), at(days.pop(), 10))
            return send(method, url, **options)

        monkeypatch.setattr(calendar._http, "request", edit_first)
        for write in (lambda stored: calendar.update(stored, MOVED), calendar.delete):
            with pytest.raises(CalendarError, match="changed"):
                write(calendar.find(HAIRCUT.id))
    assert [event[1] for event in server.events()] == [at(20, 9)]


def test_a_mirror_marked_cancelled_is_gone_until_it_is_made_again(server):
    with connected(server) as calendar:
        calendar.create(HAIRCUT)
        server.change(HAIRCUT.id, lambda event: event.add("status", "CANCELLED"))
        assert calendar.find(HAIRCUT.id) is None
        calendar.create(MOVED)
        assert calendar.find(HAIRCUT.id).mirror == MOVED


def multistatus(*entries):
    names = 'xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'
    return 207, {}, f"<multistatus {names}>{''.join(entries)}</multistatus>".encode()


def entry(href, properties, status="200 OK"):
    found = f"<propstat><prop>{properties}</prop><status>HTTP/1.1 {status}</status></propstat>"
    return f"<response><href>{href}</href>{found}</response>"


def scripted(**answers):
    other = LoopbackServer()
    answers.setdefault("PROPFIND", multistatus(entry("/work/", "<resourcetype><c:calendar/></resourcetype>")))
    other.answer = lambda request: answers[request.method]
    return other


@pytest.mark.parametrize(
    "partial",
    [
        "<response><href>/work/</href><status>HTTP/1.1 507 Insufficient Storage</status></response>",
        entry("/work/a.ics", "<c:calendar-data/>", "403 Forbidden"),
        entry("/work/a.ics", "<c:calendar-data>BEGIN:VCALENDAR\nBEGIN:VEVENT</c:calendar-data>"),
    ],
)
def test_a_partial_result_is_a_fault(server, partial):
    with scripted(REPORT=multistatus(partial)) as other, connected(server, url=f"{other.url}/work/") as calendar:
        for read in (lambda: calendar.find(HAIRCUT.id), lambda: calendar.events(MARCH)):
            with pytest.raises(CalendarError):
                read()


def test_a_server_may_leave_a_missing_event_out_of_its_answer(server):
    with (
        scripted(REPORT=multistatus(), GET=(404, {}, b"")) as other,
        connected(server, url=f"{other.url}/work/") as calendar,
    ):
        assert calendar.find(HAIRCUT.id) is None


def test_a_calendar_that_has_moved_is_asked_by_its_new_name(server):
    with scripted(PUT=(201, {}, b"")) as other, connected(server, url=f"{other.url}/old/") as calendar:
        other.intercept = lambda request: request.path == "/old/" and (301, {"Location": "/work/"}, b"")
        calendar.create(HAIRCUT)
    assert other.requests[-1].path.startswith("/work/")


def test_the_password_does_not_follow_a_link_to_another_host(server):
    with scripted() as elsewhere:
        home = f"<c:calendar-home-set><href>{elsewhere.url}/home/</href></c:calendar-home-set>"
        with (
            scripted(PROPFIND=multistatus(entry("/", home))) as first,
            connected(server, url=first.url) as calendar,
            pytest.raises(CalendarError, match=f"{elsewhere.url}/home/"),
        ):
            calendar.events(MARCH)
    assert elsewhere.requests == []


def test_a_private_address_is_refused_before_anything_is_sent(server):
    with (
        scripted() as other,
        connected(server, {"RECEPTIONIST_ALLOW_PRIVATE_URLS": "false"}, url=other.url) as calendar,
        pytest.raises(CalendarError, match="HTTPS"),
    ):
        calendar.events(MARCH)
    assert other.requests == []


class Trash(LoopbackServer):
    """Radicale with Nextcloud's trash bin, which has room for one deleted file of each name."""

    def __init__(self, server):
        super().__init__()
        self.server, self.deleted = server, set()

    def answer(self, request):
        if request.method == "DELETE" and request.path in self.deleted:
            return 403, {}, b"<d:error xmlns:d='DAV:'>this object can't be moved into the trashbin</d:error>"
        if request.method == "DELETE":
            self.deleted.add(request.path)
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        real = self.server.client.request(request.method, request.path, headers=headers, content=request.body)
        return real.status_code, {}, real.content


def test_a_booking_can_leave_again_while_its_first_copy_lies_in_the_trash(server):
    with Trash(server) as nextcloud, connected(server, **server.config_at(nextcloud.url)) as calendar:
        for _ in range(3):
            calendar.create(HAIRCUT)
            assert calendar.find(HAIRCUT.id).mirror == HAIRCUT and busy(calendar) == [(HAIRCUT.start, HAIRCUT.end)]
            calendar.delete(calendar.find(HAIRCUT.id))
            assert calendar.find(HAIRCUT.id) is None and calendar.events(MARCH) == []
            assert "Zoë" not in str(server.events())


def test_an_invitation_that_the_owner_declined_is_free(server):
    for hour, who in ((14, "maria"), (16, "sam")):
        times = f"DTSTAMP:20270101T000000Z\r\nDTSTART:20270308T{hour}0000Z\r\nDURATION:PT1H"
        answer = f"ATTENDEE;PARTSTAT=DECLINED:mailto:{who}@example.com"
        server.put(f"{who}.ics", f"BEGIN:VEVENT\r\nUID:{who}\r\n{times}\r\n{answer}\r\nEND:VEVENT")
    with connected(server, email="maria@example.com") as calendar:
        assert busy(calendar) == [(at(8, 11), at(8, 12))]

    class NamesItsUser(Trash):
        def answer(self, request):
            status, headers, body = super().answer(request)
            addresses = rb"(<C:calendar-user-address-set>)"
            return status, headers, re.sub(addresses, rb"\1<href>mailto:sam@example.com</href>", body)

    with NamesItsUser(server) as proxy, connected(server, **server.config_at(proxy.url)) as calendar:
        assert busy(calendar) == [(at(8, 9), at(8, 10))]
