"""A calendar that is published at an address, as Google, Outlook and Apple can. It is only read."""

from zoneinfo import ZoneInfo

from calendar_core.rules import Period
from receptionist.outside_calendars.http import GuardedHttp, unexpected
from receptionist.outside_calendars.ics import events_in
from receptionist.outside_calendars.interface import OutsideEvent

# Microsoft 365 refuses its published calendars to any client that does not look like a browser.
_HEADERS = {
    "Accept": "text/calendar, */*;q=0.5",
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/139.0.0.0 "
    "Safari/537.36 receptionist",
}


class IcsFeed:
    def __init__(self, http: GuardedHttp, url: str, zone: ZoneInfo, owners: tuple[str, ...] = ()) -> None:
        self._http = http
        self._url = url
        self._zone = zone
        self._owners = owners

    def events(self, period: Period) -> list[OutsideEvent]:
        reply = self._http.request("GET", self._url, headers=_HEADERS)
        if reply.status != 200:
            raise unexpected(reply)
        return events_in(reply.body, period, self._zone, self._owners)

    def close(self) -> None:
        self._http.close()
