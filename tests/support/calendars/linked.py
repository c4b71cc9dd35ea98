"""A desk whose staff have outside calendars."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from receptionist.outside_calendars.interface import mirror_id_in
from receptionist.store.outside_calendars import states
from tests.support.calendars.google import Google
from tests.support.calendars.radicale import Radicale
from tests.support.calendars.webcalendar import WebCalendar
from tests.support.desk import Desk, salon

SERVERS = {"caldav": Radicale, "google": Google, "webcalendar": WebCalendar}


def salon_with(**calendars):
    """salon_with(maria=[config])"""
    document = salon().as_document()
    return salon(staff=[member | {"calendars": calendars.get(member["id"], [])} for member in document["staff"]])


def mirrors_in(server):
    """(start, end, title, mirror id), by start."""
    found = [(start, end, title, mirror_id_in(text)) for title, start, end, text in server.events()]
    return sorted(event for event in found if event[3])


class LinkedDesk(Desk):
    def sync(self):
        """Writes what is due."""
        self.core.calendars.drain()

    def refresh(self):
        self.clock.advance(seconds=self.settings.calendar_refresh_seconds)
        self.sync()

    def open_items(self):
        return [item for item in self.inbox() if item.done_at is None]

    def states(self):
        with self.database.read() as work:
            return states(work, self.core.business())


@contextmanager
def linked_desk(database_url, business, environment, **settings):
    with patch.dict(os.environ, environment):
        desk = LinkedDesk(database_url, business, **settings)
        try:
            yield desk
        finally:
            desk.database.close()
