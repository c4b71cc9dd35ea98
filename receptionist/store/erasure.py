"""Removing a person from every table. What was theirs is emptied; elsewhere, mentions of them are struck out.

`begin` removes the record in one short transaction, and leaves an outbox row that says what is still to be looked for.
`finish` then goes through the large tables in batches. It can be repeated, so a crash only delays it.
"""

import logging
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy import ColumnElement, and_, delete, or_, update
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.store import erased_ids, mentions, outbox
from receptionist.store.batches import in_batches
from receptionist.store.booking_links import BookingLink
from receptionist.store.customer_history import Identifiers, conversations_of, identifiers_of, turns_of
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.dialling import Dial
from receptionist.store.erased_ids import ERASED_NAME, ERASURE
from receptionist.store.limits import Tally
from receptionist.store.open_questions import OpenQuestion
from receptionist.store.outbox import Delivery, OutboxRow
from receptionist.store.tables import (
    Conversation,
    Customer,
    FormerDetails,
    ImportedRecord,
    InboxItem,
    OnlineAttempt,
    PhoneLine,
    Proposal,
    TurnRecord,
)

log = logging.getLogger(__name__)

ERASED_TURN = "erased"  # how the request key of the turn that marks an erasure begins
_LEFT_TO_THE_REQUEST = timedelta(minutes=1)  # whoever erases also finishes, unless their process dies


class _Remaining(BaseModel):
    """The one place where the outbox holds personal data, and only until the erasure is finished."""

    known: Identifiers
    household_phone: str | None
    name_parts: mentions.NameParts
    booking_ids: list[str]
    references: list[str]
    erased_at: datetime


def begin(work: UnitOfWork, customer: Customer, staff_names: Collection[str], other_ids: Sequence[str]) -> None:
    """`other_ids` are of more rows that were theirs, by which a restored backup may know them."""
    run = work.session.exec
    former = run(select(FormerDetails).where(FormerDetails.customer_id == customer.id)).all()
    bookings = run(select(Booking).where(Booking.customer_id == customer.id)).all()
    known, ids = identifiers_of(work, customer, former), [booking.id for booking in bookings]
    remaining = _Remaining(
        known=known,
        household_phone=customer.phone,
        name_parts=mentions.name_parts(work, customer, [each.name for each in former], staff_names),
        booking_ids=ids,
        references=[booking.reference for booking in bookings],
        erased_at=work.now,
    )
    for booking in bookings:
        booking.name, booking.customer_id, booking.notes, booking.answers = ERASED_NAME, None, "", {}
        booking.address = None
    run(delete(Delivery).where(or_(col(Delivery.booking_id).in_(ids), col(Delivery.phone).in_(known.phones))))
    run(delete(BookingLink).where(col(BookingLink.booking_id).in_(ids)))
    run(delete(OpenQuestion).where(col(OpenQuestion.subject_id).in_(ids)))
    run(delete(ImportedRecord).where(col(ImportedRecord.record_id).in_([customer.id, *ids])))  # another system's ids
    from_them = or_(col(InboxItem.phone).in_(known.phones), col(InboxItem.email).in_(known.emails))
    _delete_items(work, or_(col(InboxItem.booking_id).in_(ids), and_(col(InboxItem.booking_id).is_(None), from_them)))
    for row in (*former, customer):
        work.session.delete(row)
    for number in known.phones:
        _forget_number(work, number)
    payload = {"ids": [customer.id, *ids, *other_ids], "remaining": remaining.model_dump(mode="json")}
    outbox.enqueue(work, ERASURE, f"{ERASURE}:{customer.id}", payload, due=work.now + _LEFT_TO_THE_REQUEST)


def finish(database: Database, backup_folder: Path) -> None:
    """Completes every erasure that has been begun."""
    with database.read() as work:
        rows = work.session.exec(select(OutboxRow).where(erased_ids.UNFINISHED)).all()
    for row in rows:
        try:
            erased_ids.note(backup_folder, row.payload["ids"])
        except OSError as error:
            log.error("An erasure could not be noted beside the backups: %s", error)
        if "remaining" in row.payload:
            _sweep(database, _Remaining.model_validate(row.payload["remaining"]))
        with database.write() as work:
            finished = {"payload": {"ids": row.payload["ids"]}, "state": "done", "finished_at": work.now}
            work.session.exec(update(OutboxRow).where(col(OutboxRow.id) == row.id).values(finished))
            work.commit()


