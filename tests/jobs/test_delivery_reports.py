"""Status callbacks and error codes, over real sockets between the server and the simulated carrier."""

import itertools

import pytest

from benchmarks.text_delivery import HURRIED, running, wait_until
from receptionist.jobs.worker import MAX_ATTEMPTS
from receptionist.simulator import Fault
from receptionist.store.outbox import Attempt, Delivery, OutboxRow
from receptionist.store.tables import InboxItem

_indexes = itertools.count(step=2)


@pytest.fixture(scope="module")
def rig():
    patient = {"RECEPTIONIST_TWILIO_TIMEOUT_SECONDS": "10", "RECEPTIONIST_OUTBOX_LEASE_SECONDS": "30"}
    with running(HURRIED | patient | {"RECEPTIONIST_OUTBOX_RETRY_SECONDS": "0.0000001"}) as rig:
        rig.carrier.texts.reports_by_itself = False
        yield rig


class Confirmation:
    """A booking for a number that has had none, or a second one for the number of `after`."""

    def __init__(self, rig, *faults, after=None):
        self.rig, self.index = rig, after.index + 1 if after else next(_indexes)
        rig.carrier.texts.faults += faults
        self.booking = rig.book(self.index)

    @property
    def row(self):
        rows = self.rig.rows(OutboxRow, OutboxRow.kind == "text", OutboxRow.lane == self.booking["id"])
        return rows[0] if rows else self.rig.rows(OutboxRow, OutboxRow.id == self.delivery.outbox_id)[0]

    @property
    def delivery(self):
        return self.rig.rows(Delivery, Delivery.booking_id == self.booking["id"])[0]

    @property
    def texts(self):
        return self.rig.texts_for(self.index, self.booking)

    @property
    def notes(self):
        return [item.text for item in self.rig.rows(InboxItem, InboxItem.booking_id == self.booking["id"])]

    @property
    def history(self):
        return [attempt.state for attempt in self.rig.rows(Attempt, Attempt.outbox_id == self.row.id)]

    def settled(self):
        wait_until(lambda: self.row.state != "pending", 20, every=0.02)
        return self

    def accepted(self):
        wait_until(lambda: self.texts, 20, every=0.005)
        return self

    def report(self, status, code=None):
        assert self.rig.carrier.texts.report(self.texts[-1], status, code).is_success


@pytest.mark.parametrize("order", list(itertools.permutations(["sending", "sent", "delivered"])))
def test_reports_in_any_order_end_in_delivered(rig, order):
    sent = Confirmation(rig).settled()
    for status in order:
        sent.report(status)
    assert (sent.delivery.status, sent.row.state, sent.notes) == ("delivered", "done", [])


@pytest.mark.parametrize("code", [30004, 30005, 30007, 39999])
def test_a_lasting_failure_reaches_staff_once_however_it_is_reported(rig, code):
    sent = Confirmation(rig).settled()
    for report in [("undelivered", code), ("sent",), ("undelivered", code)]:
        sent.report(*report)
    [note] = sent.notes
    assert str(code) in note
    assert (sent.delivery.status, sent.row.state, len(sent.texts)) == ("undelivered", "dead", 1)
    assert Confirmation(rig, after=sent).settled().texts


@pytest.mark.parametrize("code", [21610, 30006])
def test_a_number_reported_as_opted_out_or_a_landline_is_not_texted_again(rig, code):
    first = Confirmation(rig).settled()
    first.report("undelivered", code)
    second = Confirmation(rig, after=first).settled()
    assert (second.row.state, second.texts) == ("not_sent", [])


@pytest.mark.parametrize("code", [30003, 30008])
def test_a_passing_failure_is_tried_later_without_troubling_staff(rig, code):
    sent = Confirmation(rig).settled()
    sent.report("undelivered", code)
    sent.report("sent")
    assert (sent.row.state, sent.notes, len(sent.texts)) == ("pending", [], 1)
    assert (sent.row.due_at - sent.row.created_at).total_seconds() > 600


@pytest.mark.parametrize(
    ("code", "next_state"),
    [(21211, "not_sent"), (21610, "not_sent"), (21614, "not_sent"), (21408, "done"), (21608, "done")],
)
def test_a_refusal_is_final_and_only_one_about_the_number_stops_later_texts(rig, code, next_state):
    refused = Confirmation(rig, Fault(400, code)).settled()
    assert (refused.history, refused.texts) == (["dead"], [])
    assert str(code) in refused.notes[0]
    assert Confirmation(rig, after=refused).settled().row.state == next_state


def test_passing_errors_are_retried_and_each_try_is_logged(rig):
    sent = Confirmation(rig, Fault(429, 20429), Fault(503), Fault(None)).settled()
    assert (sent.history, len(sent.texts)) == (["pending", "pending", "pending", "done"], 1)


def test_a_carrier_that_never_recovers_leaves_a_visible_failure(rig):
    failed = Confirmation(rig, *[Fault(503)] * MAX_ATTEMPTS).settled()
    assert (failed.row.state, len(failed.history), len(failed.notes), failed.texts) == ("dead", MAX_ATTEMPTS, 1, [])


@pytest.mark.parametrize("status", [500, None])
def test_a_text_that_went_unacknowledged_is_found_and_not_resent(rig, status):
    sent = Confirmation(rig, Fault(status, sent_anyway=True)).settled()
    assert (sent.row.state, [text.sid for text in sent.texts]) == ("done", [sent.row.provider_id])


@pytest.mark.parametrize(("report", "state"), [(("delivered",), "done"), (("failed", 30007), "dead")])
def test_a_report_may_beat_the_answer_to_the_request(rig, report, state):
    sent = Confirmation(rig, Fault(None, sent_anyway=True, delay_seconds=0.5)).accepted()
    sent.report(*report)
    sent.settled()
    assert (sent.row.state, sent.delivery.status, len(sent.texts)) == (state, report[0], 1)


def test_a_report_of_delivery_clears_a_text_that_was_given_up_on(rig):
    sent = Confirmation(rig, *[Fault(503)] * (MAX_ATTEMPTS - 1), Fault(None, sent_anyway=True)).settled()
    sent.report("delivered")
    assert (sent.row.state, len(sent.texts)) == ("done", 1)


def test_a_report_with_a_wrong_signature_changes_nothing(rig):
    sent = Confirmation(rig).settled()
    [text] = sent.texts
    fields = {"MessageSid": text.sid, "MessageStatus": "failed", "ErrorCode": "21610"}
    assert rig.carrier.tunnel.post(text.callback, fields, signature="wrong").status_code == 403
    assert (sent.row.state, sent.delivery.status) == ("done", "queued")


def test_a_report_of_delivery_during_the_last_try_spares_staff_a_false_alarm(rig):
    unanswered = Fault(None, sent_anyway=True, delay_seconds=1)
    sent = Confirmation(rig, *[Fault(503)] * (MAX_ATTEMPTS - 1), unanswered).accepted()
    sent.report("delivered")
    assert (sent.settled().row.state, sent.notes) == ("done", [])
