"""The business file's tables about texts, the waitlist and staff alerts."""

import re
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field

from receptionist.business.hours import parse_clock, split_range
from receptionist.business.parts import AnySpelling, Phone, optional, translation
from receptionist.business.values import Country, Section, suggestion

NOTICES = ("confirmation", "change", "cancellation", "reminder")  # those that the owner may word
PLACEHOLDERS = ("business", "name", "service", "staff", "when", "reference", "link")
PLACEHOLDER = re.compile(r"\{\s*(\w*)\s*\}")


def _template(text: str) -> str:
    used = [name.lower() for name in PLACEHOLDER.findall(text)]
    for name in used:
        if name not in PLACEHOLDERS:
            raise ValueError(f"{{{name}}} is not a placeholder; {suggestion(name, PLACEHOLDERS)}")
    for needed in ("business", "when"):
        if needed not in used:
            raise ValueError(f"a text must hold {{{needed}}}; add it")
    return text


def _minute_of_day(text: str) -> int:
    minute, is_sure = parse_clock(text)
    if not is_sure and ":" not in text:
        raise ValueError(f'"{text}" could be morning or evening; add am or pm')
    return minute % (24 * 60)


def _clock_time(text: str) -> str:
    _minute_of_day(text)
    return text


def _quiet_hours(text: str) -> str:
    if text.lower() != "none":
        for end in split_range(text):
            _minute_of_day(end)
    return text


def _one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


Template = Annotated[str, Field(max_length=240), AfterValidator(_template)]
OneOrMany = BeforeValidator(_one_or_many)
AlertKind = Annotated[Literal["messages", "requests", "same_day_changes"], AnySpelling]
Address = Annotated[str, Field(max_length=254, pattern=r"^[^@\s<>,;\"]+@[\w-]+(\.[\w-]+)+$")]


class TextsWords(Section):
    confirmation: Template | None = None
    change: Template | None = None
    cancellation: Template | None = None
    reminder: Template | None = None


class Texts(Section):
    confirmation: Template = (
        "{business}: {service} with {staff} is booked for {name} on {when}. Ref {reference}. {link}"
    )
    """Each of these four needs `{business}` and `{when}`, and may use `{name}`, `{service}`, `{staff}`, `{reference}`
    and `{link}`. The link is empty until the server has a public address."""
    change: Template = "{business}: {service} with {staff} for {name} has moved to {when}. Ref {reference}. {link}"
    cancellation: Template = "{business}: {service} for {name} on {when} is cancelled. {link}"
    reminder: Template = "{business} reminder: {service} for {name} on {when}. {link}"
    reminder_hours: Annotated[tuple[Annotated[float, Field(gt=0, le=720)], ...], OneOrMany] = Field(
        (24.0,), max_length=4
    )
    """How many hours ahead reminders go, such as `[48, 3]`. With `[]` there are none."""
    quiet_hours: Annotated[str, AfterValidator(_quiet_hours)] = "9pm-8am"
    """On the business's clock, or `"none"`. Confirmations and replies go at once regardless."""
    countries: Annotated[tuple[Country, ...], OneOrMany] = ()
    """Where texts may go; by default only your own country. Canada and the Caribbean count apart from the US."""
    max_per_number_per_day: int = Field(40, ge=1)
    """The cap on notices to one number, and again on replies to it."""
    max_per_day: int = Field(2000, ge=1)
    """The cap on each of four budgets, so that a flood of one kind cannot stop another: notices; replies to numbers
    that have a booking or an open question; other replies and online booking's codes; and alerts that are not
    urgent."""
    recalls: bool = optional(False)
    """Texts customers who are due again, if they have agreed to it."""
    es: TextsWords | None = translation()

    def own(self, notice: str) -> str:
        """The owner's wording; empty where it is the usual one."""
        wording: str = getattr(self, notice) if notice in NOTICES else ""
        return wording if wording and wording != Texts.model_fields[notice].default else ""

    def outside_quiet_hours(self, instant: datetime, zone: ZoneInfo) -> datetime:
        """The instant itself, or else the end of the quiet hours that it falls in."""
        if self.quiet_hours.lower() == "none":
            return instant
        start, end = map(_minute_of_day, split_range(self.quiet_hours))
        wall = instant.astimezone(zone)
        minute = wall.hour * 60 + wall.minute
        if (minute - start) % (24 * 60) >= (end - start) % (24 * 60):
            return instant
        day = wall.date() + timedelta(days=minute >= end)
        return max(instant, datetime.combine(day, time(*divmod(end, 60)), zone).astimezone(UTC))


class Waitlist(Section):
    enabled: bool = True
    offer_minutes: int = Field(30, ge=5, le=24 * 60)


class Alerts(Section):
    phones: Annotated[tuple[Phone, ...] | None, OneOrMany] = Field(None, max_length=10)
    """Who is texted. Until you list this or `emails`, it is `on_call`, or else `transfer_to`. `[]` is nobody."""
    emails: Annotated[tuple[Address, ...], OneOrMany] = Field((), max_length=10)
    """Who is e-mailed."""
    on: Annotated[tuple[AlertKind, ...], OneOrMany] = ("messages", "requests", "same_day_changes")
    """What they are told of. Urgent calls and faults are always told."""
    summary_at: Annotated[str, AfterValidator(_clock_time)] | None = None
    """When the morning summary goes, such as `"7:30am"`. Without it there is none."""

    @property
    def summary_time(self) -> time | None:
        return time(*divmod(_minute_of_day(self.summary_at), 60)) if self.summary_at else None
