import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from receptionist.notifications.webhooks import signing_secret
from receptionist.store.outbox import OutboxRow
from receptionist.tools.bookings import CancelBooking, RescheduleBooking, cancel_booking, reschedule_booking
from receptionist.tools.undo import last_change, undo_change
from tests.support.desk import CALLER, at

SECRET = "whsec_" + "c2VjcmV0" * 4


class Receive(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.posts.append((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
        server.reached.set()
        server.may_answer.wait(10)
        self.send_response(server.statuses.pop(0) if server.statuses else 204)
        self.send_header("location", "/elsewhere")
        self.end_headers()


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receive) as server:
        server.posts, server.statuses, server.url = [], [], f"http://127.0.0.1:{server.server_port}/events"
        server.reached, server.may_answer = threading.Event(), threading.Event()
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_bookings_events_arrive_signed_and_in_order_after_a_failure(make_desk, database_url, receiver):
    desk = make_desk(url=database_url, webhook_url=receiver.url, webhook_secret=SECRET)
    receiver.statuses += [503, 307]
    booking = desk.book("01-19 15:00", phone=CALLER)
    desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at("01-20 11:00")))
    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    for _ in range(3):
        desk.core.worker.drain()
        desk.clock.advance(minutes=1)
    *tries, moved, cancelled = (Webhook(SECRET).verify(*post) for post in receiver.posts)
    assert tries == [tries[0]] * 3
    ids = [headers["webhook-id"] for _, headers in receiver.posts]
    assert len(set(ids[:3])) == 1 and len(set(ids)) == 3
    assert [
        (event["type"], event["data"]["status"], event["data"]["start"]) for event in (tries[0], moved, cancelled)
    ] == [
        ("booking.created", "confirmed", "2027-01-19T15:00:00-05:00"),
        ("booking.moved", "confirmed", "2027-01-20T11:00:00-05:00"),
        ("booking.cancelled", "cancelled", "2027-01-20T11:00:00-05:00"),
    ]
    assert moved["data"]["previous"]["start"] == tries[0]["data"]["start"]
    assert moved["data"]["customer"] == {"name": "Pat Lee", "phone": CALLER, "email": None}
    stored = json.dumps([row.payload for row in desk.rows(OutboxRow)])
    assert "Pat Lee" not in stored and CALLER not in stored


def test_without_a_secret_one_is_derived_from_the_api_token(make_desk, receiver):
    desk = make_desk(webhook_url=receiver.url)
    desk.book("01-19 15:00")
    desk.core.worker.drain()
    (post,) = receiver.posts
    assert Webhook(signing_secret(desk.settings)).verify(*post)["type"] == "booking.created"
    with pytest.raises(WebhookVerificationError):
        Webhook(signing_secret(desk.settings.model_copy(update={"api_token": "another"}))).verify(*post)


def test_gone_is_not_tried_again_and_staff_are_told(make_desk, receiver):
    desk = make_desk(webhook_url=receiver.url)
    receiver.statuses.append(410)
    desk.book("01-19 15:00")
    desk.core.worker.drain()
    assert "410" in desk.inbox()[0].text


def test_a_receiver_that_hangs_does_not_hold_up_texts(make_desk, receiver):
    desk = make_desk(webhook_url=receiver.url)
    receiver.may_answer.clear()
    desk.book("01-19 15:00")
    stuck = threading.Thread(target=desk.core.worker.drain)
    stuck.start()
    assert receiver.reached.wait(10)
    desk.book("01-20 15:00", phone=CALLER)
    assert (len(desk.texts()), len(receiver.posts)) == (1, 1)
    receiver.may_answer.set()
    stuck.join()
    desk.clock.advance(seconds=10)
    desk.core.worker.drain()
    assert len(receiver.posts) == 2


def test_a_booking_whose_cancellation_is_undone_is_created_again(make_desk, receiver):
    desk = make_desk(webhook_url=receiver.url, webhook_secret=SECRET)
    cancelled = desk.run(cancel_booking, CancelBooking(booking_id=desk.book("01-19 15:00").id))
    desk.run(undo_change, desk.run(last_change, cancelled))
    waiting = sorted(desk.rows(OutboxRow, OutboxRow.kind == "webhook"), key=lambda row: row.id)
    assert [row.payload["type"] for row in waiting] == ["booking.created", "booking.cancelled", "booking.created"]
