"""The Twilio account and the settings of its number."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import urldefrag, urlsplit

import requests
from twilio.base.exceptions import TwilioException

from receptionist.going_live.findings import Finding, GoingLiveError, failed, ok, skipped, warning
from receptionist.notifications.sms import PATIENT_RETRIES, twilio_client
from receptionist.settings import Settings
from receptionist.telephony.twilio import addresses
from receptionist.tools import account_faults, deliveries

LOW_BALANCE = 10
_MOST_SERVICES = 100

_WEBHOOKS = {
    "voice_url": ("voice_method", addresses.VOICE, addresses.CALL_RETRIES),
    "sms_url": ("sms_method", addresses.SMS, PATIENT_RETRIES),
    "status_callback": ("status_callback_method", addresses.STATUS, PATIENT_RETRIES),
}
_OVERRIDES = ("voice_application_sid", "trunk_sid", "sms_application_sid")  # with one set, Twilio ignores the URLs
LABELS = {
    "voice_url": "Voice URL",
    "voice_method": "Voice method",
    "sms_url": "SMS URL",
    "sms_method": "SMS method",
    "status_callback": "Status callback",
    "status_callback_method": "Status callback method",
    "voice_fallback_url": "Voice fallback URL",
    "voice_fallback_method": "Voice fallback method",
    "voice_application_sid": "TwiML app for calls",
    "trunk_sid": "SIP trunk",
    "sms_application_sid": "TwiML app for texts",
}

NEEDS_A_PROFILE = "Create a primary compliance profile in the console's Trust Hub, and wait for its approval."
_REACH_US = "See that the server and its proxy were running then, and look at their logs."
_GEO = "Allow its country under Voice, Settings, Geo permissions in the Twilio console."
_MEANINGS = {
    10004: ("More calls came at once than the account may have.", NEEDS_A_PROFILE),
    21608: ("The account is a trial or has no approved profile, so it texts only verified numbers.", NEEDS_A_PROFILE),
    21216: ("Twilio blocked a call, as it does for an account with no approved profile.", NEEDS_A_PROFILE),
    **dict.fromkeys((13227, 21215), ("The account may not call that number.", _GEO)),
    13214: ("A transfer had an invalid caller ID.", "Make the fallback's TwiML Bin as infra/fallback.xml now is."),
    **dict.fromkeys((11200, 11205, 15003), ("A webhook got no good answer.", _REACH_US)),
    **dict.fromkeys((31901, 31902, 31920), ("The audio socket did not open.", "Have the proxy pass WebSockets.")),
    21408: ("The account may not text that country.", "Allow it under Messaging, Settings, Geo permissions."),
}


@dataclass(frozen=True)
class Number:
    sid: str
    e164: str
    fields: dict[str, str]  # those of LABELS; empty when unset
    takes_calls: bool
    takes_texts: bool

    def differences(self, wanted: Mapping[str, str]) -> dict[str, str]:
        return {name: value for name, value in wanted.items() if self.fields[name] != value}


@dataclass(frozen=True)
class MessagingService:
    sid: str
    name: str
    defers_to_numbers: bool
    inbound_url: str

    def passes_texts_to(self, public_url: str) -> bool:
        return self.defers_to_numbers or urldefrag(self.inbound_url).url == public_url + addresses.SMS


class NotAllowedError(GoingLiveError):
    """Twilio accepts the account, but keeps this part of its API from it. That is no fault of the phone's."""

    def __init__(self, what: str) -> None:
        super().__init__(f"Twilio does not show this account its {what}.", "Look at them in the Twilio console.")
        self.finding = skipped(str(self))


def require_twilio(settings: Settings) -> None:
    names = ("twilio_account_sid", "twilio_auth_token", "twilio_phone_number")
    if missing := [name.upper() for name in names if not getattr(settings, name)]:
        raise GoingLiveError(f"Not set: {', '.join(missing)}.", "Copy each from the Twilio console into .env.")
    if not re.fullmatch(r"AC[0-9a-fA-F]{32}", settings.twilio_account_sid or ""):
        raise GoingLiveError(
            "TWILIO_ACCOUNT_SID is not AC and 32 more characters.",
            "Copy the Account SID from the Twilio console. An API key (SK...) cannot check Twilio's signatures.",
        )


def wanted_fields(number: Number, public_url: str, fallback_url: str | None = None) -> dict[str, str]:
    wanted = dict.fromkeys(_OVERRIDES, "")
    for name, (method, path, retries) in _WEBHOOKS.items():
        if name != "sms_url" or number.takes_texts:
            wanted |= {name: public_url + path + retries, method: "POST"}
    if fallback_url:
        wanted |= {"voice_fallback_url": fallback_url, "voice_fallback_method": "POST"}
    return wanted


def is_on_same_host(url: str, public_url: str) -> bool:
    return urlsplit(url).hostname == urlsplit(public_url).hostname


