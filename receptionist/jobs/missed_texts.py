"""Texts that reached the carrier while we could not be reached. It does not send them again, so its log is read."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from receptionist.business import Business
from receptionist.conversations import inbound_texts
from receptionist.notifications.sms import Received, SmsError
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.limits import Tally

log = logging.getLogger(__name__)

_READ_UNTIL = "texts-read-until"  # a tally of minutes since 1970
_STILL_ON_ITS_WAY = timedelta(minutes=2)


@dataclass(frozen=True)
class MissedTexts:
    database: Database
    business: Callable[[], Business]
    received: Callable[[datetime], list[Received]]

    def catch_up(self) -> None:
        """The first run only notes the time, since nothing says which earlier texts were answered."""
        with self.database.read() as work:
            mark, now = work.session.get(Tally, _READ_UNTIL), work.now
        until = now - _STILL_ON_ITS_WAY if mark else now + timedelta(minutes=1)
        since = max(datetime.fromtimestamp(60 * mark.count, UTC), now - inbound_texts.REMEMBERED_FOR) if mark else until
        try:
            received = self.received(since) if since < until else []
        except SmsError as error:
            log.warning("Could not look for missed texts: %s", error)
            return
        for text in sorted((each for each in received if since <= each.at < until), key=lambda each: each.at):
            with self.database.read() as work:
                if inbound_texts.has_arrived(work, text.id):
                    continue
            business = self.business()
            heard = inbound_texts.hear(self.database, business, text.sender, text.body, is_late=True)
            with self.database.write() as work:
                work.lock(f"texting:{text.sender}")
                if text.sender not in business.blocked_numbers and not inbound_texts.has_arrived(work, text.id):
                    inbound_texts.take_missed(work, text, heard)
                work.commit()
        with self.database.write() as work:
            _mark(work, max(since, until))
            work.commit()


def _mark(work: UnitOfWork, until: datetime) -> None:
    work.lock(f"tally:{_READ_UNTIL}")
    work.session.merge(
        Tally(key=_READ_UNTIL, count=int(until.timestamp()) // 60, expires_at=until + timedelta(days=3650))
    )
