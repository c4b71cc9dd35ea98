"""What the owner is asked for each kind of outside calendar."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    key: str
    label: str
    kind: str = "text"
    hint: str = ""
    required: bool = False


@dataclass(frozen=True)
class Form:
    title: str
    about: str
    entries: tuple[Entry, ...]


def _secret(what: str) -> Entry:
    hint = f"Put the {what} in the server's .env file under a name such as CALENDAR_MARIA, and give that name here."
    return Entry("secret", "Name of the secret", hint=hint, required=True)


_MIRRORING = (
    Entry("mirror", "Copy their bookings into this calendar", "tick"),
    Entry("show_names", "Show customers' names in the copies", "tick"),
)

FORMS = {
    "ics": Form(
        "A calendar link",
        "For Google, Outlook, Apple and most others. Busy times are read, and nothing is written.",
        (
            Entry(
                "url",
                "Link",
                hint="In Google Calendar's settings it is the “Secret address in iCal format”. In Outlook, publish the "
                "calendar and copy the ICS link. In Apple's Calendar, share it as a public calendar.",
                required=True,
            ),
        ),
    ),
    "google": Form(
        "Google Calendar",
        "Busy times are read, and bookings are copied in. Share the calendar with a service account first.",
        (
            Entry("calendar_id", "Calendar ID", hint="Often the account's e-mail address.", required=True),
            _secret("path of the service account's key file"),
            *_MIRRORING,
        ),
    ),
    "caldav": Form(
        "CalDAV",
        "For a server such as Nextcloud or Radicale. Busy times are read, and bookings are copied in.",
        (
            Entry("url", "Address of the calendar", required=True),
            Entry("username", "User name", required=True),
            _secret("password"),
            *_MIRRORING,
        ),
    ),
    "webcalendar": Form(
        "WebCalendar",
        "Busy times are read, and bookings are copied in. By default anybody can read its feed, so leave names out.",
        (
            Entry("url", "Address of mcp.php", required=True),
            _secret("token"),
            Entry("feed_url", "Link to its ICS feed", hint="Without it, repeating events are missed."),
            *_MIRRORING,
        ),
    ),
}
