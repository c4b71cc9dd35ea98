"""One small real request to each provider that is set up. Nothing reaches a customer."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from receptionist.business import Business
from receptionist.clock import system_clock
from receptionist.going_live.findings import Finding, failed, ok, warning
from receptionist.notifications.mail import MailError, check_mail_server
from receptionist.outside_calendars.connecting import check_calendars
from receptionist.settings import Settings
from receptionist.speech.codec import SAMPLE_RATE
from receptionist.speech.engines import Hint
from receptionist.speech.hosted import hosted_recogniser, hosted_voice
from receptionist.store.database import Database
from receptionist.store.outside_calendars import stored_grants


def check_hosted_speech(settings: Settings) -> Iterator[Finding]:
    if settings.voice_mode == "gather":
        return
    if recogniser := hosted_recogniser(settings):
        tone = (0.1 * np.sin(np.arange(SAMPLE_RATE) / 3)).astype(np.float32)  # silence would not be sent
        yield _try_speech("The recogniser", "TRANSCRIPTION", partial(recogniser.transcribe, tone, Hint()))
    if voice := hosted_voice(settings):
        yield _try_speech("The voice", "TTS", partial(voice.speak, "Good morning."))


def _try_speech(name: str, prefix: str, request: Callable[[], object]) -> Finding:
    started = time.monotonic()
    try:
        request()
    except TimeoutError:
        return failed(
            f"{name} missed its deadline.", f"Raise RECEPTIONIST_{prefix}_DEADLINE_SECONDS, or change vendor."
        )
    except Exception as error:  # not its message, which may quote the key
        cause = f"{type(error).__name__} {getattr(error, 'status_code', '')}".strip()
        return failed(f"{name} failed with {cause}.", f"Check the RECEPTIONIST_{prefix}_ settings, and your credit.")
    return ok(f"{name} answered in {time.monotonic() - started:.1f} s.")


def check_mail(settings: Settings) -> Iterator[Finding]:
    if not settings.smtp_host:
        return
    try:
        check_mail_server(settings)
    except MailError as error:
        yield failed(f"{error}.", "Compare the SMTP_ settings with your mail provider's instructions.")
    else:
        yield ok(f"{settings.smtp_host} accepts the sender {settings.smtp_from}.")


def check_outside_calendars(settings: Settings, business: Business, database: Database | None) -> Iterator[Finding]:
    for check in check_calendars(business, settings, system_clock(), stored_grants(database) if database else {}):
        if check.fault:
            cure = "Correct its address in the business file, or its CALENDAR_ secret: docs/operator/calendars.md."
            yield failed(f"{check.name}: {check.fault}", cure)
        else:
            yield ok(f"{check.name} can be read. Busy times ahead: {check.busy_count}.")
        for doubt in check.doubts:
            yield warning(f"{check.name}: {doubt}", "The dashboard's page of outside calendars has the details.")
