"""Queueing, composing and sending e-mail."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from receptionist.business import Business
from receptionist.events import Event
from receptionist.jobs.worker import Outcome, pause_sending, wait_for_the_account
from receptionist.notifications.mail import Mail, MailError, send_mail
from receptionist.notifications.wording import booking_email
from receptionist.settings import Settings
from receptionist.store import booking_links, customers
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tokens import digest
from receptionist.tools import account_faults
from receptionist.tools.notifying import enqueue_notice, notice_for, still_to_tell

MailComposer = Callable[[UnitOfWork, Business, OutboxRow], Mail | Outcome]


def email_the_customer(work: UnitOfWork, event: Event) -> None:
    """A subscriber."""
    if owed := notice_for(work, event):
        enqueue_notice(work, "email", *owed)


@dataclass(frozen=True)
class BookingEmails:
    public_url: str | None

    def __call__(self, work: UnitOfWork, business: Business, row: OutboxRow) -> Mail | Outcome:
        bookings = still_to_tell(work, row)
        customer = customers.customer_of(work, bookings[0]) if bookings else None
        if customer is None or customer.email is None:
            return Outcome("dropped", "The booking has changed since")
        if all(booking.end_at <= work.now for booking in bookings):
            return Outcome("dropped", "The appointment is over")
        bookings = [each for each in bookings if each.is_live == bookings[0].is_live]  # one may be cancelled since
        link = booking_links.address_of(work, self.public_url, bookings[0].id)
        return booking_email(
            customers.as_told_to(work, business, customer), customer.email, row.payload["notice"], bookings, link
        )


@dataclass(frozen=True)
class MailHandler:
    database: Database
    business: Callable[[], Business]
    settings: Settings
    composers: Mapping[str, MailComposer]  # by notice

    def __call__(self, row: OutboxRow) -> Outcome:
        if self.settings.smtp_host is None:
            return Outcome("not_sent", "SMTP_HOST is not set")
        business = self.business()
        with self.database.write() as work:
            mail = self.composers[row.payload["notice"]](work, business, row)
            if not isinstance(mail, Outcome):
                mail = wait_for_the_account(work, row, self.settings.outbox_retry_seconds) or mail
            work.commit()
        if isinstance(mail, Outcome):
            return mail
        try:
            send_mail(self.settings, mail, business.name, digest(f"{business.name}:{row.key}")[:24])
        except MailError as error:
            if error.of_the_account:
                return pause_sending(row, str(error), self.settings.outbox_retry_seconds)
            return Outcome("dead" if error.permanent else "pending", str(error))
        return Outcome("done", then=lambda work: account_faults.note_success(work, row))
