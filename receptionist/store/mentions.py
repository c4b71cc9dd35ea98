"""Striking an erased person's name, number and address out of what others said and wrote."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any

import phonenumbers
from pydantic import BaseModel
from sqlalchemy import ColumnElement, Text, cast, delete, false, inspect, or_
from sqlmodel import SQLModel, col, select

from calendar_core.tables import Block, Booking
from receptionist.store.batches import in_batches
from receptionist.store.customer_history import Identifiers
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.open_questions import OpenQuestion
from receptionist.store.outbox import Attempt, Delivery, OutboxRow
from receptionist.store.tables import (
    AssistantTurn,
    Conversation,
    Customer,
    EventRecord,
    InboxItem,
    OnlineAttempt,
    Proposal,
    TurnRecord,
)
from receptionist.store.waitlist import WaitlistEntry

_STRUCK = "[erased]"
_FREE_TEXT: dict[type[SQLModel], tuple[str, ...]] = {
    Customer: ("notes",),
    Booking: ("notes", "answers"),
    Block: ("title",),
    InboxItem: ("text", "name", "phone", "email"),
    Conversation: ("state", "earlier_state"),
    TurnRecord: ("caller_text", "reply_text", "reply", "tool_calls"),
    Proposal: ("arguments",),
    OnlineAttempt: ("wanted",),
    AssistantTurn: ("text", "answer", "draft"),
    WaitlistEntry: ("wish",),
    OpenQuestion: ("label",),
    Delivery: ("body",),
    Attempt: ("detail",),
    OutboxRow: ("last_error",),
}
_ASSISTANT = _FREE_TEXT[AssistantTurn]


class NameParts(BaseModel):
    """Staff speak of a customer by one name. None of these is also a colleague's."""

    every: set[str]
    theirs_alone: set[str]


def name_parts(work: UnitOfWork, customer: Customer, former: Iterable[str], staff_names: Collection[str]) -> NameParts:
    every = {part for name in (customer.name, *former) for part in _parts(name)} - _parts(" ".join(staff_names))
    others = select(Customer.name).where(Customer.id != customer.id, _might_hold(Customer, ("name",), every))
    return NameParts(every=every, theirs_alone=every - _parts(" ".join(work.session.exec(others))))


def strike_everywhere(database: Database, known: Identifiers) -> None:
    words = known.names | known.emails
    if words or known.phones:
        mention = _pattern(words, known.phones)
        for table, fields in _FREE_TEXT.items():
            key = getattr(table, inspect(table, raiseerr=True).primary_key[0].name)
            likely = _might_hold(table, fields, words, known.phones)
            in_batches(database, key, likely, partial(_strike_rows, table, mention))


def strike_from_the_assistant(
    database: Database, known: Identifiers, parts: NameParts, booking_ids: Sequence[str], references: Sequence[str]
) -> None:
    """A name that others share goes only from conversations that were about this customer."""
    key = col(AssistantTurn.conversation_id)
    changed_theirs = select(EventRecord.conversation_id).where(col(EventRecord.booking_id).in_(booking_ids))
    sure_signs = _pattern(known.names | known.emails | {*booking_ids, *references}, known.phones)

    def strike(work: UnitOfWork, chosen: ColumnElement[bool]) -> None:
        for conversation_id in set(work.session.exec(select(key).where(chosen))):
            turns = work.session.exec(select(AssistantTurn).where(key == conversation_id)).all()
            said = str([[getattr(turn, name) for name in _ASSISTANT] for turn in turns])
            changed = work.session.exec(changed_theirs.where(EventRecord.conversation_id == conversation_id)).first()
            names = parts.every if changed or sure_signs.search(said) else parts.theirs_alone
            mention = _pattern(known.names | names)
            if not mention.search(said):
                continue
            work.session.exec(delete(Proposal).where(col(Proposal.conversation_id) == conversation_id))
            for turn in turns:
                turn.text, turn.draft = mention.sub(_STRUCK, turn.text), {}
                turn.answer = _struck(turn.answer, mention, spare_keywords=True)

    in_batches(database, key, _might_hold(AssistantTurn, _ASSISTANT, parts.every), strike)


def _strike_rows(
    table: type[SQLModel], mention: re.Pattern[str], work: UnitOfWork, chosen: ColumnElement[bool]
) -> None:
    for row in work.session.exec(select(table).where(chosen).with_for_update()).all():
        before = {name: getattr(row, name) for name in _FREE_TEXT[table]}
        if (after := _struck(before, mention)) == before:
            continue
        if isinstance(row, Proposal | OnlineAttempt):
            work.session.delete(row)  # it is no longer what was read back
        else:
            row.sqlmodel_update(after)


def _parts(name: str) -> set[str]:
    return {part for part in name.lower().split() if sum(map(str.isalpha, part)) > 1}


def _might_hold(
    table: type[SQLModel], fields: Sequence[str], words: Iterable[str], phones: Iterable[str] = ()
) -> ColumnElement[bool]:
    """The database only narrows the rows down: JSON escapes some letters, and SQLite cannot fold their case."""
    sieves = [re.sub(r"[^A-Za-z0-9]+", "%", word) for word in words] + ["%".join(phone[-7:]) for phone in phones]
    columns = [cast(getattr(table, name), Text) for name in fields]
    return or_(false(), *(column.ilike(f"%{sieve}%") for column in columns for sieve in sieves))


def _pattern(words: Iterable[str], phones: Iterable[str] = ()) -> re.Pattern[str]:
    """Texts swap curly apostrophes for straight ones, and people leave hyphens out."""
    loose = (r"\W{0,2}".join(re.findall(r"\w+", word)) for word in sorted(words, key=len, reverse=True))
    either = "|".join(filter(None, (*loose, *map(_any_format, phones)))) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{either})(?!\w)", re.IGNORECASE)


def _any_format(number: str) -> str:
    parsed, gap = phonenumbers.parse(number), r"[\s().-]{0,3}"
    national = gap.join(phonenumbers.national_significant_number(parsed))
    return rf"(?:(?:\+|00)?{parsed.country_code}{gap})?\(?0?{national}"


def _struck(value: Any, mention: re.Pattern[str], spare_keywords: bool = False) -> Any:
    """With `spare_keywords`, a Mr Block leaves the stored action "block" as it is."""
    if isinstance(value, dict):
        return {key: _struck(each, mention, spare_keywords) for key, each in value.items()}
    if isinstance(value, list):
        return [_struck(each, mention, spare_keywords) for each in value]
    if not isinstance(value, str) or (spare_keywords and value.isidentifier() and value.islower()):
        return value
    return mention.sub(_STRUCK, value)
