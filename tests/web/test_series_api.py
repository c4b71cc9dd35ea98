from tests.support.desk import at

SERIES = {
    "service": "haircut",
    "staff": "maria",
    "start": at("01-19 15:00").isoformat(),
    "customer": {"name": "Jane Doe"},
    "rule": "FREQ=WEEKLY;COUNT=3",
}


def between(start, end):
    return {"start": at(start).isoformat(), "end": at(end).isoformat()}


MEETING = {"resources": ["maria"], "rule": "FREQ=WEEKLY;COUNT=3", **between("01-19 15:00", "01-19 16:00")}


def test_a_series_is_planned_booked_once_moved_and_cancelled(api, desk):
    desk.book("01-26 15:00")
    refused = api.post("/api/series", json=SERIES)
    assert refused.status_code == 409
    assert refused.json()["occurrences"] == api.post("/api/series/plan", json=SERIES).json()["occurrences"]
    body = SERIES | {"skip": [each["start"] for each in refused.json()["occurrences"] if each["conflict"]]}
    made, again = (api.post("/api/series", json=body, headers={"Idempotency-Key": "k"}).json() for _ in range(2))
    assert made == again
    path = f"/api/bookings/{made['bookings'][0]['id']}/series"
    move = {"scope": "all", "start": at("01-20 11:00").isoformat()}
    assert [each["conflict"] for each in api.post(f"{path}/plan", json=move).json()["occurrences"]] == [None, None]
    assert api.patch(path, json=move).json()["bookings"][1]["start"] == at("02-03 11:00").isoformat()
    assert [each["status"] for each in api.delete(f"{path}?scope=all").json()["bookings"]] == ["cancelled"] * 2


def test_a_rule_outside_the_subset_is_refused_by_name(api):
    answer = api.post("/api/series", json=SERIES | {"rule": "FREQ=MINUTELY"})
    assert (answer.status_code, "MINUTELY" in answer.json()["message"]) == (422, True)


def test_a_block_covers_bookings_only_once_that_is_agreed(api, desk):
    desk.book("01-26 15:00")
    plan = api.post("/api/blocks/plan", json=MEETING).json()["occurrences"]
    assert [len(each["covers"]) for each in plan] == [0, 1, 0]
    assert api.post("/api/blocks", json=MEETING).json()["error"] == "covers_bookings"
    assert api.post("/api/blocks", json=MEETING | {"cover_bookings": True}).status_code == 201
    assert len(desk.bookings()) == 1
    assert api.post("/api/series", json=SERIES).json()["error"] == "blocked"


def test_blocks_are_moved_and_removed_by_scope(api):
    first, second, _ = api.post("/api/blocks", json=MEETING).json()["blocks"]
    api.patch(f"/api/blocks/{second['id']}", json={"scope": "following", **between("01-27 09:00", "01-27 09:30")})
    api.delete(f"/api/blocks/{first['id']}")
    left = api.get("/api/blocks?from=2027-01-01&to=2027-12-31").json()["blocks"]
    assert [block["end"] for block in left] == [at("01-27 09:30").isoformat(), at("02-03 09:30").isoformat()]
    assert len(api.delete(f"/api/blocks/{left[1]['id']}?scope=all").json()["blocks"]) == 2


def test_a_day_off_ends_at_midnight_when_the_clocks_change(api):
    blocks = api.post("/api/blocks", json=MEETING | between("03-07 00:00", "03-08 00:00")).json()["blocks"]
    assert blocks[1]["end"] == "2027-03-15T00:00:00-04:00"
