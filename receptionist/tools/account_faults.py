"""A fault of our account with the carrier or the mail server stops every message, so sending pauses until it is mended.

Waiting messages use up no tries. Now and then one goes ahead as a probe, and when it gets through the rest follow.
"""

import logging
from datetime import datetime, timedelta

from sqlmodel import select

from receptionist.store import outbox
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import OutboxRow, SendingPause
from receptionist.tools import inbox

log = logging.getLogger(__name__)

# Twilio's codes, whether it refuses the request or reports the failure later. Each has its cause and its cure.
ACCOUNT_FAULTS = {
    20003: "Twilio refuses TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN. Check the account's balance, set the present "
    "token and restart the server",
    20403: "Twilio has suspended or closed the account. Read its e-mails, settle the balance, or ask its support",
    30002: "Twilio has suspended the account. Read its e-mails, settle the balance, or ask its support",
    30032: "Your toll-free number is not verified, so its texts are blocked. Submit its verification in the Twilio "
    "console",
    21606: "TWILIO_PHONE_NUMBER is not a number of your account that can text. Correct it and restart the server",
    30034: "Your number is not registered for A2P 10DLC, so US carriers block its texts. Register it in the Twilio "
    "console",
}

_MESSAGES = {"text": "Texts", "email": "E-mails"}
_LONGEST_WAIT_IN_RETRIES = 30  # a minute, with the usual first retry
_WAIT_AFTER_A_REPORT = timedelta(minutes=15)  # a text that is accepted and then fails is billed


def cause_of(code: int | None) -> str | None:
    """None unless the code is a fault of the account."""
    return f"{ACCOUNT_FAULTS[code]} (error {code})" if code in ACCOUNT_FAULTS else None


def pause_of(work: UnitOfWork, channel: str) -> SendingPause | None:
    return work.session.get(SendingPause, channel)


def warnings(work: UnitOfWork) -> list[str]:
    return [_explained(pause) for pause in work.session.exec(select(SendingPause))]


def waiting_note(channel: str) -> str:
    """What a row that waits for the account has as its last error."""
    return f"{_MESSAGES[channel]} are paused until the account is mended"


def must_wait_until(work: UnitOfWork, row: OutboxRow, retry_seconds: float) -> datetime | None:
    """None when the row may go, perhaps as the probe."""
    pause = _locked(work, row.kind) if pause_of(work, row.kind) else None
    if pause is None:
        return None
    if pause.retry_at > work.now:
        return pause.retry_at
    if pause.probe_was_accepted:  # and no failure was reported; some carriers never report a delivery
        _mend(work, pause)
        return None
    pause.probes, pause.probe_id = pause.probes + 1, row.id
    pause.retry_at = work.now + _wait(pause, retry_seconds)
    outbox.reschedule(work, waiting_note(row.kind), pause.retry_at)
    return None


def note_fault(work: UnitOfWork, row: OutboxRow, cause: str, retry_seconds: float | None = None) -> None:
    """The row waits again. Without `retry_seconds`, the message was accepted and its failure reported later."""
    pause = _locked(work, row.kind)
    if pause is None:
        pause = SendingPause(channel=row.kind, cause=cause, retry_at=work.now)
        pause.item_id = inbox.add_item(work, inbox.LeaveForStaff(kind="account_fault", text=_explained(pause))).id
        work.session.add(pause)
        log.error("%s ARE FAILING. %s.", _MESSAGES[row.kind].upper(), cause)
    pause.cause, pause.is_reported_later = cause, retry_seconds is None
    pause.probe_id, pause.probe_was_accepted = None, False
    row.due_at = pause.retry_at = work.now + _wait(pause, retry_seconds or 0)
    row.last_error = waiting_note(row.kind)


def note_success(work: UnitOfWork, row: OutboxRow, is_delivered: bool = False) -> None:
    """Only the probe counts, since an earlier message may have left before the fault began."""
    pause = _locked(work, row.kind) if pause_of(work, row.kind) else None
    if pause is None or pause.probe_id != row.id:
        return
    if pause.is_reported_later and not is_delivered:
        pause.probe_was_accepted = True
    else:
        _mend(work, pause)


def _locked(work: UnitOfWork, channel: str) -> SendingPause | None:
    work.lock(f"pause:{channel}")
    return work.session.get(SendingPause, channel, populate_existing=True)


def _wait(pause: SendingPause, retry_seconds: float) -> timedelta:
    if pause.is_reported_later:
        return _WAIT_AFTER_A_REPORT
    return timedelta(seconds=retry_seconds * min(1 + pause.probes**2, _LONGEST_WAIT_IN_RETRIES))


def _mend(work: UnitOfWork, pause: SendingPause) -> None:
    inbox.close_item(work, pause.item_id)
    outbox.reschedule(work, waiting_note(pause.channel), work.now)
    work.session.delete(pause)
    log.info("%s are going out again.", _MESSAGES[pause.channel])


def _explained(pause: SendingPause) -> str:
    return (
        f"{_MESSAGES[pause.channel]} are not going out. {pause.cause}. "
        "They wait, and those that are still current will go by themselves."
    )
