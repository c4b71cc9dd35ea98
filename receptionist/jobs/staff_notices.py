"""One notice for staff becomes a row for each of their phones and addresses, which succeed or fail alone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from receptionist.business import Business
from receptionist.jobs.texts import Text
from receptionist.jobs.worker import Outcome
from receptionist.notifications.mail import Mail
from receptionist.notifications.wording import MAX_SEGMENTS, plain_punctuation, segments
from receptionist.store import outbox
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import InboxItem
from receptionist.store.tokens import digest
from receptionist.tools import account_faults, alerting

_NO_LONGER_LISTED = Outcome("dropped", "The recipient no longer gets alerts")
_MOST_CHARACTERS = 153 * MAX_SEGMENTS


@dataclass(frozen=True)
class StaffNotice:
    subject: str  # holds nothing that a caller said
    words: str
    page: str  # of the dashboard
    more: str = ""  # for e-mail, which has the room
    text_at: datetime | None = None  # when a text should wait
    urgent: InboxItem | None = None  # which a reply to the text can take


Writer = Callable[[UnitOfWork, Business, dict[str, Any]], StaffNotice | Outcome]


def queue_for_staff(
    work: UnitOfWork, business: Business, key: str, payload: dict[str, Any], even_if_paused: bool = True
) -> None:
    phones = alerting.phones_to_alert(work, business, payload.get("round", 0))
    for kind, recipients in (("text", phones), ("email", business.alerts.emails)):
        for mark in _by_mark(recipients) if even_if_paused or not account_faults.pause_of(work, kind) else ():
            outbox.enqueue(work, kind, f"{key}:{mark}", payload | {"recipient": mark})


@dataclass(frozen=True)
class AlertSomebodyElse:
    """After a text to staff has failed. If that showed the phone to be a landline, another is now first."""

    business: Callable[[], Business]

    def __call__(self, row: OutboxRow) -> Outcome:
        business = self.business()
        return Outcome(
            "done", then=lambda work: queue_for_staff(work, business, row.payload["key"], row.payload["alert"])
        )


@dataclass(frozen=True)
class StaffComposer:
    write: Writer
    public_url: str | None

    def text(self, work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
        to = _by_mark(business.alert_phones).get(row.payload["recipient"])
        if to is None:
            return _NO_LONGER_LISTED
        notice = self.write(work, business, row.payload)
        if isinstance(notice, Outcome):
            return notice
        if notice.text_at and notice.text_at > work.now:
            return Outcome("pending", until=notice.text_at)
        words = plain_punctuation(" ".join(f"{business.name}: {notice.subject}. {notice.words}".split()))
        if notice.urgent is None:
            return Text(to, _fitted(words, self._link(notice)), purpose="alert")
        ask = partial(alerting.ask_to_take, item_id=notice.urgent.id, phone=to, mark=row.payload["recipient"])
        return Text(to, _fitted(words, f"Reply 1 to take it. {self._link(notice)}"), purpose="urgent", on_sent=ask)

    def mail(self, work: UnitOfWork, business: Business, row: OutboxRow) -> Mail | Outcome:
        to = _by_mark(business.alerts.emails).get(row.payload["recipient"])
        if to is None:
            return _NO_LONGER_LISTED
        notice = self.write(work, business, row.payload)
        if isinstance(notice, Outcome):
            return notice
        body = "\n\n".join(filter(None, (notice.words, notice.more, self._link(notice))))
        return Mail(to, f"{business.name}: {notice.subject}", body)

    def _link(self, notice: StaffNotice) -> str:
        return f"{self.public_url}{notice.page}" if self.public_url else ""


def _by_mark(recipients: Iterable[str]) -> dict[str, str]:
    """The outbox holds no numbers or addresses."""
    return {digest(recipient.casefold())[:12]: recipient for recipient in recipients}


def _fitted(words: str, ending: str) -> str:
    text, kept = f"{words} {ending}".strip(), min(len(words), _MOST_CHARACTERS)
    while kept and segments(text) > MAX_SEGMENTS:
        kept -= 1
        text = f"{words[:kept].rstrip()}... {ending}".strip()
    return text
