"""Who hears of what needs a person, and an urgent matter's way from one of them to the next."""

from datetime import timedelta

from sqlmodel import col, select

from receptionist.business import Business
from receptionist.store import open_questions, outbox
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import InboxItem
from receptionist.tools.context import ToolContext
from receptionist.tools.deliveries import why_not_textable

URGENT = "urgent"  # the kind of outbox row that raises a matter again, and of the question that its alerts open
_MINUTES_BETWEEN_ROUNDS = (5, 5, 5, 15, 30, 60, 120, 240, 480)


def phones_to_alert(work: UnitOfWork, business: Business, round_number: int = 0) -> list[str]:
    """All that the owner listed. Failing that, the first that can be texted, and one more in each later round."""
    if business.alerts.phones:
        return list(business.alerts.phones)
    textable = [number for number in business.alert_phones if why_not_textable(work, business, number) is None]
    return textable[: round_number + 1]


def why_nobody_is_told(
    work: UnitOfWork | None, business: Business, sends_mail: bool, sends_texts: bool = True
) -> str | None:
    """Without `work`, only the business is judged."""
    obstacles = [work and why_not_textable(work, business, number) for number in business.alert_phones]
    if (sends_texts and not all(obstacles)) or (business.alerts.emails and sends_mail):
        return None
    if obstacles and not sends_texts:
        cause = "Alerts go by text, and Twilio is not set up."
    elif obstacles:
        cause = f"The phone for alerts cannot be texted: {str(obstacles[0]).lower()}."
    else:
        cause = "Alerts go by e-mail only, and SMTP_HOST is not set." if business.alerts.emails else ""
    return f"Nobody is told of urgent calls and messages, which only wait in the inbox. {cause}".strip()


def is_urgent(item: InboxItem) -> bool:
    return item.urgent or item.kind in ("urgent", "emergency")


def matter_of(item: InboxItem) -> str:
    """An urgent call leaves several items, which are raised as one."""
    return item.conversation_id or item.id


def open_item_of(work: UnitOfWork, matter: str) -> InboxItem | None:
    """The newest, which has the caller's message if they left one."""
    about_it = (col(InboxItem.id) == matter) | (col(InboxItem.conversation_id) == matter)
    still_open = select(InboxItem).where(about_it, col(InboxItem.done_at).is_(None))
    items = work.session.exec(still_open.order_by(col(InboxItem.created_at).desc()))
    return next(filter(is_urgent, items), None)


def raise_again_later(work: UnitOfWork, item: InboxItem, round_number: int) -> None:
    if round_number <= len(_MINUTES_BETWEEN_ROUNDS):
        due = work.now + timedelta(minutes=_MINUTES_BETWEEN_ROUNDS[round_number - 1])
        payload = {"matter": matter_of(item), "round": round_number}
        outbox.enqueue(work, URGENT, f"{URGENT}:{item.id}:{round_number}", payload, lane=_lane(item), due=due)


def next_round(work: UnitOfWork, item: InboxItem) -> OutboxRow | None:
    waiting = select(OutboxRow).where(OutboxRow.lane == _lane(item), OutboxRow.state == "pending")
    return work.session.exec(waiting.order_by(col(OutboxRow.id))).first()


def ask_to_take(work: UnitOfWork, item_id: str, phone: str, mark: str) -> None:
    """`mark` tells this phone's question from the others'."""
    if (item := work.session.get(InboxItem, item_id)) is None:
        return
    label = f"the urgent call from {item.name or item.phone or 'an unknown caller'}"
    open_questions.ask(work, phone, URGENT, f"{matter_of(item)}:{mark}", label, work.now + timedelta(hours=12))


def answer_alert(context: ToolContext, subject_id: str, accepted: bool) -> str:
    """A yes stops the rounds, and a no brings the next one forward. The items stay open until they are dealt with."""
    work, matter = context.work, subject_id.partition(":")[0]
    if (item := open_item_of(work, matter)) is None:
        return "That has been dealt with."
    row = next_round(work, item)
    if not accepted:
        if row:
            row.due_at = work.now
        return "It stays open for somebody else."
    if row:
        row.state, row.finished_at = "dropped", work.now
    item.text += f"\n(Taken by {context.actor.phone}.)"
    return "It is yours, and will not be raised again. Mark it done in the inbox afterwards."


def _lane(item: InboxItem) -> str:
    return f"{URGENT}:{matter_of(item)}"
