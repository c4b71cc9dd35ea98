import pytest

from tests.support.desk import CALLER

BODY = {"service": "haircut", "start": "2027-01-19T15:00:00-05:00", "customer": {"name": "Ann", "phone": CALLER}}


def test_a_booking_is_made_read_moved_and_cancelled(api, desk):
    made = api.post("/api/bookings", json=BODY)
    booking = made.json()
    assert made.status_code == 201
    assert (booking["end"], booking["staff"], booking["source"]) == ("2027-01-19T15:30:00-05:00", "maria", "api")
    assert api.get("/api/bookings?from=2027-01-19&to=2027-01-19&phone=+12025550134").json()["bookings"] == [booking]
    assert len(desk.texts()) == 1
    moved = api.patch(f"/api/bookings/{booking['id']}", json={"start": "2027-01-20T14:00:00Z", "staff": "james"})
    assert (moved.json()["start"], moved.json()["staff"]) == ("2027-01-20T09:00:00-05:00", "james")
    assert [api.delete(f"/api/bookings/{booking['id']}").json()["status"] for _ in range(2)] == ["cancelled"] * 2
    assert "cancelled" in desk.texts()[-1]
    assert api.patch(f"/api/bookings/{booking['id']}", json={"start": BODY["start"]}).status_code == 409


def test_a_refusal_comes_with_times_that_can_be_booked(api, desk):
    desk.book("01-19 15:00")
    refusal = api.post("/api/bookings", json=BODY | {"staff": "maria"})
    assert (refusal.status_code, refusal.json()["error"]) == (409, "taken")
    start = refusal.json()["alternatives"][0]["start"]
    assert api.post("/api/bookings", json=BODY | {"staff": "maria", "start": start}).status_code == 201


def test_override_waives_hours_and_notify_can_be_off(api, desk):
    sunday = BODY | {"start": "2027-01-17T15:00:00-05:00", "notify": False}
    assert api.post("/api/bookings", json=sunday).json()["error"] == "closed"
    assert api.post("/api/bookings", json=sunday | {"override": True}).status_code == 201
    assert desk.texts() == []


def test_a_repeated_idempotency_key_changes_nothing(api, desk):
    first, second = (api.post("/api/bookings", json=BODY, headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert first.json() == second.json()
    assert len(desk.bookings()) == len(desk.texts()) == 1
    other = api.post("/api/bookings", json=BODY | {"service": "color"}, headers={"Idempotency-Key": "k"})
    assert other.status_code == 422


@pytest.mark.parametrize(
    "change",
    [
        {"start": "2027-01-19T15:00:00"},
        {"start": "9999-12-31T23:00:00-05:00"},
        {"service": "massage"},
        {"customer": {"name": " "}},
        {"customer": {"name": "A\x00"}},
        {"customer": {"name": "Ann", "phone": "555"}},
        {"colour": "red"},
    ],
)
def test_a_malformed_booking_is_explained(api, change):
    answer = api.post("/api/bookings", json=BODY | change)
    assert answer.status_code == 422 and answer.json()["message"]


def test_pages_cover_every_booking_once(api, desk):
    made = {desk.book(f"01-20 {hour}:00", staff=staff).id for hour in (10, 11, 12) for staff in ("maria", "james")}
    seen, cursor = [], ""
    while cursor is not None:
        page = api.get("/api/bookings", params={"limit": 3 if seen else 1, "cursor": cursor}).json()
        seen, cursor = seen + [booking["id"] for booking in page["bookings"]], page["next"]
    assert sorted(seen) == sorted(made)


def test_availability_leaves_out_what_is_booked(api, desk):
    desk.book("01-16 09:00")
    slots = api.get("/api/availability?service=haircut&date=2027-01-16").json()["slots"]
    assert [slot["staff"] for slot in slots if slot["start"].startswith("2027-01-16T09:00")] == ["james"]
    assert api.get("/api/availability?service=haircut&date=2027-01-17").json() == {"slots": []}


def test_a_chat_books(api, desk):
    reply = api.post("/api/chat", json={"text": "A trim tomorrow at 2 for Ann Fox", "phone": CALLER}).json()
    assert reply["asked"] == "confirm" and "automated" in reply["reply"]
    api.post("/api/chat", json={"text": "yes", "conversation_id": reply["conversation_id"]})
    assert [booking.name for booking in desk.bookings()] == ["Ann Fox"]
    assert api.post("/api/chat", json={"text": "yes", "conversation_id": "nobody"}).status_code == 404


@pytest.mark.parametrize("header", ["", "Bearer wrong", "Basic test-token"])
def test_the_api_needs_its_token(api, header):
    assert api.get("/api/bookings", headers={"Authorization": header}).status_code == 401
    assert api.get("/readyz", headers={"Authorization": header}).status_code == 200


def test_an_oversized_body_is_refused(api):
    assert api.post("/api/chat", json={"text": "a" * 100_000}).status_code == 413
    assert api.post("/api/chat", json={"text": "a" * 2001}).status_code == 422
