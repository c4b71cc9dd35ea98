"""Which keys of the business each settings form shows, in the owner's words."""

from dataclasses import dataclass
from typing import Literal

from receptionist.business.hours import WEEKDAYS

Kind = Literal["text", "tel", "number", "date", "long", "commas", "lines", "list", "tick", "ticks", "choice"]


@dataclass(frozen=True)
class Entry:
    key: str  # dotted, from the table that the form edits
    label: str
    kind: Kind = "text"
    hint: str = ""
    required: bool = False
    choices: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Form:
    title: str
    about: str
    entries: tuple[Entry, ...]
    item: str = ""  # for a list, what one of its items is called


_DAYS = tuple(Entry(f"hours.{day}", day.capitalize(), "commas") for day in WEEKDAYS)
_ALIASES = Entry("aliases", "Also called", "commas", "Other names that callers use, with commas between them.")
_MODES = (
    ("always", "Every call"),
    ("after_hours", "Only while we are closed"),
    ("ring_first", "Only if we don't pick up"),
    ("paused", "Never: it is paused"),
)
_CUSTOMERS = (("anyone", "Anyone"), ("new", "New customers only"), ("returning", "Returning customers only"))
_ALERTS = (("messages", "Messages"), ("requests", "Requests to approve"), ("same_day_changes", "Same-day changes"))
_PLACEHOLDERS = "Each text needs {business} and {when}, and may use {name}, {service}, {staff}, {reference} and {link}."

FORMS = {
    "details": Form(
        "Details and greeting",
        "Your name, address and phone numbers, and what callers hear first.",
        (
            Entry("name", "Business name", required=True),
            Entry("greeting", "Greeting", "long", "Empty for the usual one. “I'm the automated assistant” follows it."),
            Entry("address", "Address"),
            Entry("phone", "Phone number", "tel", "The one that customers know."),
            Entry("transfer_to", "Number for a person", "tel", "Rung in open hours. It must not forward back here."),
            Entry("on_call", "Number for urgent calls", "tel", "Rung at any hour."),
            Entry("blocked_numbers", "Blocked numbers", "lines", "One on each line."),
            Entry("timezone", "Time zone", hint="Such as America/New_York.", required=True),
            Entry("country", "Country", hint="Two letters, such as US or GB.", required=True),
        ),
    ),
    "hours": Form("Opening hours", "Write 9am-5:30pm, or 9am-12pm, 1pm-4pm. Leave a closed day empty.", _DAYS),
    "closures": Form(
        "Closures",
        "Holidays and other days on which nobody can book.",
        (
            Entry("from", "First closed day", "date", required=True),
            Entry("to", "Last closed day", "date", "Leave it empty for a single day."),
            Entry("reason", "Reason", hint="Callers are told it, as in “the holidays”."),
        ),
        item="closure",
    ),
    "services": Form(
        "Services",
        "What callers can book, how long it takes and what it costs.",
        (
            Entry("name", "Name", required=True),
            _ALIASES,
            Entry("minutes", "Length in minutes", "number", "Existing bookings keep their length.", required=True),
            Entry("buffer_minutes", "Minutes kept free afterwards", "number"),
            Entry("price", "Price", hint="Read out as written, such as “from $40”."),
            Entry("customers", "Who can book it", "choice", choices=_CUSTOMERS),
            Entry("request_only", "We approve each booking first", "tick"),
            Entry("staff_only", "Only staff can book it", "tick"),
        ),
        item="service",
    ),
    "staff": Form(
        "Staff",
        "Who takes bookings, for what, and when.",
        (
            Entry("name", "Name", required=True),
            _ALIASES,
            Entry("phone", "Phone number", "tel", "Rung for a caller who asks for them by name."),
            *_DAYS,
        ),
        item="staff member",
    ),
    "faq": Form(
        "Questions and answers",
        "What the receptionist says about parking, payment and anything else.",
        (
            Entry("question", "Question", required=True),
            Entry("answer", "Answer", "long", "Read out as written.", required=True),
            Entry("also_asked_as", "Other ways to ask it", "lines", "One on each line."),
        ),
        item="question",
    ),
    "answering": Form(
        "Answering",
        "When the receptionist picks up, and when your own phone rings.",
        (
            Entry("answering.mode", "The receptionist answers", "choice", choices=_MODES),
            Entry("answering.ring", "Number to ring", "tel", "Leave it empty to use your number for a person."),
            Entry("answering.ring_seconds", "Seconds to ring for", "number"),
        ),
    ),
    "texts": Form(
        "Texts, reminders and alerts",
        "What customers are texted and when, and how you hear of what needs you.",
        (
            Entry("texts.confirmation", "Confirmation", "long", f"{_PLACEHOLDERS} Empty for the usual words."),
            Entry("texts.change", "After a move", "long"),
            Entry("texts.cancellation", "After a cancellation", "long"),
            Entry("texts.reminder", "Reminder", "long", "“Reply 1 to confirm, 2 to cancel or move” follows it."),
            Entry("texts.reminder_hours", "Hours ahead to remind", "list", "Such as 24, or 48, 2. Empty for never."),
            Entry("texts.quiet_hours", "Quiet hours", hint="Such as 9pm-8am, or none."),
            Entry("texts.countries", "Countries to text", "list", "Such as US, CA. Empty for just your own."),
            Entry("texts.max_per_number_per_day", "Most texts to one number in a day", "number"),
            Entry("texts.max_per_day", "Most texts in a day", "number"),
            Entry("alerts.phones", "Text alerts to", "list", "Phone numbers, with commas between them."),
            Entry("alerts.emails", "Email alerts to", "list", "Addresses, with commas between them."),
            Entry("alerts.on", "Alert us about", "ticks", choices=_ALERTS),
            Entry("alerts.summary_at", "Time of the morning summary", hint="Such as 8am. Empty for none."),
        ),
    ),
    "booking": Form(
        "Booking rules",
        "How soon and how far ahead customers can book and cancel.",
        (
            Entry("booking.slot_minutes", "Minutes between start times", "number"),
            Entry("booking.min_notice_minutes", "Least notice, in minutes", "number"),
            Entry("booking.horizon_days", "Furthest ahead, in days", "number"),
            Entry("booking.cancel_cutoff_hours", "Hours of notice to move or cancel", "number"),
        ),
    ),
}
