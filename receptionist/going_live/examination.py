"""Every check in order. A failure skips only the checks that depend on it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from pydantic import Field
from pydantic_settings import BaseSettings

from receptionist.business import Business, BusinessError, load_business
from receptionist.extras import MissingExtra, require_extra
from receptionist.going_live import local_checks, model_checks, provider_checks, trials, twilio_restrictions
from receptionist.going_live.findings import Finding, GoingLiveError, failed, skipped, warning
from receptionist.going_live.public_address import check_public_address
from receptionist.going_live.twilio_account import Number, TwilioAccount, check_number
from receptionist.settings import Settings, SettingsError, load_settings
from receptionist.store.database import Database
from receptionist.tools.business_file import business_at_next_start

Check = Callable[[], Iterable[Finding]]


class _Places(BaseSettings):
    """The two settings that any text satisfies, so they can be read while others are wrong."""

    model_config = Settings.model_config

    business: Path = Settings.model_fields["business"].default
    database_url: str = Field(Settings.model_fields["database_url"].default, validation_alias="DATABASE_URL")


def examine(call: str | None = None, text: str | None = None) -> Iterator[tuple[str, Finding]]:
    """Findings with their topics, as they come. `call` and `text` are phones that get a real one, as typed."""
    examination = _Examination(call, text)
    try:
        for topic, check in examination.checks():
            for finding in _findings_of(check):
                yield topic, finding
    finally:
        if examination.database:
            examination.database.close()


def _findings_of(check: Check) -> Iterator[Finding]:
    try:
        yield from check()
    except GoingLiveError as error:
        yield error.finding
    except Exception as error:  # not its message, which may quote a secret
        yield failed(f"The check broke off with {type(error).__name__}.", "Cure the other failures, and try again.")


def _check_sip(settings: Settings) -> Iterator[Finding]:
    try:
        require_extra("sip", "SIP")
    except MissingExtra as error:
        raise GoingLiveError(error.problem, error.cure) from None
    from receptionist.going_live.sip_checks import check_sip  # noqa: PLC0415 - it needs the extra

    return check_sip(settings)


class _Examination:
    def __init__(self, call: str | None, text: str | None) -> None:
        self._call, self._text = call, text
        self._number: Number | None = None
        self.database: Database | None = None
        self._settings: Settings | None = None
        self._business: Business | None = None
        self._account: TwilioAccount | None = None

    def checks(self) -> Iterator[tuple[str, Check]]:
        """Lazy: which check comes next depends on what the earlier ones found."""
        yield "Settings", self._check_settings
        yield "Database", self._check_database
        yield "Business", self._check_business
        if (settings := self._settings) is None:
            yield "The rest", lambda: [skipped("It needs valid settings.")]
            return
        yield "Models", partial(local_checks.check_speech_models, settings)
        yield "Models", local_checks.check_faq_model
        if settings.has_sip:
            yield "SIP", partial(_check_sip, settings)
        if settings.has_sip and not (settings.twilio_account_sid or settings.twilio_auth_token):
            cure = "For confirmations, reminders and alerts by text, add a Twilio account."
            yield "Twilio", lambda: [warning("It is not set up, so no text is sent, and none is promised.", cure)]
        else:
            yield from self._twilio_checks(settings)
        yield "Sending", partial(local_checks.check_sending, self.database, self._business, settings)
        yield "Language model", partial(model_checks.check_language_models, settings, self._business)
        yield "Hosted speech", partial(provider_checks.check_hosted_speech, settings)
        yield "E-mail", partial(provider_checks.check_mail, settings)
        if self._business:
            yield "Calendar", partial(provider_checks.check_outside_calendars, settings, self._business, self.database)
        if self._call is not None:
            yield "Trial call", partial(self._try, self._call, trials.try_a_call)
        if self._text is not None:
            name = self._business.name if self._business else "Receptionist"
            yield "Trial text", partial(self._try, self._text, partial(trials.try_a_text, business_name=name))

    def _twilio_checks(self, settings: Settings) -> Iterator[tuple[str, Check]]:
        if settings.twilio_auth_token or not settings.public_url:
            yield "Public address", partial(check_public_address, settings, self.database)
        else:
            yield "Public address", lambda: [skipped("It needs TWILIO_AUTH_TOKEN.")]
        yield "Twilio", partial(self._check_account, settings)
        account = self._account
        yield "Number", partial(self._check_number, settings.public_url)
        if account:
            yield from self._restrictions(account, settings.public_url or "")
        yield "Balance", lambda: [account.check_balance() if account else skipped("It needs the Twilio account.")]

    def _restrictions(self, account: TwilioAccount, public_url: str) -> Iterator[tuple[str, Check]]:
        """Each is a check of its own, so that one which the account may not make costs no other."""
        business, number = self._business, self._number
        yield "Profile", partial(twilio_restrictions.check_profile, account)
        if business:
            yield "Transfers", partial(twilio_restrictions.check_dialling, account, business)
        if number:
            yield "Registration", partial(twilio_restrictions.check_registration, account, number, business)
            yield "Replies", partial(twilio_restrictions.check_replies, account, number, public_url)
            yield "Recent errors", partial(twilio_restrictions.check_alerts, account, number, public_url, business)

    def _check_number(self, public_url: str | None) -> Iterable[Finding]:
        self._number = self._account.number() if self._account else None
        if self._number and public_url:
            return check_number(self._number, public_url)
        return [skipped("It needs the Twilio account and the public address.")]

    def _try(self, typed: str, trial: Callable[[TwilioAccount, str], Iterable[Finding]]) -> Iterable[Finding]:
        if self._account is None:
            return [skipped("It needs the Twilio account.")]
        country = self._business.country if self._business else "US"
        return trial(self._account, trials.trial_number(typed, country, self._account.e164))

    def _check_settings(self) -> Iterator[Finding]:
        try:
            self._settings = load_settings()
        except SettingsError as error:
            for fault in str(error).splitlines():
                yield failed(fault, "Correct it in .env or the environment; docs/operator/settings.md lists them all.")
        except OSError as error:
            yield failed(f".env cannot be read: {error.strerror}.", "Run this as the user who runs the server.")
        else:
            yield from local_checks.check_settings(self._settings)

    def _check_database(self) -> Iterator[Finding]:
        self.database = local_checks.existing_database(_Places().database_url)
        return local_checks.check_database(self.database)

    def _check_business(self) -> Iterator[Finding]:
        path = _Places().business
        try:
            self._business = business_at_next_start(self.database, path) if self.database else load_business(path)
        except BusinessError as error:
            raise GoingLiveError(str(error), f"Correct {path}; docs/operator/business-file.md describes it.") from None
        twilio_number = self._settings.twilio_phone_number if self._settings else None
        return local_checks.check_business(self._business, twilio_number)

    def _check_account(self, settings: Settings) -> Iterator[Finding]:
        account = TwilioAccount(settings)
        standing = account.check_standing()
        self._account = account
        yield standing
