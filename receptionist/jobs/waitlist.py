"""Outbox work for the waitlist: offering freed time, letting an offer lapse, and wording its text."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import select

from receptionist.business import Business
from receptionist.jobs.texts import Text
from receptionist.jobs.worker import Outcome
from receptionist.language.phrasing import words_of
from receptionist.notifications.wording import offer_text
from receptionist.store import customers, open_questions
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.waitlist import WaitlistEntry, WaitlistOffer
from receptionist.tools import account_faults, deliveries, waitlist
from receptionist.tools.context import Actor, ToolContext
from receptionist.tools.waitlist import offer_text_key, offer_to_next

_AFTER_THE_PROBE = timedelta(seconds=5)
_LATE_ANSWERS = timedelta(hours=3)  # for this long after the hold ends, a "1" is still read as being about it


@dataclass(frozen=True)
class WaitlistHandler:
    database: Database
    business: Callable[[], Business]
    texts_are_sent: bool

    def __call__(self, row: OutboxRow) -> Outcome:
        business = self.business()
        with self.database.write() as work:
            context = ToolContext(work, business, Actor("system", "waitlist"))
            context.diary.begin_write()
            if "opening" in row.payload:
                outcome = self._offer(context, waitlist.Opening.model_validate(row.payload["opening"]))
            else:
                if offer := work.session.get(WaitlistOffer, row.payload["offer_id"]):
                    _end(context, offer)
                outcome = Outcome("done")
            work.commit()
        return outcome

    def _offer(self, context: ToolContext, opening: waitlist.Opening) -> Outcome:
        business, now = context.business, context.work.now
        if not (self.texts_are_sent and business.waitlist.enabled) or opening.end <= now:
            return Outcome("dropped", "The time cannot be offered")
        if (allowed := business.texts.outside_quiet_hours(now, business.zone)) > now:
            return Outcome("pending", until=allowed)
        if (pause := account_faults.pause_of(context.work, "text")) and _texts_are_waiting(context.work):
            return Outcome("pending", until=max(pause.retry_at, now) + _AFTER_THE_PROBE)
        result = offer_to_next(context, opening)
        return Outcome("pending", until=result) if isinstance(result, datetime) else Outcome("done")


def _end(context: ToolContext, offer: WaitlistOffer) -> None:
    work = context.work
    waitlist.close_offer(context, offer)
    text = work.session.exec(select(OutboxRow).where(OutboxRow.key == offer_text_key(offer.id))).first()
    if text is None or text.state == "done":
        return
    open_questions.withdraw(work, waitlist.KIND, offer.id)
    if text.state in ("pending", "dropped"):
        work.session.delete(offer)  # the fault was ours, so they have not had their turn


def _texts_are_waiting(work: UnitOfWork) -> bool:
    """If none is, the offer itself has to find out whether the account is mended."""
    waiting = (OutboxRow.state == "pending", OutboxRow.last_error == account_faults.waiting_note("text"))
    return work.session.exec(select(OutboxRow.id).where(*waiting)).first() is not None


def compose_offer(work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
    offer = work.session.get(WaitlistOffer, row.payload["offer_id"])
    if offer is None or offer.closed_at or offer.expires_at <= work.now:
        return Outcome("dropped", "The offer has ended")
    if (allowed := business.texts.outside_quiet_hours(work.now, business.zone)) > work.now:
        return Outcome("pending", until=allowed)
    entry = work.session.get_one(WaitlistEntry, offer.entry_id)
    theirs = business.speaking(customers.language_on(work, business, entry.phone))
    label = words_of(theirs)("offer.label", start=offer.start_at)
    open_until = min(offer.expires_at + _LATE_ANSWERS, offer.start_at)
    if not deliveries.why_not_textable(work, business, entry.phone):
        open_questions.ask(work, entry.phone, waitlist.KIND, offer.id, label, open_until)
    services = [part.service for part in waitlist.wish_of(entry).parts]
    return Text(entry.phone, offer_text(theirs, entry.name, services, offer.staff, offer.start_at, offer.expires_at))
