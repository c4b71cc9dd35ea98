"""A staff member's outside calendars, as the business file names them. Secrets stay in the environment."""

import hashlib
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from receptionist.business.values import Mistake, Section, ZoneName

KIND_NAMES = {"ics": "ICS feed", "caldav": "CalDAV", "google": "Google Calendar", "webcalendar": "WebCalendar"}
_NEEDED = {
    "ics": (),
    "caldav": ("url", "username", "secret"),
    "google": ("calendar_id",),
    "webcalendar": ("url", "secret"),
}
_OPTIONAL = {
    "ics": ("url", "secret", "email"),
    "caldav": ("email",),
    "google": ("secret",),
    "webcalendar": ("feed_url", "timezone"),
}


def calendar_address(text: str) -> str:
    """A pasted link as HTTP or HTTPS. No message repeats it, since a feed's address is its password."""
    url = re.sub(r"^webcals?://", "https://", text.strip(), flags=re.IGNORECASE)
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        is_whole = False
    if not is_whole:
        raise ValueError("must be a whole address that begins with https:// or webcal://")
    if parts.username is not None:
        raise ValueError("must not hold a user name or password; take out the part before the @")
    return url


def _secret_name(name: str) -> str:
    # The prefix keeps whoever edits the business from having the server's other secrets sent to an address of theirs.
    if not re.fullmatch(r"CALENDAR_[A-Z0-9_]{1,60}", name):
        raise ValueError(
            "must be the name of a variable in .env, in capitals and beginning with CALENDAR_, "
            "such as CALENDAR_MARIA; the password or token itself goes in .env"
        )
    return name


def _email(address: str) -> str:
    if not re.fullmatch(r"[^\s@]+@[^\s@]+", address) or not address.isprintable():
        raise ValueError("must be an e-mail address, such as maria@example.com")
    return address


def _kind(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Address = Annotated[str, Field(max_length=2000), AfterValidator(calendar_address)]
Line = Annotated[str, Field(min_length=1, max_length=300)]


class OutsideCalendar(Section):
    kind: Annotated[Literal["ics", "caldav", "google", "webcalendar"], BeforeValidator(_kind)]
    """`ics` needs `url`, or a `secret` that holds it. `caldav` needs `url`, `username` and `secret`. `google` needs
    `calendar_id`, and a sign-in or a `secret`. `webcalendar` needs `url` and `secret`."""
    url: Address | None = Field(None, repr=False)
    """The address of the feed, of the CalDAV calendar, or of WebCalendar's `mcp.php`."""
    calendar_id: Line | None = None
    """For Google. A person's main calendar has their e-mail address as its id."""
    username: Line | None = None
    """For CalDAV."""
    secret: Annotated[str, AfterValidator(_secret_name)] | None = None
    """The name of a variable in `.env` that holds the password, token, key or address. It must begin with `CALENDAR_`,
    so that no other secret can be sent to a calendar's address."""
    feed_url: Address | None = Field(None, repr=False)
    """WebCalendar's `publish.php`, if it is not beside `mcp.php`. With this set, a closed feed is a failed read."""
    mirror: bool = True
    """Whether bookings are copied in. An ICS feed is only ever read."""
    show_names: bool = False
    """Puts the customer's name, and the address of a house call, in each copy."""
    # Left out of a dump when unset, so that they do not change the version of a stored business.
    email: Annotated[Line, AfterValidator(_email)] | None = Field(None, exclude_if=lambda email: email is None)
    """For ICS and CalDAV: the address under which the person is invited, so that what they decline counts as free."""
    timezone: ZoneName | None = Field(None, exclude_if=lambda zone: zone is None)
    """The WebCalendar user's time zone, if it is not the business's."""
    assume_repeats: bool = Field(True, exclude_if=bool)
    """A WebCalendar event whose repeats are hidden blocks its time every week, in case it repeats."""

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        keys = ("url", "calendar_id", "username", "secret", "feed_url", "email", "timezone")
        given = [key for key in keys if getattr(self, key)]
        needed = _NEEDED[self.kind]
        if missing := [key for key in needed if key not in given]:
            needs = f'a calendar of kind "{self.kind}" needs {" and ".join(missing)}'
            raise Mistake(needs, (missing[0],), "fill this in")
        if unused := [key for key in given if key not in needed + _OPTIONAL.get(self.kind, ())]:
            raise ValueError(f'a calendar of kind "{self.kind}" has no use for {" or ".join(unused)}; remove it')
        if self.kind == "ics" and bool(self.url) == bool(self.secret):
            needs = 'a calendar of kind "ics" needs either url, or a secret that holds the address'
            raise Mistake(needs, ("url",), "fill this in")
        return self

    @property
    def is_mirrored(self) -> bool:
        return self.mirror and self.kind != "ics"

    @property
    def needs_sign_in(self) -> bool:
        """With Google, on the dashboard."""
        return self.kind == "google" and not self.secret

    @property
    def label(self) -> str:
        """Safe to show and to log: the path of a feed is its password."""
        host = urlsplit(self.url).hostname if self.url else None
        return f"{KIND_NAMES[self.kind]} at {host}" if host else KIND_NAMES[self.kind]

    def id_for(self, staff_id: str) -> str:
        """Stays the same while it is the same calendar of the same person."""
        address = self.url or self.calendar_id or self.secret
        return hashlib.sha256(f"{staff_id}\n{self.kind}\n{address}".encode()).hexdigest()[:16]
