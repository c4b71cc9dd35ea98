import ssl

import pytest
from aiosmtpd.smtp import AuthResult
from icalendar import Calendar
from pydantic import ValidationError

from receptionist.settings import Settings
from receptionist.store.outbox import OutboxRow
from receptionist.tools.bookings import (
    BookAppointment,
    CancelBooking,
    NextPart,
    RescheduleBooking,
    book_appointment,
    cancel_booking,
    reschedule_booking,
)
from receptionist.tools.customers import CustomerDetails
from tests.support.desk import at, salon
from tests.support.mailbox import running_mailbox


@pytest.fixture
def mailbox():
    with running_mailbox() as running:
        yield running


def book(desk, name="Zoë Lee", email="zoe@example.com", **more):
    customer = CustomerDetails(name=name, email=email)
    arguments = BookAppointment(service="haircut", start=at("01-19 15:00"), staff="maria", customer=customer, **more)
    booking = desk.run(book_appointment, arguments)[0]
    desk.core.worker.drain()
    return booking


def events_in(message):
    (attachment,) = message.iter_attachments()
    assert attachment.get_content_type() == "text/calendar"
    return Calendar.from_ical(attachment.get_payload(decode=True)).walk("VEVENT")


def row_of(desk):
    (row,) = desk.rows(OutboxRow, OutboxRow.kind == "email")
    return row


def test_a_move_and_a_cancellation_replace_the_same_calendar_entry(make_desk, database_url, mailbox):
    desk = make_desk(url=database_url, public_url="https://desk.example", **mailbox.settings)
    booking = book(desk)
    desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at("01-20 11:00")))
    desk.core.worker.drain()
    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    desk.core.worker.drain()
    assert [message["Subject"].split(":")[0] for message in mailbox.messages] == ["Booked", "Moved", "Cancelled"]
    body = mailbox.messages[0].get_body().get_content()
    assert all(words in body for words in ("Zoë Lee", "3:00 PM", booking.reference, "https://desk.example/b/"))
    first, moved, cancelled = (events_in(message)[0] for message in mailbox.messages)
    assert first["uid"] == moved["uid"] == cancelled["uid"]
    assert first["sequence"] < moved["sequence"] < cancelled["sequence"]
    assert (first.start, moved.start, cancelled["status"]) == (at("01-19 15:00"), at("01-20 11:00"), "CANCELLED")


def test_a_visit_is_one_email(make_desk, mailbox):
    book(make_desk(**mailbox.settings), then=(NextPart(service="haircut", name="Sam Lee"),))
    assert [len(events_in(message)) for message in mailbox.messages] == [2]


def test_a_silent_booking_is_not_emailed(make_desk, mailbox):
    book(make_desk(**mailbox.settings), notify=False)
    assert mailbox.messages == []


def test_discreet_mode_names_the_service_nowhere(make_desk, mailbox):
    book(make_desk(salon(privacy={"discreet": True}), **mailbox.settings))
    (message,) = mailbox.messages
    everything = f"{message['Subject']} {message.get_body().get_content()} {events_in(message)[0].to_ical()}"
    assert "haircut" not in everything.lower()


def test_names_stay_text_in_headers(make_desk, mailbox):
    name = 'Café "Ünï", <b@example.com>'
    book(make_desk(salon(name=name), **mailbox.settings), name="Al\r\nBcc: b@example.com")
    (message,) = mailbox.messages
    assert [(each.display_name, each.addr_spec) for each in message["From"].addresses] == [(name, "desk@salon.example")]
    assert mailbox.recipients == ["zoe@example.com"] and message["Bcc"] is None


def test_an_address_that_would_be_read_as_another_gets_nothing(make_desk, mailbox):
    desk = make_desk(**mailbox.settings)
    book(desk, email="zoe:b@example.com")
    assert (row_of(desk).state, mailbox.recipients) == ("dead", [])


@pytest.mark.parametrize(("code", "state", "sent"), [(451, "done", 1), (550, "dead", 0)])
def test_only_a_passing_refusal_is_tried_again(make_desk, mailbox, caplog, code, state, sent):
    caplog.set_level("INFO", "receptionist")
    mailbox.refusals.append(code)
    desk = make_desk(**mailbox.settings)
    book(desk)
    desk.clock.advance(minutes=1)
    desk.core.worker.drain()
    assert (row_of(desk).state, len(mailbox.messages), len(desk.inbox())) == (state, sent, 1 - sent)
    assert str(code) in caplog.text and "zoe@" not in caplog.text


def test_a_server_without_tls_gets_nothing_by_default(make_desk, mailbox):
    desk = make_desk(**mailbox.settings | {"smtp_security": None})
    book(desk)
    assert "STARTTLS" in row_of(desk).last_error and mailbox.messages == []


@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
@pytest.mark.parametrize(
    ("security", "trusted", "password", "error"),
    [
        ("starttls", True, "right", None),
        ("tls", True, "right", None),
        ("starttls", True, "wrong", "SMTP_PASSWORD"),
        ("starttls", False, "right", "certificate"),
        ("tls", False, "right", "certificate"),
    ],
)
def test_tls_and_the_login_are_checked(make_desk, certificate, monkeypatch, security, trusted, password, error):
    path, context = certificate, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, path.with_suffix(".key"))
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(path))
    options = (
        {"tls_context": context} if security == "starttls" else {"ssl_context": context, "auth_require_tls": False}
    )

    def check(*arguments):
        return AuthResult(success=arguments[-1].password == b"right", handled=False)

    with running_mailbox(authenticator=check, auth_required=True, **options) as mailbox:
        login = {"smtp_security": security, "smtp_username": "desk", "smtp_password": password}
        desk = make_desk(**mailbox.settings | login)
        book(desk)
    assert len(mailbox.messages) == (error is None)
    assert error is None or error in " ".join([row_of(desk).last_error, *(item.text for item in desk.inbox())])


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"smtp_host": "mail.example"}, "SMTP_FROM"),
        ({"smtp_from": "the desk"}, "an e-mail address"),
        ({"smtp_host": "mail.example", "smtp_from": "Desk <a@b.example>", "smtp_username": "a"}, "both or neither"),
        ({"webhook_secret": "hunter2"}, "base64"),
    ],
)
def test_a_wrong_setting_is_named(given, named):
    with pytest.raises(ValidationError, match=named):
        Settings(_env_file=None, **given)


def test_the_rest_of_a_visit_is_confirmed_when_its_first_part_is_cancelled_before_the_email_goes(make_desk, mailbox):
    desk = make_desk(**mailbox.settings)
    customer = CustomerDetails(name="Zoë Lee", email="zoe@example.com")
    visit = BookAppointment(
        service="haircut", start=at("01-19 10:00"), customer=customer, then=(NextPart(service="color"),)
    )
    desk.run(cancel_booking, CancelBooking(booking_id=desk.run(book_appointment, visit)[0].id))
    desk.core.worker.drain()
    (confirmation,) = (message for message in mailbox.messages if message["Subject"].startswith("Booked"))
    assert [event.start for event in events_in(confirmation)] == [at("01-19 10:30")]
