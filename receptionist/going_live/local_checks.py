"""Checks of what is on this machine: settings, database, business and models."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sqlalchemy import inspect
from sqlalchemy.exc import DBAPIError

from calendar_core.guard import guard_is_installed
from receptionist.business import Business
from receptionist.business.examples import examples_in
from receptionist.business.parts import LANGUAGE_NAMES
from receptionist.business.translations import gaps
from receptionist.clock import system_clock
from receptionist.extras import MissingExtra
from receptionist.going_live.findings import Finding, GoingLiveError, failed, ok, skipped, warning
from receptionist.going_live.twilio_restrictions import dialled_numbers
from receptionist.language.model.sentences import SentenceModel
from receptionist.settings import Settings, unknown_settings
from receptionist.speech import SpeechError
from receptionist.speech.engines import Hint
from receptionist.speech.local_models import local_models
from receptionist.speech.piper_voice import PiperVoice, voice_files
from receptionist.store import schema_versions
from receptionist.store.accounts import all_accounts
from receptionist.store.database import Database, DatabaseError, sqlite_file_of
from receptionist.tools import account_faults
from receptionist.tools.alerting import why_nobody_is_told

_LOW_DISK_BYTES = 500_000_000
_RESTORE = "Stop the server and run `receptionist restore FILE` with the latest backup."


def check_settings(settings: Settings) -> Iterator[Finding]:
    yield ok(f"They are valid, and the voice mode is {settings.voice_mode}.")
    for mistake in unknown_settings():
        yield warning(mistake, "Correct or remove it, in .env or the environment.")
    if settings.start_time:
        yield failed("The clock is set for a rehearsal, so dates would be wrong.", "Unset RECEPTIONIST_START_TIME.")
    if os.name == "posix" and Path(".env").is_file() and Path(".env").stat().st_mode & stat.S_IROTH:
        yield warning("Every user of this machine may read .env.", "Run `chmod 600 .env`.")


def existing_database(url: str) -> Database | None:
    """None for a SQLite file that is not there yet, which opening would create."""
    try:
        if (file := sqlite_file_of(url)) and not file.exists():
            return None
        database = Database(url, system_clock)
    except DatabaseError as error:
        raise GoingLiveError("DATABASE_URL cannot be read.", f"{error}.") from None
    except MissingExtra as error:
        raise GoingLiveError(error.problem, error.cure) from None
    try:
        with database.engine.connect() as connection:
            inspect(connection).get_table_names()
    except DBAPIError as error:
        database.close()
        cure = "Start PostgreSQL, and check the host, name and password in DATABASE_URL."
        raise GoingLiveError(
            f"The database cannot be opened: {str(error.orig).splitlines()[0]}",
            cure if database.is_postgres else f"Check who owns {file} and its folder. If it is damaged: {_RESTORE}",
        ) from None
    return database


def check_database(database: Database | None) -> Iterator[Finding]:
    not_made = warning("It has not been created yet.", "Start the server, or run this command in the server's folder.")
    if database is None:
        yield not_made
        return
    with database.read() as work:
        connection = work.session.connection()
        current = schema_versions.current(connection)
        if current is None:
            yield not_made
            return
        if current not in schema_versions.known():
            raise GoingLiveError("It was written by a newer release.", "Upgrade, or restore an older backup.")
        is_current = current == schema_versions.head()
        if is_current:
            yield ok(f"{'PostgreSQL' if database.is_postgres else 'SQLite'} has this release's tables.")
        else:
            yield warning("Its tables are from an earlier release.", "Restart the server, which migrates them.")
        if guard_is_installed(connection):
            yield ok("The guard against double booking is in place.")
        else:
            yield failed("The guard against double booking is gone.", _RESTORE)
        if is_current and not all_accounts(work):
            yield warning("Nobody can sign in to the dashboard.", "Run `receptionist users add NAME`.")
        if database.is_postgres and connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "on":
            yield failed("It is read-only.", "Point DATABASE_URL at the primary, and check its disk and quota.")
    if not database.is_postgres:
        yield from _check_file(database, Path(str(database.url.database)))


def _check_file(database: Database, file: Path) -> Iterator[Finding]:
    with database.engine.connect() as connection:
        try:
            is_sound = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok"
        except DBAPIError:
            is_sound = False
    if not is_sound:
        yield failed(f"{file} is damaged.", _RESTORE)
    if not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)):
        yield failed(f"This user cannot write to {file} and its folder.", "Give both to the user who runs the server.")
    if (free := shutil.disk_usage(file.parent).free) < _LOW_DISK_BYTES:
        report = failed if free < _LOW_DISK_BYTES // 10 else warning
        yield report(f"Its disk has {free // 1_000_000} MB free.", "Move old backups away, or enlarge the disk.")


def check_business(business: Business, twilio_number: str | None) -> Iterator[Finding]:
    yield ok(f"{business.name}, in {business.timezone}, is valid.")
    for key, number in dialled_numbers(business):
        if number == twilio_number:
            yield failed(f"{key} is the Twilio number, so it reaches no person.", "Give a phone that staff answer.")
    if not business.transfer_to:
        yield warning("Callers cannot be put through to a person.", "Set transfer_to to a phone that staff answer.")
    if examples := examples_in(business):
        told = " · ".join(examples.values())
        yield warning(f"Callers are told a template's examples: {told}", "Correct any that is not true of you.")
    for name in business.namesakes().values():
        yield warning(f'"{name}" is there twice, and callers cannot tell the two apart.', "Rename one.")
    for language in business.languages:
        for gap in gaps(business, language):
            yield warning(
                f"Not yet in {LANGUAGE_NAMES[language]}: {gap.what}. {gap.instead}", "Translate it in Settings."
            )
    if business.answering.mode == "paused":
        yield warning("Answering is paused.", "Choose another answering mode in the dashboard's settings.")


def check_sending(database: Database | None, business: Business | None, settings: Settings) -> Iterator[Finding]:
    """What the running server has met with, and whether anybody would hear of an urgent call."""
    # Without SIP, a missing Twilio account is a failure that is reported already.
    sends = bool(settings.smtp_host), settings.has_twilio or not settings.has_sip
    pauses, silence = [], why_nobody_is_told(None, business, *sends) if business else None
    if database:
        with suppress(DBAPIError), database.read() as work:  # one that is damaged or not migrated is reported already
            pauses = account_faults.warnings(work)
            silence = why_nobody_is_told(work, business, *sends) if business else None
    for pause in pauses:
        yield warning(pause, "Once that is mended, `receptionist doctor --text NUMBER` shows whether texts arrive.")
    if silence:
        by_mail = "Set SMTP_HOST and [alerts] emails, or add a Twilio account."
        yield warning(silence, "Set on_call, transfer_to or [alerts] phones." if sends[1] else by_mail)


def check_speech_models(settings: Settings) -> Iterator[Finding]:
    if settings.voice_mode == "gather":
        yield skipped("In gather mode Twilio does the speech.")
        return
    models = local_models(settings)
    try:
        models.recogniser_folder(fetch=False)
        voice_files(models.voice, fetch=False)
    except SpeechError as error:
        raise GoingLiveError(str(error), "Run `receptionist models`, as the user who runs the server.") from None
    fetch_again = (
        "Check RECEPTIONIST_WHISPER_MODEL and RECEPTIONIST_VOICE. If they are right, delete the models from "
        f"{models.cache_folder} and from Hugging Face's cache, and run `receptionist models`."
    )
    try:
        sound = PiperVoice(models.voice).speak("Good morning.")
        heard = models.load_recogniser().transcribe(sound, Hint()).text
    except Exception as error:  # the two runtimes share no base
        raise GoingLiveError(f"A speech model does not load ({type(error).__name__}).", fetch_again) from None
    if "morning" in heard.lower():
        yield ok(f"{models.recogniser} understands what {models.voice} says.")
    else:
        yield failed(f'The voice said "Good morning", and the recogniser heard "{heard}".', fetch_again)


def check_faq_model() -> Iterator[Finding]:
    try:
        SentenceModel(fetch=False).embed("Where can I park?")
    except Exception:  # the hub's client and the runtime share no base
        yield warning(
            "The sentence model is missing or damaged, so only words are matched.", "Run `receptionist models`."
        )
    else:
        yield ok("The sentence model loads.")
