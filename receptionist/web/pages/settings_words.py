"""What the settings forms call each key of the business. One that is not here still gets a field."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from receptionist.business.parts import LANGUAGE_NAMES


@dataclass(frozen=True)
class Words:
    label: str
    hint: str = ""
    group: str = ""  # a part of the form that stays folded while all in it is as usual
    kind: str = ""  # where the key's type would suggest another control
    choices: Mapping[str, str] = field(default_factory=dict)
    ids_of: str = ""  # the list of the business whose ids are the choices
    item: str = ""  # for a list of tables, what one of them is called


_ALIASES = Words("Also called", "Other names that callers use, with commas between them.")
_HOURS = "Write 9am-5:30pm, or 9am-12pm, 1pm-4pm."
_TIMING, _RULES, _CAPS, _RARE = "Clean-up time and free gap", "Who can book it, and when", "Caps", "More"
_KINDS, _AWAY, _RECALL = "Sizes, kinds and add-ons", "At the customer's address", "When it is due again"

# By model, in the order of the form.
WORDS: dict[str, dict[str, Words]] = {
    "Business": {
        "name": Words("Business name"),
        "greeting": Words("Greeting", "Empty for the usual one. “I'm the automated assistant” follows it."),
        "languages": Words("Languages", "The greeting is in the first, and offers the other.", choices=LANGUAGE_NAMES),
        "address": Words("Address", "Told to callers who ask.", kind="text"),
        "phone": Words("Phone number", "The one that customers know.", kind="tel"),
        "transfer_to": Words("Number for a person", "Rung in open hours. It must not forward back here.", kind="tel"),
        "on_call": Words(
            "Number for urgent calls", "Rung at any hour. Put commas between several, to try each in turn."
        ),
        "timezone": Words("Time zone", "Such as America/New_York.", kind="zone"),
        "country": Words("Country", "Two letters, such as US or GB."),
        "service_area": Words(
            "Service area", "Postcodes that you go out to, such as 20001, 2001*. Empty for anywhere.", _RARE, "list"
        ),
        "blocked_numbers": Words("Blocked numbers", "One on each line.", _RARE, "lines"),
        "emergency_number": Words("Emergency number", "Such as 911. Empty for your country's.", _RARE, "tel"),
        "hours": Words("Opening hours", f"{_HOURS} Leave a closed day empty."),
        "closures": Words("Closures", "Holidays and other days on which nobody can book.", item="closure"),
        "services": Words("Services", "What callers can book, how long it takes and what it costs.", item="service"),
        "staff": Words("Staff", "Who takes bookings, for what, and when.", item="staff member"),
        "resources": Words("Rooms and equipment", "What a service needs besides a person.", item="room or device"),
        "faq": Words(
            "Questions and answers", "What is said about parking, payment and anything else.", item="question"
        ),
        "urgent": Words("Urgent calls", "Words that make a call urgent, and your advice.", item="kind of urgent call"),
        "answering": Words("Answering", "When the receptionist picks up, and when your own phone rings."),
        "voice": Words("Voice", "Who callers hear, and how names are pronounced."),
        "texts": Words("Texts, reminders and alerts", "What customers are texted, and how you hear of what needs you."),
        "alerts": Words("Alerts"),
        "booking": Words("Booking rules", "How soon, how far ahead and how much customers can book."),
        "online_booking": Words("Online booking", "The page on which customers book by themselves."),
        "waitlist": Words("Waitlist", "Whether freed times are offered to those who wait."),
        "privacy": Words("Privacy", "What a caller must prove, and what texts give away."),
    },
    "Service": {
        "name": Words("Name"),
        "minutes": Words("Length in minutes", "Existing bookings keep their length."),
        "price": Words("Price", "Read out as written, such as “from $40”."),
        "color": Words("Color on the calendar", kind="swatches", choices={"": "Automatic"}),
        "aliases": _ALIASES,
        "description": Words("Description", "What it is for. It helps to match a caller who describes a need."),
        "needs": Words("It needs", "One of each is reserved for every new booking.", ids_of="resources"),
        "variants": Words("Sizes or kinds", "Each has its own length and price.", _KINDS, item="size or kind"),
        "ask_variant": Words("How to ask which", "Such as “Is your dog small or large?”", _KINDS, "text"),
        "add_ons": Words(
            "Add-ons", "Done in the same appointment. Their minutes and prices are added.", _KINDS, ids_of="services"
        ),
        "at_customer": Words("It is done at the customer's address", group=_AWAY),
        "travel_minutes": Words("Minutes kept free beforehand, for travel", group=_AWAY),
        "arrival_window_minutes": Words("Arrival window, in minutes", "0 to promise an exact time.", _AWAY),
        "recall_weeks": Words("Due again after, in weeks", group=_RECALL),
        "recall_months": Words("Due again after, in months", "Give weeks or months, not both.", group=_RECALL),
        "buffer_minutes": Words("Minutes kept free afterwards", group=_TIMING),
        "gap_after_minutes": Words("Free gap starts after, in minutes", "As when a color is left to develop.", _TIMING),
        "gap_minutes": Words(
            "Free gap lasts, in minutes", "The staff member can take someone else meanwhile.", _TIMING
        ),
        "customers": Words(
            "Who can book it",
            group=_RULES,
            choices={"anyone": "Anyone", "new": "New customers only", "returning": "Returning customers only"},
        ),
        "request_only": Words("We approve each booking first", group=_RULES),
        "lead_only": Words("Book nothing: take their details, so that we can quote", group=_RULES),
        "staff_only": Words("Only staff can book it", group=_RULES),
        "fallback": Words("Offer it when a caller's need fits no other service", group=_RULES),
        "min_notice_minutes": Words("Least notice, in minutes", "Empty for that of your booking rules.", _RULES),
        "horizon_days": Words("Furthest ahead, in days", "Empty for that of your booking rules.", _RULES),
        "questions": Words("Questions to ask when booking", "The answers are kept with the booking.", item="question"),
        "seats": Words("Seats", "For a class, which people book in its sessions. Empty for one to one.", "Class"),
        "sessions": Words(
            "Sessions", "Each takes its teacher and room, even while it is empty.", "Class", item="session"
        ),
    },
    "Session": {
        "days": Words("Days"),
        "at": Words("Starts at", "Such as 6pm."),
        "staff": Words("Teacher", ids_of="staff"),
    },
    "Variant": {
        "name": Words("Name", "Such as Large."),
        "minutes": Words("Length in minutes", "Empty for that of the service."),
        "price": Words("Price", "Empty for that of the service."),
        "aliases": Words("Also called", "Such as big, labrador. A caller who says one is not asked."),
    },
    "Question": {
        "ask": Words("What is asked", "Such as “What's the make and model?”", kind="text"),
        "label": Words("Heading for the answer", "Such as Vehicle."),
        "yes_no": Words("The answer is yes or no"),
        "remember": Words("Keep a returning customer's last answer", "A pet or a vehicle is kept anyway."),
    },
    "StaffMember": {
        "name": Words("Name"),
        "aliases": _ALIASES,
        "phone": Words("Phone number", "Rung for a caller who asks for them by name.", kind="tel"),
        "hours": Words("Working hours", "Leave all empty for whenever you are open. Otherwise leave days off empty."),
        "special_hours": Words("Special hours", "They replace the usual hours on one date.", item="date"),
        "time_off": Words("Time off", item="absence"),
    },
    "BusinessWords": {
        "greeting": Words("Greeting in Spanish", "Empty for the usual one."),
        "address": Words("Address in Spanish", "Empty if it is the same.", kind="text"),
    },
    "ServiceWords": {
        "name": Words("Name in Spanish", "With no article, such as “corte de pelo”."),
        "aliases": Words("Also called, in Spanish", _ALIASES.hint),
        "price": Words("Price in Spanish", "Needed if the price has words, such as “desde $40”."),
        "description": Words("Description in Spanish"),
        "ask_variant": Words("How to ask which size or kind, in Spanish", kind="text"),
    },
    "VariantWords": {
        "name": Words("Name in Spanish"),
        "aliases": Words("Also called, in Spanish", _ALIASES.hint),
        "price": Words("Price in Spanish", "Needed if the price has words."),
    },
    "StaffWords": {
        "name": Words("Name in Spanish", "Empty if it is the same."),
        "aliases": Words("Also called, in Spanish", _ALIASES.hint),
    },
    "QuestionWords": {"ask": Words("What is asked, in Spanish", kind="text"), "label": Words("Heading in Spanish")},
    "DatesWords": {"reason": Words("Reason in Spanish", "It follows “por”, as in “las fiestas”.")},
    "FaqWords": {
        "question": Words("Question in Spanish", kind="text"),
        "answer": Words("Answer in Spanish", "Without one, the question goes to your inbox."),
        "also_asked_as": Words("Other ways to ask it in Spanish", "One on each line."),
    },
    "UrgentWords": {
        "phrases": Words("What callers say in Spanish", "One on each line.", kind="lines"),
        "advice": Words("Advice in Spanish", "Without it, a Spanish caller gets no advice."),
    },
    "TextsWords": {
        "confirmation": Words("Confirmation in Spanish", "Empty for the usual words. Write “el {when}”."),
        "change": Words("After a move, in Spanish"),
        "cancellation": Words("After a cancellation, in Spanish"),
        "reminder": Words("Reminder in Spanish"),
    },
    "SpecialHours": {"date": Words("Date"), "hours": Words("Hours", _HOURS)},
    "Dates": {
        "from": Words("First day"),
        "to": Words("Last day", "Leave it empty for a single day."),
        "reason": Words("Reason", "For a closure, callers are told it, as in “the holidays”."),
    },
    "Resource": {
        "name": Words("Name", "Such as Treatment room. Tick it on each service that needs one."),
        "count": Words("How many you have", "Existing bookings keep the one that they have."),
    },
    "Faq": {
        "question": Words("Question", kind="text"),
        "answer": Words("Answer", "Read out as written."),
        "also_asked_as": Words("Other ways to ask it", "One on each line."),
    },
    "Urgent": {
        "phrases": Words("What callers say", "One on each line, such as “burst pipe”.", kind="lines"),
        "advice": Words("Advice", "Read out as written."),
        "transfer_to": Words("Number to ring", "Empty for your number for urgent calls.", kind="tel"),
    },
    "Answering": {
        "mode": Words(
            "The receptionist answers",
            choices={
                "always": "Every call",
                "after_hours": "Only while we are closed",
                "ring_first": "Only if we don't pick up",
                "paused": "Never: it is paused",
            },
        ),
        "ring": Words("Number to ring", "Leave it empty to use your number for a person.", kind="tel"),
        "ring_seconds": Words("Seconds to ring for"),
    },
    "VoiceChoice": {
        "name": Words(
            "Voice",
            "A new voice is downloaded when you save, and takes over within a minute or so.",
            choices={"": "The usual one"},
        ),
        "pronunciations": Words("Pronunciations", "Save, then play a sample to hear them.", item="pronunciation"),
    },
    "Pronunciation": {
        "word": Words("Word or name", "Such as Siobhan."),
        "say": Words("Say it as", "Spelled as it sounds, such as Shivawn."),
    },
    "Texts": {
        "confirmation": Words(
            "Confirmation",
            "Each text needs {business} and {when}, and may use {name}, {service}, {staff}, {reference} and {link}. "
            "Empty for the usual words.",
        ),
        "change": Words("After a move"),
        "cancellation": Words("After a cancellation"),
        "reminder": Words("Reminder", "“Reply 1 to confirm, 2 to cancel or move” follows it."),
        "reminder_hours": Words("Hours ahead to remind", "Such as 24, or 48, 2. Empty for never."),
        "recalls": Words("Text customers who are due again", "Only those who have agreed to it."),
        "quiet_hours": Words("Quiet hours", "Such as 9pm-8am, or none."),
        "countries": Words("Countries to text", "Such as US, CA. Empty for just your own."),
        "max_per_number_per_day": Words("Most texts to one number in a day"),
        "max_per_day": Words("Most texts in a day", "Notices, replies and alerts are counted apart."),
    },
    "Alerts": {
        "phones": Words(
            "Text alerts to",
            "Phone numbers, with commas between them. With this and the next empty, "
            "alerts go to your numbers for urgent calls and for a person.",
        ),
        "emails": Words("Email alerts to", "Addresses, with commas between them.", kind="list"),
        "on": Words(
            "Alert us about",
            choices={"messages": "Messages", "requests": "Requests to approve", "same_day_changes": "Same-day changes"},
        ),
        "summary_at": Words("Time of the morning summary", "Such as 8am. Empty for none."),
    },
    "BookingPolicy": {
        "slot_minutes": Words("Minutes between start times"),
        "min_notice_minutes": Words("Least notice, in minutes"),
        "horizon_days": Words("Furthest ahead, in days"),
        "cancel_cutoff_hours": Words("Hours of notice to move or cancel"),
        "max_bookings_per_number": Words("Most coming bookings for one phone number", group=_CAPS),
        "max_appointments_per_number": Words(
            "Most coming appointments for one number",
            "Each date of a series counts. Past it, a series becomes a request.",
            _CAPS,
        ),
        "max_withheld_bookings": Words("Most coming bookings by all callers with no caller ID", group=_CAPS),
        "max_holds": Words("Most times held at once while callers decide", group=_CAPS),
    },
    "OnlineBooking": {
        "enabled": Words("Customers can book online", "The page is at /book."),
        "max_codes_per_day": Words("Most codes texted in a day", "Each proves a customer's number.", _CAPS),
        "max_unproven_requests": Words("Most requests waiting while no code can be texted", group=_CAPS),
    },
    "Waitlist": {
        "enabled": Words("Offer freed times to those who wait"),
        "offer_minutes": Words("Minutes that each person has to answer"),
    },
    "Privacy": {
        "discreet": Words(
            "Be discreet", "Texts name no service, and a booking is told or changed only with its reference and name."
        ),
        "webhook_names_service": Words("Even when discreet, tell the webhook which service is booked"),
        "reference_unless_vouched": Words(
            "Ask for the reference unless the carrier vouches for the caller's number",
            "Outside the US and Canada, that is on every call.",
        ),
    },
}
