"""All the work that follows a commit or the clock: who hears events, who handles each outbox row, and when."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import get_args

from receptionist.business import Business
from receptionist.jobs.alerts import AlertStaff, RaiseAgain, write_change_alert, write_item_alert
from receptionist.jobs.backups import ScheduledBackups
from receptionist.jobs.calendars.awaited_requests import ConfirmAfterRead
from receptionist.jobs.calendars.mirror_queue import MirrorChanges
from receptionist.jobs.emails import BookingEmails, MailComposer, MailHandler, email_the_customer
from receptionist.jobs.inbox_closing import QUESTIONS, CloseAnsweredQuestions, close_settled_items, look_for_answers
from receptionist.jobs.missed_texts import MissedTexts
from receptionist.jobs.morning_summary import SummaryHandler, follow_summary_time, schedule_summaries, write_summary
from receptionist.jobs.online_booking import BookingPageLink, compose_code
from receptionist.jobs.periodic import Periodic, every
from receptionist.jobs.recalls import compose_recall, look_for_recalls
from receptionist.jobs.reminders import Reminders, Replanning
from receptionist.jobs.staff_notices import AlertSomebodyElse, StaffComposer, Writer
from receptionist.jobs.texts import BookingNotices, Composer, TextHandler, on_my_way, reply_again
from receptionist.jobs.waitlist import WaitlistHandler, compose_offer
from receptionist.jobs.webhooks import Webhooks
from receptionist.jobs.worker import Handler, OneAtATime, OutboxWorker, Outcome
from receptionist.notifications.sms import SmsSender, TwilioSms
from receptionist.notifications.webhooks import WebhookSender, signing_secret
from receptionist.settings import Settings
from receptionist.store import erasure
from receptionist.store.backups import backup_folder
from receptionist.store.database import Database, Subscriber
from receptionist.store.erased_ids import ERASURE
from receptionist.store.outbox import OutboxRow
from receptionist.store.outside_calendars import NOT_MIRRORS
from receptionist.store.retention import clear_out
from receptionist.tools import displacement, reminders, requests
from receptionist.tools.alerting import URGENT
from receptionist.tools.customer_records import erase_again
from receptionist.tools.deliveries import ALERT_SOMEBODY_ELSE, REPLY, tell_staff_of_failure
from receptionist.tools.house_calls import ON_MY_WAY
from receptionist.tools.notifying import Notice, record_consent, text_the_customer
from receptionist.tools.online_booking import CODE_NOTICE, LINK_NOTICE
from receptionist.tools.recalls import RECALL
from receptionist.tools.waitlist import OFFER_NOTICE, FollowTakenOffers, note_freed_time

_STAFF_NOTICES: dict[str, Writer] = {
    "staff_alert": write_item_alert,
    "same_day_alert": write_change_alert,
    "summary": write_summary,
}


def subscribers(settings: Settings, database: Database, business: Callable[[], Business]) -> list[Subscriber]:
    """Each event goes to all of these, in this order, inside the transaction that recorded it."""
    return [
        note_freed_time,
        FollowTakenOffers(business),
        close_settled_items,
        AlertStaff(business),
        follow_summary_time,
        _webhooks(settings, database, business).queue,
        *([email_the_customer] if settings.smtp_host else []),
        text_the_customer,
        record_consent,
        displacement.FollowBookings(business),
        reminders.FollowTheCalendar(business),
        MirrorChanges(business),
        requests.follow_kept_times,
    ]


def outbox_worker(
    settings: Settings, database: Database, business: Callable[[], Business], sms: SmsSender | None
) -> OutboxWorker:
    """It handles every kind of row but mirrors, which are the calendars' own worker's."""
    url, retry_seconds = settings.public_url, settings.outbox_retry_seconds
    handlers: dict[str, Handler] = {
        "text": TextHandler(database, business, sms, _text_composers(url), url, retry_seconds),
        "email": OneAtATime(MailHandler(database, business, settings, _email_composers(url)), database.clock),
        "webhook": OneAtATime(_webhooks(settings, database, business).send, database.clock),
        "waitlist": WaitlistHandler(database, business, texts_are_sent=sms is not None),
        "summary": SummaryHandler(business),
        URGENT: RaiseAgain(business),
        ALERT_SOMEBODY_ELSE: AlertSomebodyElse(business),
        QUESTIONS: CloseAnsweredQuestions(database, business),
        ERASURE: partial(_finish_erasures, settings, database),
        reminders.REPLAN: Replanning(database),
        requests.AWAITED_READ: ConfirmAfterRead(database, business),
    }
    lease = timedelta(seconds=settings.outbox_lease_seconds)
    return OutboxWorker(database, handlers, tell_staff_of_failure, lease, retry_seconds, NOT_MIRRORS)


def periodic_jobs(
    settings: Settings, database: Database, business: Callable[[], Business], sms: SmsSender | None
) -> list[Periodic]:
    jobs = [every(60, "retention", partial(clear_out, database, settings.transcript_days))]
    if settings.backup_hours:
        backups = ScheduledBackups(database, settings.backup_folder, settings.backup_hours, settings.backups_kept)
        jobs.append(every(1, "backup", backups.run_if_due))
    if sms:
        jobs.append(every(60, "recalls", partial(look_for_recalls, database, business)))
    if isinstance(sms, TwilioSms):
        jobs.append(every(10, "missed-texts", MissedTexts(database, business, sms.received).catch_up))
    return jobs


def catch_up_at_start(settings: Settings, database: Database, business: Callable[[], Business]) -> None:
    """The business file may have been edited, or a backup restored, while no server ran."""
    with database.write() as work:
        schedule_summaries(work, business())
        work.commit()
    with database.write() as work:
        work.lock("business")  # several processes may start together
        reminders.replan_if_times_changed(work)
        look_for_answers(work)
        displacement.review_under_new_rules(work, business())
        work.commit()
    erase_again(database, business(), backup_folder(database, settings.backup_folder))


def _text_composers(public_url: str | None) -> dict[str, Composer]:
    """By the notice that a row names."""
    return {
        **dict.fromkeys(get_args(Notice), BookingNotices(public_url)),
        **{notice: StaffComposer(write, public_url).text for notice, write in _STAFF_NOTICES.items()},
        REPLY: reply_again,
        reminders.REMINDER: Reminders(public_url),
        OFFER_NOTICE: compose_offer,
        ON_MY_WAY: on_my_way,
        RECALL: compose_recall,
        CODE_NOTICE: compose_code,
        LINK_NOTICE: BookingPageLink(public_url),
    }


def _email_composers(public_url: str | None) -> dict[str, MailComposer]:
    return {
        **dict.fromkeys(get_args(Notice), BookingEmails(public_url)),
        **{notice: StaffComposer(write, public_url).mail for notice, write in _STAFF_NOTICES.items()},
    }


def _webhooks(settings: Settings, database: Database, business: Callable[[], Business]) -> Webhooks:
    sender = WebhookSender(settings.webhook_url, signing_secret(settings)) if settings.webhook_url else None
    return Webhooks(database, business, sender)


def _finish_erasures(settings: Settings, database: Database, _row: OutboxRow) -> Outcome:
    """For one whose process died halfway."""
    erasure.finish(database, backup_folder(database, settings.backup_folder))
    return Outcome("done")
