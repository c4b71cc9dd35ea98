"""Texting customers who are due again."""

from collections.abc import Callable
from datetime import timedelta

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.jobs.texts import Text
from receptionist.jobs.worker import Outcome
from receptionist.language.phrasing import words_of
from receptionist.notifications.wording import text_of
from receptionist.store import customers, open_questions
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.tools import recalls

_ANSWERED_WITHIN = timedelta(days=14)


def look_for_recalls(database: Database, current: Callable[[], Business]) -> None:
    business = current()
    if not business.texts.recalls:
        return
    with database.read() as work:  # the long read holds up no writer
        dues = recalls.due(work, business)
    with database.write() as work:
        work.lock(recalls.RECALL)
        recalls.queue_texts(work, business, dues)
        work.commit()


def compose_recall(work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
    last = work.session.get_one(Booking, row.payload["after"])
    theirs = recalls.due(work, business, last.customer_id) if last.customer_id else []
    due = next((each for each in theirs if (each.last.id, each.service.id) == (last.id, row.payload["service"])), None)
    if due is None or not recalls.may_be_texted(work, business, due) or (phone := due.customer.phone) is None:
        return Outcome("dropped", "They have booked since, or no longer want such texts")
    if (allowed := business.texts.outside_quiet_hours(work.now, business.zone)) > work.now:
        return Outcome("pending", until=allowed)
    told = customers.as_told_to(work, business, due.customer)
    words = words_of(told)
    what = words("text.an_appointment") if business.privacy.discreet else told.service_name(due.service.id)
    label = words("recall.label", service=what)

    def await_the_reply(later: UnitOfWork) -> None:
        open_questions.ask(later, phone, recalls.RECALL, last.id, label, later.now + _ANSWERED_WITHIN)

    body = text_of(told, "recall.text", name=due.customer.name.split()[0], service=what)
    return Text(phone, body, on_sent=await_the_reply)
