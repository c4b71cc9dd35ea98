"""One real call or text to the owner, and what Twilio says became of it. Both are billed."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any

import phonenumbers
from twilio.twiml.voice_response import VoiceResponse

from receptionist.going_live.findings import Finding, GoingLiveError, failed, ok, warning
from receptionist.going_live.twilio_account import TwilioAccount, explained, meaning_of

WAIT_SECONDS = 75.0
LOOK_EVERY_SECONDS = 1.5
_RING_SECONDS = 30
_WORDS = "This is a trial {} from your receptionist. If you {} this, it works."
_UNANSWERED = {"busy": "was busy, or declined", "no-answer": "rang, and nobody answered", "canceled": "was cancelled"}


def trial_number(typed: str, country: str, own_number: str | None) -> str:
    with suppress(phonenumbers.NumberParseException):
        if phonenumbers.is_possible_number(parsed := phonenumbers.parse(typed, country)):
            number = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)
            if number == own_number:
                raise GoingLiveError("That is the Twilio number itself.", "Give a phone that you have to hand.")
            return number
    raise GoingLiveError("That is not a phone number.", "Write it with its country code, such as +12025550123.")


def try_a_call(account: TwilioAccount, number: str) -> Iterator[Finding]:
    """From the Twilio number, under the permissions that a transfer has. It needs no server."""
    words = VoiceResponse()
    words.pause(length=1)
    words.say(_WORDS.format("call", "hear"))
    with explained():
        call = account.client.calls.create(to=number, from_=account.e164, twiml=str(words), timeout=_RING_SECONDS)
    call = _last_seen(call, account.client.calls(call.sid).fetch, ("completed", "failed", *_UNANSWERED))
    if call.status in ("completed", "in-progress"):
        yield ok(f"The call to {number} was answered, by a person or a voicemail.")
    elif call.status == "failed":
        cause, cure = _logged_for(account, call.sid) or (
            "",
            f"Check the number, and look up {call.sid} in the console.",
        )
        yield failed(f"The call to {number} failed. {cause}".strip(), cure)
    else:
        outcome = _UNANSWERED.get(call.status, f"is still {call.status}")
        yield warning(f"The call to {number} {outcome}.", "If the phone did not ring, its carrier may screen calls.")


def try_a_text(account: TwilioAccount, number: str, business_name: str) -> Iterator[Finding]:
    body = f"{business_name}: {_WORDS.format('text', 'read')} Reply STOP to opt out."
    with explained():
        text = account.client.messages.create(to=number, from_=account.e164, body=body)
    text = _last_seen(text, account.client.messages(text.sid).fetch, ("delivered", "undelivered", "failed"))
    if text.status == "delivered":
        yield ok(f"The text to {number} was delivered. Answer it with a question, to see that replies arrive.")
    elif text.status in ("undelivered", "failed"):
        cause, cure = meaning_of(text.error_code)
        yield failed(f"The text to {number} was not delivered (error {text.error_code}). {cause}".strip(), cure)
    else:
        yield warning(
            f"The text to {number} is still “{text.status}” after {WAIT_SECONDS:g} seconds.",
            "Look at the phone, since some carriers report no delivery.",
        )


def _last_seen(resource: Any, fetch: Callable[[], Any], endings: Collection[str]) -> Any:
    deadline = time.monotonic() + WAIT_SECONDS
    while resource.status not in endings and time.monotonic() < deadline:
        time.sleep(LOOK_EVERY_SECONDS)
        with suppress(GoingLiveError), explained():  # it is under way, whatever one look says
            resource = fetch()
    return resource


def _logged_for(account: TwilioAccount, sid: str) -> tuple[str, str] | None:
    with suppress(GoingLiveError), explained():
        for alert in account.client.monitor.v1.alerts.list(limit=20):
            if alert.resource_sid == sid:
                cause, cure = meaning_of(alert.error_code)
                return f"Twilio logged error {alert.error_code}. {cause}", cure
    return None
