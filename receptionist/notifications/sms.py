"""Sending texts through Twilio's REST API."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

import requests
from twilio.base import values
from twilio.base.exceptions import TwilioException
from twilio.http.http_client import TwilioHttpClient
from twilio.rest import Client

from receptionist.settings import Settings

TEXT_STATUS_PATH = "/twilio/text-status"
# By default Twilio retries only a failed connection. Our webhooks are safe to repeat, so a proxy's 502 is retried too.
PATIENT_RETRIES = "#rc=3&rp=ct,rt,5xx"
_FAILED = ("undelivered", "failed")
_RECENT_MESSAGES = 50
_CREDENTIALS_REFUSED = 20003


class SmsError(Exception):
    """`permanent` is false when a later try may work. The text may have gone out all the same."""

    def __init__(self, message: str, permanent: bool = False, code: int | None = None) -> None:
        super().__init__(message)
        self.permanent = permanent
        self.code = code


@dataclass(frozen=True)
class Received:
    id: str
    sender: str
    body: str
    at: datetime


class SmsSender(Protocol):
    def send(self, to: str, body: str, callback: str | None = None) -> str:
        """The carrier's id for the message."""

    def find(self, to: str, body: str) -> list[str]:
        """The ids of recent messages with these very words, unless they are known to have failed."""


def status_callback_url(public_url: str, callback_key: str) -> str:
    return f"{public_url}{TEXT_STATUS_PATH}?text={callback_key}{PATIENT_RETRIES}"


def twilio_client(settings: Settings) -> Client:
    # The SDK's own retries would send a text twice, and by default it has no time-out.
    http = TwilioHttpClient(timeout=settings.twilio_timeout_seconds, max_retries=None)
    logging.getLogger("twilio.http_client").setLevel(logging.WARNING)  # at INFO it logs phone numbers
    client = Client(settings.twilio_account_sid, settings.twilio_auth_token, http_client=http)
    if settings.twilio_api_base_url:
        client.region = client.edge = None  # either would rewrite the host
        client.api.base_url = settings.twilio_api_base_url
    return client


class TwilioSms:
    def __init__(self, settings: Settings) -> None:
        self._client = twilio_client(settings)
        self._number = settings.twilio_phone_number

    def send(self, to: str, body: str, callback: str | None = None) -> str:
        with _as_sms_error():
            return str(
                self._client.messages.create(
                    to=to, from_=self._number, body=body, status_callback=callback or values.unset
                ).sid
            )

    def find(self, to: str, body: str) -> list[str]:
        with _as_sms_error():
            recent = self._client.messages.list(to=to, from_=self._number, limit=_RECENT_MESSAGES)
            return [message.sid for message in recent if message.body == body and message.status not in _FAILED]

    def received(self, since: datetime) -> list[Received]:
        """The texts to our number, from whole numbers only: a short code or a brand cannot be answered."""
        with _as_sms_error():
            found = self._client.messages.list(to=self._number, date_sent_after=since)
            theirs = (each for each in found if each.direction == "inbound" and each.from_.startswith("+"))
            return [Received(each.sid, each.from_, each.body or "", each.date_created) for each in theirs]


@contextmanager
def _as_sms_error() -> Iterator[None]:
    """Twilio's own messages quote phone numbers, so only its codes are kept."""
    try:
        yield
    except TwilioException as error:
        # For a list that fails, the SDK raises a bare error, with the response as an argument.
        response = next((each for each in error.args if hasattr(each, "status_code")), None)
        status = getattr(error, "status", None) or getattr(response, "status_code", 500)
        code = getattr(error, "code", None)
        code = code or (_CREDENTIALS_REFUSED if status == 401 else None)
        permanent = 400 <= status < 500 and status not in (408, 429)
        raise SmsError(f"Twilio answered {status}" + (f", error {code}" if code else ""), permanent, code) from None
    except (requests.RequestException, ValueError) as error:
        raise SmsError(f"No clear answer from Twilio ({type(error).__name__})") from None
