"""The words of a waitlist offer."""

from collections.abc import Sequence
from datetime import datetime

from receptionist.business import Business
from receptionist.language.en.spoken import written_day, written_time
from receptionist.notifications.gsm import plain_punctuation, segments
from receptionist.notifications.texts import MAX_SEGMENTS


def when_words(business: Business, instant: datetime) -> str:
    wall = instant.astimezone(business.zone)
    return f"{written_day(wall.date(), business.country)} at {written_time(wall.time())}"


def offer_text(
    business: Business, name: str, services: Sequence[str], staff: Sequence[str], start: datetime, until: datetime
) -> str:
    what = "an appointment" if business.privacy.discreet else " and ".join(map(business.service_name, services))
    who = " and ".join(map(business.staff_name, dict.fromkeys(staff)))
    when, deadline = when_words(business, start), written_time(until.astimezone(business.zone).time())
    choices = (
        f"{business.name}: {what} with {who} has come free for {name} on {when}. We are holding it until {deadline}. "
        "Reply 1 to book it, 2 to pass. Reply STOP to opt out.",
        f"{business.name}: {when} is free. Reply 1 by {deadline} to book, 2 to pass.",
    )
    texts = [plain_punctuation(text) for text in choices]
    return next((text for text in texts if segments(text) <= MAX_SEGMENTS), texts[-1])
