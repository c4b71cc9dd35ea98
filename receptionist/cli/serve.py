"""`receptionist serve`."""

import gc
import logging
import sys
from contextlib import suppress

import uvicorn

from receptionist.app import create_app
from receptionist.cli.stopping import DrainingServer
from receptionist.monitoring.logs import configure_logging, keep_one_handler
from receptionist.monitoring.start_up import what_is_on
from receptionist.settings import load_settings, unknown_settings
from receptionist.telephony import MAX_MESSAGE_BYTES

log = logging.getLogger(__name__)


def serve(host: str = "127.0.0.1", port: int = 8000) -> None:
    """Run the server: migrate the database, load and warm the models, then answer."""
    settings = load_settings()
    configure_logging(settings.log_format, settings.log_level)
    for mistake in unknown_settings():
        log.warning("%s", mistake)
    app = create_app(settings)
    keep_one_handler()
    _keep_pauses_short()
    if not settings.has_twilio:
        log.warning("Twilio is not set up: its routes refuse everything, and no text is sent.")
    backend = app.state.backend
    summary = what_is_on(settings, backend.business(), backend.llm and backend.llm.name)
    log.info("Listening on http://%s:%s. %s", host, port, summary)
    # Access logs would hold the phone numbers in query strings.
    config = uvicorn.Config(app, host, port, ws_max_size=MAX_MESSAGE_BYTES, access_log=False, log_config=None)
    with suppress(KeyboardInterrupt):  # uvicorn raises the signal again once it has stopped
        DrainingServer(config, app.state.calls, settings.drain_seconds).run()


def _keep_pauses_short() -> None:
    """A thread that is paused while it holds the calendar's lock holds up every process."""
    gc.collect()
    gc.freeze()  # or each full collection would walk all the libraries again
    sys.setswitchinterval(0.0005)  # or each query could wait 5 ms for a busy thread to let go of the interpreter
