"""Wiring. Nothing is built at import."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from receptionist.agent.wording import fixed_spoken_phrases
from receptionist.business import Business
from receptionist.business.parts import ENGLISH
from receptionist.call.capacity import StreamPlaces
from receptionist.call.patience import THREADS
from receptionist.clock import Clock, clock_starting_at, system_clock
from receptionist.conversations import Conversations
from receptionist.extras import require_extra
from receptionist.first_run import LARGER_SETUP_BODIES, add_first_run
from receptionist.going_live.identity import identity_routes
from receptionist.jobs import wiring
from receptionist.jobs.calendars.sync_worker import CalendarSyncWorker
from receptionist.jobs.heartbeat import Heartbeat
from receptionist.jobs.periodic import Periodic
from receptionist.jobs.worker import OutboxWorker
from receptionist.llm.chain import Chain
from receptionist.llm.interface import Client
from receptionist.llm.providers import chain_from
from receptionist.monitoring import tracing
from receptionist.notifications.sms import SmsSender, TwilioSms
from receptionist.outside_calendars.connecting import require_calendar_extras
from receptionist.settings import Settings
from receptionist.speech import Speech, load_speech
from receptionist.store.business_versions import CurrentBusiness
from receptionist.store.database import Database
from receptionist.store.dialling import Dialling
from receptionist.store.schema import migrate
from receptionist.telephony.draining import LiveCalls
from receptionist.telephony.twilio import text_status_routes, twilio_routes
from receptionist.tools.business_file import settle_business
from receptionist.web import api, health, metrics, pages
from receptionist.web.api import description
from receptionist.web.api.errors import answer_errors_as_json
from receptionist.web.backend import Backend
from receptionist.web.body_limit import BodyLimit
from receptionist.web.browser_line import Voice
from receptionist.web.pages.error_pages import show_errors_as_pages
from receptionist.web.pages.import_export import LARGER_BODIES

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 64 * 1024


@dataclass(frozen=True)
class Core:
    """All but the protocols and the speech models."""

    settings: Settings
    database: Database
    business: CurrentBusiness
    conversations: Conversations
    worker: OutboxWorker
    llm: Client | None = None
    calendars: CalendarSyncWorker | None = None
    background: list[Periodic] = field(default_factory=list)  # started and stopped with the app
    texts_are_sent: bool = False


def build_core(
    settings: Settings,
    clock: Clock | None = None,
    business: Business | None = None,
    sms: SmsSender | None = None,
    llm: Client | None = None,
) -> Core:
    llm = Chain([llm]) if llm else chain_from(settings)
    database = Database(settings.database_url, clock or _clock_for(settings))
    migrate(database, settings.backup_folder)
    sms = sms or (TwilioSms(settings) if settings.has_twilio else None)
    current = CurrentBusiness(database, settle_business(database, settings.business, business))
    database.subscribers += wiring.subscribers(settings, database, current)
    worker = wiring.outbox_worker(settings, database, current, sms)
    calendars = CalendarSyncWorker(database, current, settings)
    database.commit_listeners += [worker.wake, calendars.wake]
    wiring.catch_up_at_start(settings, database, current)
    conversations = Conversations(database, current, texts_are_sent=sms is not None, llm=llm)
    periodic = wiring.periodic_jobs(settings, database, current, sms)
    return Core(settings, database, current, conversations, worker, llm, calendars, periodic, sms is not None)


def create_app(
    settings: Settings, clock: Clock | None = None, core: Core | None = None, open_access: bool = False
) -> FastAPI:
    tracer = _load_tracer(settings)
    if settings.has_sip:
        require_extra("sip", "RECEPTIONIST_SIP_REGISTRAR" if settings.sip_registrar else "RECEPTIONIST_SIP_LISTEN")
    wired = core or build_core(settings, clock)
    require_calendar_extras(wired.business(), settings)
    speech = (
        load_speech(settings, chosen_voice=wired.business().voice.piper_voice)
        if settings.voice_mode == "stream"
        else None
    )

    def warm_again(business: Business) -> None:
        threading.Thread(target=wired.conversations.warm, name="reader-warming", daemon=True).start()
        if speech:
            _prepare_speech(speech, settings, business)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS, "asyncio"))
        if tracer:
            tracing.start(tracer)
        wired.worker.start()
        if wired.calendars:
            await asyncio.to_thread(wired.calendars.start)
        await asyncio.to_thread(wired.conversations.warm)
        wired.business.listeners.append(warm_again)
        if speech:
            _prepare_speech(speech, settings, wired.business())
        jobs = list(wired.background)
        if settings.heartbeat_url:  # it waits first, so that a server that keeps failing to start stays silent
            loop = asyncio.get_running_loop()
            beat = Heartbeat(
                settings, wired.database, loop, lambda: calls.draining, lambda: sip.obstacle if sip else None
            )
            jobs.append(Periodic("heartbeat", settings.heartbeat_seconds, beat, waits_first=True))
        for job in jobs:
            job.start()
        if sip:
            await sip.start()
        yield
        if sip:
            await sip.stop()
        for job in jobs:
            await asyncio.to_thread(job.stop)
        wired.business.listeners.clear()
        if wired.calendars:
            await asyncio.to_thread(wired.calendars.stop)
        await asyncio.to_thread(wired.worker.stop)
        if speech:
            await asyncio.to_thread(speech.close)
        if tracer:
            await asyncio.to_thread(tracing.stop, tracer)
        wired.database.close()

    # A redirect would change the address that Twilio signed, and FastAPI's own docs page loads from a CDN.
    app = FastAPI(title="Receptionist", lifespan=lifespan, redirect_slashes=False, openapi_url=None)
    app.state.backend = Backend(
        settings, wired.database, wired.business, wired.conversations, open_access, wired.llm, wired.texts_are_sent
    )
    places = StreamPlaces(settings.most_stream_calls)
    app.state.calls = calls = LiveCalls(places, wired.conversations.calls.ended_among)
    sip = None
    if settings.has_sip and speech:
        from receptionist.telephony.sip.line import SipLine  # noqa: PLC0415 - it needs the extra

        sip = SipLine(settings, wired.conversations, speech, places, wired.database, calls)
    app.state.sip = sip
    app.state.voice = Voice(speech, places) if speech else None
    app.add_middleware(BodyLimit, most_bytes=MAX_BODY_BYTES, larger=LARGER_BODIES | LARGER_SETUP_BODIES)
    answer_errors_as_json(app)
    show_errors_as_pages(app)
    app.include_router(health.router)
    app.include_router(metrics.router)
    app.include_router(api.router)
    app.include_router(description.router)
    app.include_router(text_status_routes(settings, wired.database))
    app.include_router(identity_routes(settings, wired.database))
    app.include_router(pages.router)
    add_first_run(app)
    app.mount("/static", StaticFiles(packages=[("receptionist.web", "static")]))
    dialling = Dialling(wired.database)
    app.include_router(twilio_routes(settings, wired.conversations, dialling, speech, places, wired.database, calls))
    return app


def _clock_for(settings: Settings) -> Clock:
    if settings.start_time is None:
        return system_clock
    log.warning("REHEARSAL: the clock starts at %s. Unset RECEPTIONIST_START_TIME for real use.", settings.start_time)
    return clock_starting_at(settings.start_time)


def _load_tracer(settings: Settings) -> tracing.Tracer | None:
    if not settings.has_traces:
        return None
    require_extra("tracing", "An OTEL_EXPORTER_OTLP endpoint")
    from receptionist.monitoring.otlp import OtlpTracer  # noqa: PLC0415 - it needs the extra

    return OtlpTracer(settings)


def _prepare_speech(speech: Speech, settings: Settings, business: Business) -> None:
    phrases = {str(each): fixed_spoken_phrases(business.speaking(each)) for each in business.languages}
    english = phrases.pop(ENGLISH, [])
    speech.choose_voice(business.voice.piper_voice)
    if phrases or speech.others:
        from receptionist.speech.other_languages import learn  # noqa: PLC0415 - Whisper's runtime alone takes memory

        speech.in_background(lambda: learn(speech, settings, phrases))
    speech.warm(english)
