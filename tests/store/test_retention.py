from datetime import timedelta

from fastapi.testclient import TestClient

from receptionist.app import create_app
from receptionist.staff_assistant.service import StaffAssistant
from receptionist.store import batches, tokens
from receptionist.store.activity import activity
from receptionist.store.outbox import OutboxRow
from receptionist.store.retention import clear_out
from receptionist.tools import deliveries, inbox
from tests.support.databases import contents, run_sql
from tests.support.desk import CALLER, NOW, TOKEN


def leave_words(desk):
    call = desk.call()
    call.reach_read_back("haircut", "Tuesday at three")
    call.say("Yes")
    desk.texts()
    StaffAssistant(desk.database, desk.core.business).ask("book a haircut for Dana Wu at 2pm on Friday")
    for text in ("dealt with", "still waiting"):
        item = desk.run(inbox.leave_for_staff, inbox.LeaveForStaff(kind="message", text=text))
        desk.run(inbox.mark_done, inbox.MarkDone(item_id=item.id, done=text == "dealt with"))
    with desk.database.write() as work:
        tokens.issue(work, "stream", "CA1", timedelta(minutes=1))
        work.commit()
    return call


def holding(url, words):
    return {table for table, rows in contents(url).items() if words in str(rows)}


def overview(desk):
    with desk.database.read() as work:
        return activity(work, desk.core.business().rules, NOW.date(), 1, 1)[0]


def test_old_words_go_from_every_table_and_the_records_stay(each_desk, database_url, monkeypatch):
    monkeypatch.setattr(batches, "_LOOKED_AT_ONCE", 3)
    monkeypatch.setattr(batches, "_CHANGED_AT_ONCE", 2)
    monkeypatch.setattr(batches, "_REST_PER_WORK", 0)
    desk = each_desk
    leave_words(desk)
    for _ in range(3):  # more than a page
        desk.call()
    before, figures = contents(database_url), overview(desk)
    desk.clock.advance(days=9)
    recent = desk.call(phone="+12025550177")
    recent.say("Do you sell marzipan?")

    clear_out(desk.database, None)
    unset = contents(database_url)
    assert (unset["token"], unset["tally"]) == ([], []) and before["token"] and before["tally"]
    assert all(row in unset[name] for name in before.keys() - {"token", "tally", "span"} for row in before[name])

    clear_out(desk.database, 1)
    assert holding(database_url, "Jane") == {"booking", "customer"}
    for gone in ("Tuesday", "Dana", "Reply STOP", "dealt with"):
        assert not holding(database_url, gone), gone
    assert holding(database_url, "still waiting") and "turn" in holding(database_url, "marzipan")
    assert sum(bool(row["reply_text"]) for row in contents(database_url)["turn"]) == 2
    assert overview(desk) == figures


def test_a_proposal_that_can_still_be_approved_stays(desk):
    assistant = StaffAssistant(desk.database, desk.core.business)
    answer = assistant.ask("book a haircut for Dana Wu at 2pm on January 22")
    desk.clock.advance(days=3)
    clear_out(desk.database, 1)
    assert assistant.decide(answer.proposal.id, approved=True).reply.startswith("Booked")


def test_keys_stay_while_their_booking_is_to_come(each_desk, database_url):
    desk = each_desk
    api = TestClient(create_app(desk.settings, core=desk.core), headers={"Authorization": f"Bearer {TOKEN}"})
    for day in ("01-19", "03-02"):
        body = {"service": "haircut", "start": f"2027-{day}T20:00:00Z", "customer": {"name": "Pat", "phone": CALLER}}
        coming = api.post("/api/bookings", json=body, headers={"Idempotency-Key": day}).json()["id"]
    desk.texts()
    desk.clock.advance(days=31)
    clear_out(desk.database, 1)
    left = contents(database_url)
    assert [row["booking_id"] for row in left["request"] + left["delivery"]] == [coming, coming]
    finished = [row for row in left["outbox"] if row["state"] != "pending"]
    assert [row["payload"]["booking_id"] for row in finished] == [coming]
    assert {row["outbox_id"] for row in left["attempt"]} == {finished[0]["id"]}


def test_a_text_that_is_retried_after_its_words_expired_is_not_blank(desk, sqlite_url):
    desk.book("01-19 15:00", phone=CALLER)
    sent = desk.texts()[:]
    desk.handset.texts.clear()
    run_sql(
        sqlite_url, "UPDATE outbox SET state = 'dead' WHERE state = 'done'", "UPDATE delivery SET status = 'sending'"
    )
    desk.clock.advance(days=2)
    clear_out(desk.database, 1)
    desk.run(deliveries.retry, deliveries.Retry(outbox_id=desk.rows(OutboxRow, OutboxRow.state == "dead")[0].id))
    assert desk.texts() == sent


def test_the_dashboard_says_so_and_an_expired_chat_can_go_on(make_desk):
    desk = make_desk(transcript_days=30)
    chat = desk.call(channel="chat")
    chat.reach_read_back()
    desk.clock.advance(days=31)
    (job,) = (job for job in desk.core.background if job.name == "retention")
    job.work(), job.work()
    browser = TestClient(create_app(desk.settings, core=desk.core, open_access=True), base_url="http://127.0.0.1")
    assert "deleted after 30 days" in browser.get("/calls").text
    assert "What was said has been deleted" in browser.get(f"/calls/{chat.last.conversation_id}").text
    assert not chat.say("Yes").wrote
    chat.reach_read_back()
