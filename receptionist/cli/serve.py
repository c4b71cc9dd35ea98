"""`receptionist serve`, which lets its calls finish before it stops."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import threading
from contextlib import closing, suppress
from types import FrameType

import uvicorn

from receptionist.app import build_core, create_app
from receptionist.business import Business
from receptionist.business.document import NOT_SET_UP
from receptionist.clock import system_clock
from receptionist.first_run.claiming import first_link
from receptionist.first_run.env_file import write_new_env
from receptionist.monitoring.logs import configure_logging, keep_one_handler
from receptionist.settings import Settings, load_settings, unknown_settings
from receptionist.store.database import Database
from receptionist.telephony.draining import LiveCalls
from receptionist.telephony.twilio import MAX_MESSAGE_BYTES
from receptionist.tools.business_file import stored_before_start

log = logging.getLogger(__name__)

# For requests and sends that are under way. Past it something hangs, and all that was committed is safe anyway.
CLOSING_SECONDS = 30


class DrainingServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, calls: LiveCalls, drain_seconds: float) -> None:
        super().__init__(config)
        self._calls = calls
        self._drain_seconds = drain_seconds

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self.should_exit:
            signal.signal(sig, signal.SIG_DFL)
            signal.raise_signal(sig)
            os._exit(128 + sig)  # a container's first process is deaf to that
        super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("Stopping. Live calls have %g seconds to finish; a second signal stops at once.", self._drain_seconds)
        try:
            async with asyncio.timeout(self._drain_seconds):
                await self._calls.finish()
        except TimeoutError:
            log.warning("Stopping without waiting longer for calls, since RECEPTIONIST_DRAIN_SECONDS is reached.")
        last_resort = threading.Timer(CLOSING_SECONDS, os._exit, [1])
        last_resort.daemon = True
        last_resort.start()
        await super().shutdown(sockets)


def serve(host: str = "127.0.0.1", port: int = 8000) -> None:
    """Run the server: migrate the database, load and warm the models, then answer.

    With no business yet, it prints a link at which to set one up.
    """
    settings = load_settings()
    configure_logging(settings.log_format, settings.log_level)
    for mistake in unknown_settings():
        log.warning("%s", mistake)
    if is_new := _has_no_business(settings):
        settings = _with_new_env(settings)
    core = build_core(settings, business=NOT_SET_UP if is_new else None)
    app = create_app(settings, core=core)
    keep_one_handler()
    _keep_pauses_short()
    if settings.has_sip and not settings.has_twilio:
        log.warning("Twilio is not set up, so no text is sent.")
    elif not settings.has_twilio:
        log.warning("Twilio is not set up: its routes refuse everything, and no text is sent.")
    backend = app.state.backend
    summary = what_is_on(settings, backend.business(), backend.llm and backend.llm.name)
    log.info("Listening on http://%s:%s. %s", host, port, summary)
    # Access logs would hold the phone numbers in query strings.
    config = uvicorn.Config(app, host, port, ws_max_size=MAX_MESSAGE_BYTES, access_log=False, log_config=None)
    server = DrainingServer(config, app.state.calls, settings.drain_seconds)
    # The pause lets the browser load the page that waits for us.
    app.state.restart = lambda: threading.Timer(1.5, setattr, (server, "should_exit", True)).start()
    if is_new:
        local = f"http://{'localhost' if host in ('0.0.0.0', '::') or ':' in host else host}:{port}"  # noqa: S104
        link = (settings.public_url or local) + first_link(core.database)
        print(f"\nThere is no business here yet. To set one up, open this link:\n\n    {link}\n", flush=True)
    with suppress(KeyboardInterrupt):  # uvicorn raises the signal again once it has stopped
        server.run()
        if app.state.is_restarting:
            log.info("Starting again, with the new settings.")
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])  # noqa: S606 - this very command


def what_is_on(settings: Settings, business: Business, models: str | None) -> str:
    """For the log. It names no address, since an address can hold a secret."""
    hosted = [name for name in ("transcription", "tts") if getattr(settings, f"{name}_base_url")]
    speech = f"hosted {' and '.join(hosted)}" if hosted else "local speech"
    traces = "on, WITH what people say" if settings.trace_content else "on"
    parts = {
        "mode": f"stream ({speech})" if settings.voice_mode == "stream" else "gather",
        "database": "SQLite" if settings.database_url.startswith("sqlite") else "PostgreSQL",
        "Twilio": settings.has_twilio and ("on" if settings.public_url else "on, but no public address"),
        "SIP": settings.has_sip and f"{'extension' if settings.sip_registrar else 'trunk'} ({settings.sip_transport})",
        "models": models,
        "calendars": len(business.outside_calendars),
        "e-mail": settings.smtp_host and "on",
        "webhook": settings.webhook_url and "on",
        "backups": settings.backup_hours and f"every {settings.backup_hours:g} h",
        "retention": f"{settings.transcript_days} days" if settings.transcript_days else "for ever",
        "metrics": settings.api_token and "on",
        "heartbeat": settings.heartbeat_url and f"every {settings.heartbeat_seconds:g} s",
        "traces": settings.has_traces and traces,
    }
    return "; ".join(f"{name}: {state or 'off'}" for name, state in parts.items())


def _has_no_business(settings: Settings) -> bool:
    """A file that was asked for by name and is missing is a mistake, and no reason to start afresh."""
    if settings.business.exists() or settings.business != Settings.model_fields["business"].default:
        return False
    with closing(Database(settings.database_url, system_clock)) as database:
        return stored_before_start(database) is None


def _with_new_env(settings: Settings) -> Settings:
    try:
        return load_settings() if write_new_env() else settings
    except OSError as error:
        log.warning(".env cannot be written (%s), so settings must come from the environment.", error.strerror)
        return settings


def _keep_pauses_short() -> None:
    """A thread that is paused while it holds the calendar's lock holds up every process."""
    gc.collect()
    gc.freeze()  # or each full collection would walk all the libraries again
    sys.setswitchinterval(0.0005)  # or each query could wait 5 ms for a busy thread to let go of the interpreter
