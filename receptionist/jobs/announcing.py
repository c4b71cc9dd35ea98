"""Wiring for staff alerts, the morning summary, e-mail and the webhook."""

from collections.abc import Callable
from typing import get_args

from receptionist.business import Business
from receptionist.jobs.alerts import AlertStaff, RaiseAgain, write_change_alert, write_item_alert
from receptionist.jobs.composing import Composer
from receptionist.jobs.mailing import BookingLetters, MailComposer, MailHandler, email_the_customer
from receptionist.jobs.one_at_a_time import OneAtATime
from receptionist.jobs.staff_notices import AlertSomebodyElse, StaffComposer, Writer
from receptionist.jobs.summary import SummaryHandler, follow_summary_time, schedule_summaries, write_summary
from receptionist.jobs.webhooks import Webhooks
from receptionist.jobs.worker import Handler
from receptionist.notifications.webhooks import WebhookSender, signing_secret
from receptionist.settings import Settings
from receptionist.store.database import Database
from receptionist.tools.alerting import URGENT
from receptionist.tools.deliveries import ALERT_SOMEBODY_ELSE
from receptionist.tools.notifying import Notice

_WRITERS: dict[str, Writer] = {
    "staff_alert": write_item_alert,
    "same_day_alert": write_change_alert,
    "summary": write_summary,
}


def wire_announcements(
    settings: Settings,
    database: Database,
    business: Callable[[], Business],
    composers: dict[str, Composer],
    handlers: dict[str, Handler],
) -> None:
    """Adds to `composers`, `handlers` and the database's subscribers."""
    letters: dict[str, MailComposer] = dict.fromkeys(get_args(Notice), BookingLetters(settings.public_url))
    for notice, write in _WRITERS.items():
        for_staff = StaffComposer(write, settings.public_url)
        composers[notice], letters[notice] = for_staff.text, for_staff.mail
    sender = WebhookSender(settings.webhook_url, signing_secret(settings)) if settings.webhook_url else None
    webhooks = Webhooks(database, business, sender)
    handlers["email"] = OneAtATime(MailHandler(database, business, settings, letters), database.clock)
    handlers["webhook"] = OneAtATime(webhooks.send, database.clock)
    handlers[URGENT] = RaiseAgain(business)
    handlers[ALERT_SOMEBODY_ELSE] = AlertSomebodyElse(business)
    handlers["summary"] = SummaryHandler(business)
    database.subscribers += [AlertStaff(business), follow_summary_time, webhooks.queue]
    if settings.smtp_host:
        database.subscribers.append(email_the_customer)
    with database.write() as work:
        schedule_summaries(work, business())
        work.commit()
