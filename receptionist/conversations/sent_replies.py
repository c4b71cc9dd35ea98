"""A reply to a text leaves in the webhook's answer. It gets an outbox row all the same, so that its failure is seen."""

from sqlmodel import col, select

from calendar_core.tables import new_id
from receptionist.business import Business
from receptionist.notifications.texts import text_of
from receptionist.store import people
from receptionist.store.database import Database
from receptionist.store.outbox import Delivery, OutboxRow
from receptionist.tools.deliveries import REPLY

LONGEST_TEXT = 1600


def note_reply(database: Database, business: Business, phone: str, words: str, message_id: str) -> tuple[str, str]:
    """The text to send, and the key of its status callback. A message that comes twice gets the same."""
    key = f"{REPLY}:{message_id}"
    with database.write() as work:
        work.lock(f"texting:{phone}")
        same = select(Delivery).join(OutboxRow, col(OutboxRow.id) == Delivery.outbox_id).where(OutboxRow.key == key)
        if earlier := work.session.exec(same).first():
            return earlier.body or words, earlier.callback_key
        arrived = select(Delivery.outbox_id).where(
            Delivery.phone == phone, col(Delivery.status).not_in(("unsent", "undelivered", "failed"))
        )
        is_first = work.session.exec(arrived.limit(1)).first() is None
        if is_first and "STOP" not in words and not people.why_not_textable(work, phone):
            opt_out = text_of(business.speaking(people.language_on(work, business, phone)), "text.opt_out")
            words = f"{words[: LONGEST_TEXT - len(opt_out) - 1]} {opt_out}"
        row = OutboxRow(kind="text", key=key, payload={"notice": REPLY}, due_at=work.now, created_at=work.now)
        row.state, row.attempts, row.first_tried_at, row.finished_at = "done", 1, work.now, work.now
        work.session.add(row)
        work.session.flush()
        body, callback_key = words[:LONGEST_TEXT], new_id()
        sent = {"outbox_id": row.id, "phone": phone, "body": body, "callback_key": callback_key, "status": "queued"}
        work.session.add(Delivery.model_validate(sent | {"updated_at": work.now}))
        work.commit()
    return body, callback_key
