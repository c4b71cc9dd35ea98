"""The texts of online booking: the code that proves a number, and the link for a caller who asks for it."""

from dataclasses import dataclass

from receptionist.business import Business
from receptionist.jobs.composing import Text
from receptionist.jobs.worker import Outcome
from receptionist.notifications.gsm import plain_punctuation
from receptionist.store.database import UnitOfWork
from receptionist.store.online_tables import OnlineAttempt
from receptionist.store.tables import Conversation, OutboxRow
from receptionist.tools.online_booking import CODE_MINUTES

# The code comes first, where a phone's notification shows it.
_CODE = "{code} is your code to book with {business}. It works for {minutes} minutes. Reply STOP to opt out."
_LINK = "{business}: book online at {link} Reply STOP to opt out."


def compose_code(work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
    attempt = work.session.get(OnlineAttempt, row.payload["attempt"])
    if attempt is None or attempt.expires_at <= work.now:
        return Outcome("dropped", "The code has expired")
    words = _CODE.format(code=attempt.code, business=business.name, minutes=CODE_MINUTES)
    return Text(attempt.phone, plain_punctuation(words), purpose="chatter")


@dataclass(frozen=True)
class BookingPageLink:
    public_url: str | None

    def __call__(self, work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
        conversation = work.session.get(Conversation, row.payload["conversation_id"])
        if conversation is None or conversation.phone is None or not business.online_booking.enabled:
            return Outcome("dropped", "Online booking is off, or the caller has been erased")
        if not self.public_url:
            return Outcome("dead", "RECEPTIONIST_PUBLIC_URL is not set")
        words = _LINK.format(business=business.name, link=f"{self.public_url}/book")
        return Text(conversation.phone, plain_punctuation(words), purpose="chatter")
