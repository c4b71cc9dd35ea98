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


_EMAIL = Entry("email", "Their e-mail address", hint="Invitations that this address has declined leave the time free.")
_MIRRORING = (
    Entry("mirror", "Copy their bookings into this calendar", "tick"),
    Entry("show_names", "Show customers' names and addresses in the copies", "tick"),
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
            _EMAIL,
        ),
    ),
    "google": Form(
        "Google Calendar, with a service account",
        "In place of signing in, if you manage Google Cloud. Share the calendar with the service account first.",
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
            _EMAIL,
            *_MIRRORING,
        ),
    ),
    "webcalendar": Form(
        "WebCalendar",
        "Busy times are read, and bookings are copied in. By default anybody can read its feed, so leave names out.",
        (
            Entry("url", "Address of mcp.php", required=True),
            _secret("token"),
            Entry("timezone", "Their time zone in WebCalendar", hint="Only if it is not the business's own."),
            Entry("feed_url", "Link to its ICS feed", hint="Only if publish.php is not beside mcp.php."),
            Entry("assume_repeats", "Block a private event's time every week, in case it repeats", "tick"),
            *_MIRRORING,
        ),
    ),
}
