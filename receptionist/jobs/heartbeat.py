"""Pings an outside monitor while all is well. The monitor raises the alarm when the pings stop."""

import asyncio
import logging
from collections.abc import Callable
from datetime import timedelta

import httpx
from sqlalchemy.exc import SQLAlchemyError

from receptionist.settings import Settings
from receptionist.store import vital_signs
from receptionist.store.database import Database
from receptionist.store.outside_calendars import MIRROR
from receptionist.tools import account_faults

log = logging.getLogger(__name__)

STUCK_AFTER = timedelta(minutes=15)
_TIMEOUT_SECONDS = 10
_NOT_VITAL = (MIRROR, "webhook")  # somebody else's server being down keeps nothing from a customer


class Heartbeat:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        loop: asyncio.AbstractEventLoop,
        is_stopping: Callable[[], bool],
        sip_obstacle: Callable[[], str | None] = lambda: None,
    ) -> None:
        self._settings = settings
        self._database = database
        self._loop = loop
        self._is_stopping = is_stopping
        self._sip_obstacle = sip_obstacle
        self._tls = httpx.create_ssl_context()

    def __call__(self) -> None:
        # By way of the event loop and its threads, as a call goes, so that a server that hangs falls silent.
        check = asyncio.run_coroutine_threadsafe(asyncio.to_thread(self._obstacle), self._loop)
        try:
            obstacle = check.result(_TIMEOUT_SECONDS)
        except TimeoutError:
            check.cancel()
            obstacle = "the server does not respond"
        if obstacle:
            log.warning("No heartbeat is sent, since %s.", obstacle)
        else:
            self._ping(str(self._settings.heartbeat_url))

    def _obstacle(self) -> str | None:
        if not (self._settings.has_sip or (self._settings.has_twilio and self._settings.public_url)):
            return "Twilio or RECEPTIONIST_PUBLIC_URL is not set up"
        if self._is_stopping():
            return "the server is stopping"
        if obstacle := self._sip_obstacle():
            return obstacle
        try:
            vital_signs.prove_writable(self._database)
            with self._database.read() as work:
                ages = vital_signs.outbox_ages(work)
                is_paused = account_faults.pause_of(work, "text") is not None
        except SQLAlchemyError:
            return "the database cannot be written"
        if is_paused:
            return "texts are paused by a fault of the Twilio account"
        stuck = [kind for kind, age in ages.items() if age > STUCK_AFTER.total_seconds() and kind not in _NOT_VITAL]
        return f"the outbox is stuck ({', '.join(stuck)})" if stuck else None

    def _ping(self, url: str) -> None:
        try:
            with httpx.stream("GET", url, timeout=_TIMEOUT_SECONDS, verify=self._tls) as answer:
                if not answer.is_success:
                    log.warning("The heartbeat's address answered %s.", answer.status_code)
        except httpx.HTTPError as error:  # its message may hold the address, which is a secret
            log.warning("The heartbeat's address could not be reached (%s).", type(error).__name__)
