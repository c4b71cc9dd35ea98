"""Notices a time that is given in some other zone than the business's, so that it is asked for again."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

_ZONES = {
    "pacific|pst|pdt|pt|california time|west coast time": "America/Los_Angeles",
    "mountain(?= time| standard| $| [.,])|mst|mdt": "America/Denver",
    "central(?= time| standard| $| [.,])|cst|cdt|ct|chicago time": "America/Chicago",
    "eastern|est|edt|et|new york time|east coast time": "America/New_York",
    "gmt|utc": "UTC",
    "bst|uk time|london time": "Europe/London",
    "cet|cest": "Europe/Paris",
    "ist|india time": "Asia/Kolkata",
    "aest|aedt|sydney time": "Australia/Sydney",
    "my time": None,
}
_AFTER_A_TIME = {re.compile(rf"(?:\d|[ap]m|oclock|noon) (?:, )?(?:{names}) "): zone for names, zone in _ZONES.items()}


def names_another_zone(line: str, now: datetime) -> bool:
    """A clock with no zone of its own differs from every zone that is named."""
    return any(
        zone is None or now.tzinfo is None or now.astimezone(ZoneInfo(zone)).utcoffset() != now.utcoffset()
        for pattern, zone in _AFTER_A_TIME.items()
        if pattern.search(line)
    )
