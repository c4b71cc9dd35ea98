from receptionist.store.outbox import Delivery
from receptionist.tools.deliveries import note_status
from tests.support.desk import CALLER


def report(desk, status, code=None):
    desk.texts()
    [delivery] = desk.rows(Delivery)
    with desk.database.write() as work:
        note_status(work, delivery.callback_key, status, code)
        work.commit()
    return delivery.outbox_id


def test_staff_see_why_a_text_failed_and_can_retry(desk, employee):
    desk.book("01-19 15:00", phone=CALLER)
    row = report(desk, "undelivered", 30007)
    failed = employee.get("/texts?view=failed").text
    assert "filtered the text as spam" in failed
    assert f"/texts/{row}/retry" in failed
    employee.post(f"/texts/{row}/retry")
    assert employee.post(f"/texts/{row}/retry").status_code == 409
    report(desk, "delivered")
    assert len(desk.texts()) == 2
    after = employee.get("/texts").text
    assert "Delivered" in after


def test_a_customer_with_a_landline_is_listed_to_ring(desk, owner):
    desk.book("01-19 15:00", phone=CALLER)
    assert "Ring these customers" not in owner.get("/texts").text
    report(desk, "undelivered", 30006)
    assert "Ring these customers" in owner.get("/texts").text


def test_the_owner_edits_wording_reminders_and_alerts(desk, page):
    page.goto("/settings/texts")
    page.locator("[name='texts.confirmation']").fill("{business}: see you {wen}")
    page.get_by_label("Hours ahead to remind").fill("48, 2")
    page.get_by_label("Text alerts to").fill("(202) 555-0177")
    page.get_by_label("Requests to approve").uncheck()
    page.get_by_role("button", name="Save").click()
    assert "Confirmation: {wen} is not a placeholder" in page.get_by_role("alert").inner_text()
    page.locator("[name='texts.confirmation']").fill("{business}: see you {when}")
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**/settings")
    business = desk.core.business()
    assert (business.texts.confirmation, business.texts.reminder_hours) == ("{business}: see you {when}", (48, 2))
    assert (business.alerts.phones, business.alerts.on) == (("+12025550177",), ("messages", "same_day_changes"))
    page.goto("/settings/texts")
    page.get_by_label("Hours ahead to remind").fill("")
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**/settings")
    assert desk.core.business().texts.reminder_hours == ()
