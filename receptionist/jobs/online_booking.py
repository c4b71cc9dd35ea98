"""The texts of online booking: the code that proves a number, and the link for a caller who asks for it."""

from dataclasses import dataclass

from receptionist.business import Business
from receptionist.jobs.texts import Text
from receptionist.jobs.worker import Outcome
from receptionist.notifications.wording import text_of
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import Conversation, OnlineAttempt
from receptionist.tools.online_booking import CODE_MINUTES, wanted_in


def compose_code(work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
    attempt = work.session.get(OnlineAttempt, row.payload["attempt"])
    if attempt is None or attempt.expires_at <= work.now:
        return Outcome("dropped", "The code has expired")
    words = text_of(
        business.speaking(wanted_in(attempt).customer.language), "text.code", code=attempt.code, minutes=CODE_MINUTES
    )
    return Text(attempt.phone, words, purpose="chatter")


@dataclass(frozen=True)
class BookingPageLink:
    public_url: str | None

    def __call__(self, work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
        conversation = work.session.get(Conversation, row.payload["conversation_id"])
        if conversation is None or conversation.phone is None or not business.online_booking.enabled:
            return Outcome("dropped", "Online booking is off, or the caller has been erased")
        if not self.public_url:
            return Outcome("dead", "RECEPTIONIST_PUBLIC_URL is not set")
        words = text_of(
            business.speaking(conversation.state.get("language")), "text.link", link=f"{self.public_url}/book"
        )
        return Text(conversation.phone, words, purpose="chatter")