class TwilioAccount:
    def __init__(self, settings: Settings) -> None:
        require_twilio(settings)
        self._settings = settings
        self.e164 = settings.twilio_phone_number or ""
        self.is_subaccount = False  # known once its standing has been checked
        self.client = twilio_client(settings)
        if settings.twilio_api_base_url:  # or the credentials for a stand-in would go to Twilio's other hosts
            for product in (self.client.trusthub, self.client.voice, self.client.messaging, self.client.monitor):
                product.base_url = settings.twilio_api_base_url

    def check_standing(self) -> Finding:
        with explained():
            account = self.client.api.v2010.accounts(self._settings.twilio_account_sid).fetch()
        self.is_subaccount = account.owner_account_sid not in (None, account.sid)
        if account.status != "active":
            return failed(f"The account is {account.status}.", "Settle it under Billing in the Twilio console.")
        if account.type == "Trial":
            return failed(
                "This is a trial account, which cannot stream audio, transfer calls or send our texts.",
                "Upgrade it in the Twilio console.",
            )
        return ok("The account is active, and not a trial.")

    def check_balance(self) -> Finding:
        with explained():
            answer = self.client.balance.fetch()
        amount, cure = Decimal(answer.balance), "Add funds in the Twilio console, and turn on automatic recharge."
        text = f"{amount:.2f} {answer.currency} is left."
        if amount <= 0:
            return failed(text, cure)
        return warning(text, cure) if amount < LOW_BALANCE else ok(text)

    def number(self) -> Number:
        ours = self.e164
        with explained():
            candidates = self.client.incoming_phone_numbers.list(phone_number=ours)
        for found in candidates:
            if found.phone_number == ours:  # Twilio's filter also matches parts of numbers
                fields = {name: getattr(found, name) or "" for name in LABELS}
                return Number(
                    found.sid, ours, fields, bool(found.capabilities["voice"]), bool(found.capabilities["sms"])
                )
        raise GoingLiveError(
            f"The Twilio account has no number {ours}.",
            "Set TWILIO_PHONE_NUMBER to one of its active numbers, or use the account that has it.",
        )

    def update(self, number: Number, changes: Mapping[str, str]) -> None:
        with explained():
            self.client.incoming_phone_numbers(number.sid).update(**changes)

    def messaging_service(self, number: Number) -> MessagingService | None:
        """A number is in one at most, and does not say which."""
        with explained("Messaging Services"):
            for service in self.client.messaging.v1.services.list(limit=_MOST_SERVICES):
                if any(member.sid == number.sid for member in service.phone_numbers.list()):
                    defers, url = bool(service.use_inbound_webhook_on_number), service.inbound_request_url or ""
                    return MessagingService(service.sid, service.friendly_name, defers, url)
        return None

    def defer_to_numbers(self, service: MessagingService) -> None:
        with explained():
            changed = self.client.messaging.v1.services(service.sid).update(use_inbound_webhook_on_number=True)
        if not changed.use_inbound_webhook_on_number:
            raise GoingLiveError(
                f"Twilio did not keep the change to the Messaging Service “{service.name}”.",
                "Under its Integration in the Twilio console, choose to defer to the sender's webhook.",
            )


def check_number(number: Number, public_url: str) -> Iterator[Finding]:
    cure = "Run `receptionist connect`."
    if not number.takes_calls:
        yield failed("The number cannot take calls.", "Buy one with voice and SMS.")
    if not number.takes_texts:
        yield warning("The number cannot send texts, so confirmations will fail.", "Buy one with voice and SMS.")
    wrong = {
        name: wanted
        for name, wanted in wanted_fields(number, public_url).items()
        if urldefrag(number.fields[name]).url != urldefrag(wanted).url
    }
    for name, wanted in wrong.items():
        actual = urldefrag(number.fields[name]).url or "not set"
        if name in _OVERRIDES:
            yield failed(f"The {LABELS[name]} {actual} overrides the webhooks.", cure)
        else:
            yield failed(f"{LABELS[name]} is {actual}, and should be {urldefrag(wanted).url}.", cure)
    if not wrong:
        yield ok("Its webhooks point at the public address.")
    fallback = number.fields["voice_fallback_url"]
    if not fallback or is_on_same_host(fallback, public_url):
        yield warning(
            "The number has no fallback on another host, so callers hear Twilio's error while this server is down.",
            "Put infra/fallback.xml in a TwiML Bin, and run `receptionist connect --fallback-url URL`.",
        )


@contextmanager
def explained(optional: str | None = None) -> Iterator[None]:
    """`optional` names something that a sound account may be unable to see."""
    later = "Check the connection and status.twilio.com, and try again."
    try:
        yield
    except TwilioException as error:
        # The error of a list has its response as an argument, and no status of its own.
        status = getattr(error, "status", None) or getattr(error.args[-1] if error.args else None, "status_code", None)
        code = getattr(error, "code", None)
        if optional and status in (401, 403, 404):
            raise NotAllowedError(optional) from None
        if status == 401 or (status == 403 and not code):
            raise GoingLiveError(
                "Twilio refuses TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN.",
                "Copy the live SID and primary Auth Token from the console, and see that the account is active.",
            ) from None
        cause, cure = meaning_of(code) if code and status and status < 500 else ("", later)
        said = f"Twilio answered {status or 'with an error'}" + (f" (error {code})" if code else "")
        raise GoingLiveError(f"{said}. {cause}".strip(), cure) from None
    except (requests.RequestException, ValueError) as error:
        raise GoingLiveError(f"No clear answer from Twilio ({type(error).__name__}).", later) from None


def meaning_of(code: object) -> tuple[str, str]:
    """The cause, if it is known, and the cure."""
    number = int(str(code)) if str(code).isdecimal() else 0
    if number in _MEANINGS:
        return _MEANINGS[number]
    if number in account_faults.ACCOUNT_FAULTS:
        cause, _, cure = account_faults.ACCOUNT_FAULTS[number].partition(". ")
        return f"{cause}.", f"{cure}."
    cause = deliveries.explain(number, "").partition(" (error")[0]
    return cause and f"{cause}.", f"See https://www.twilio.com/docs/errors/{number or ''}."