def _sweep(database: Database, remaining: _Remaining) -> None:
    known, booking_ids = remaining.known, remaining.booking_ids
    phones = known.phones | set(filter(None, [remaining.household_phone]))
    theirs = and_(conversations_of(booking_ids, known, phones), col(Conversation.started_at) <= remaining.erased_at)
    in_batches(database, col(Conversation.id), theirs, _empty_conversations)
    in_batches(database, col(Booking.id), col(Booking.id).in_(booking_ids), _delete_alerts_of_bookings)
    mentions.strike_from_the_assistant(database, known, remaining.name_parts, booking_ids, remaining.references)
    mentions.strike_everywhere(database, known)


def _empty_conversations(work: UnitOfWork, chosen: ColumnElement[bool]) -> None:
    for conversation in work.session.exec(select(Conversation).where(chosen)).all():
        _delete_items(
            work, and_(col(InboxItem.conversation_id) == conversation.id, col(InboxItem.booking_id).is_(None))
        )
        _empty(work, conversation)


def _delete_items(work: UnitOfWork, which: ColumnElement[bool]) -> None:
    """With the texts that told staff of them, which quote the caller."""
    for item in work.session.exec(select(InboxItem).where(which)).all():
        _delete_alerts(work, item.id)
        matter = col(OpenQuestion.subject_id).startswith(f"{item.conversation_id or item.id}:")
        work.session.exec(delete(OpenQuestion).where(matter))
        work.session.delete(item)


def _delete_alerts_of_bookings(work: UnitOfWork, chosen: ColumnElement[bool]) -> None:
    for booking_id in work.session.exec(select(Booking.id).where(chosen)).all():
        _delete_alerts(work, booking_id)


def _delete_alerts(work: UnitOfWork, about: str) -> None:
    alerts = select(OutboxRow.id).where(col(OutboxRow.key).between(f"alert:{about}", f"alert:{about}z"))
    work.session.exec(delete(Delivery).where(col(Delivery.outbox_id).in_(alerts)))


def _empty(work: UnitOfWork, conversation: Conversation) -> None:
    """Its outcome and timings stay for the overview."""
    work.lock(f"conversation:{conversation.id}")
    work.session.refresh(conversation)
    turns = turns_of(work, conversation.id)
    for turn in turns:
        turn.caller_text, turn.reply_text, turn.tool_calls = "", "", []
        turn.reply = turn.reply | {"parts": [], "facts_parts": 0}
    conversation.phone, conversation.vouched, conversation.earlier_state = None, False, {}
    conversation.state = {key: value for key, value in conversation.state.items() if key in ("outcome", "with_staff")}
    work.session.exec(delete(Proposal).where(col(Proposal.conversation_id) == conversation.id))
    if turns:
        # A new revision stops a turn that is under way from saving the state that it read before.
        number = conversation.revision = turns[-1].number + 1
        work.session.add(
            TurnRecord(
                conversation_id=conversation.id,
                number=number,
                request_key=f"{ERASED_TURN}:{number}",
                reply=turns[-1].reply | {"number": number},
                created_at=work.now,
            )
        )


def _forget_number(work: UnitOfWork, number: str) -> None:
    work.lock(f"line:{number}")
    work.session.exec(delete(Tally).where(col(Tally.key).endswith(number)))
    work.session.exec(delete(OpenQuestion).where(col(OpenQuestion.phone) == number))
    work.session.exec(delete(OnlineAttempt).where(col(OnlineAttempt.phone) == number))
    work.session.exec(update(Dial).where(col(Dial.shown_caller_id) == number).values(shown_caller_id=None))
    if line := work.session.get(PhoneLine, number):
        if line.opted_out_at:
            line.consent, line.consent_at, line.unreachable = None, None, None
        else:
            work.session.delete(line)
