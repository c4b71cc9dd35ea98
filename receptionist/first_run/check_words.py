"""What `doctor` finds, in an owner's words. What only the operator can mend is kept apart, as the terminal has it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from receptionist.going_live.findings import Finding
from receptionist.web.pages.settings_words import WORDS

SETTING_LABELS = {
    "TWILIO_ACCOUNT_SID": "the Account SID",
    "TWILIO_AUTH_TOKEN": "the Auth Token",
    "TWILIO_PHONE_NUMBER": "the Twilio number",
    "RECEPTIONIST_PUBLIC_URL": "the public address",
    "RECEPTIONIST_SIP_REGISTRAR": "the SIP server",
    "RECEPTIONIST_SIP_USER": "the user",
    "RECEPTIONIST_SIP_PASSWORD": "the password",
    "RECEPTIONIST_SIP_LISTEN": "the address to listen on",
    "RECEPTIONIST_SIP_ALLOW": "the provider's addresses",
    "RECEPTIONIST_SIP_PUBLIC_ADDRESS": "the router's public address",
}
_KEY_LABELS = {
    "transfer_to": WORDS["Business"]["transfer_to"].label,
    "on_call": WORDS["Business"]["on_call"].label,
    "[alerts] phones": WORDS["Alerts"]["phones"].label,
}
# The operator's topics, each with its title and what a fault there means.
_OPERATORS = {
    "Settings": ("The server's settings", "One of them needs correcting."),
    "The rest": ("The other checks", "They could not be made."),
    "Database": ("Where your bookings are kept", "Something there needs attention."),
    "Models": ("Hearing, speaking and understanding", "A part of this is missing or damaged."),
    "SIP": ("Your phone line", "Calls on it may not get through."),
    "Public address": ("Reaching the receptionist", "Twilio may not be able to pass your calls and texts here."),
    "Language model": ("The extra language model", "It does not work as it should. Calls are answered without it."),
    "Hosted speech": ("The outside speech service", "It does not work, so the built-in one stands in."),
    "E-mail": ("E-mail", "It cannot be sent."),
}
_TITLES = {
    "Business": "Your business",
    "Twilio": "Your Twilio account",
    "Number": "Your Twilio number",
    "Profile": "Twilio's approval of your business",
    "Transfers": "Putting callers through",
    "Registration": "Permission to send texts",
    "Replies": "Texts from customers",
    "Recent errors": "Twilio's reports of the past week",
    "Balance": "Your Twilio credit",
    "Sending": "Texts and alerts",
    "Calendar": "Outside calendars",
} | {topic: title for topic, (title, _) in _OPERATORS.items()}
_FILL_IN = "Fill it in on the step before this."
_CONNECT = "Press “Connect the number” on the step before this."
# By a pattern in the finding: what to say instead, where None keeps its text.
_REWORDED: dict[str, tuple[str | None, str]] = {
    "^Not set: TWILIO": ("Twilio's details have not all been given.", _FILL_IN),
    "^RECEPTIONIST_PUBLIC_URL is not set": ("This server's public address has not been given.", _FILL_IN),
    "^Twilio refuses|^TWILIO_ACCOUNT_SID is not": (None, "Copy the Account SID and the Auth Token from Twilio again."),
    "^The Twilio account has no number": (None, "Give one of its numbers on the step before this."),
    "use_inbound_webhook": ("Twilio does not pass them here.", _CONNECT),
    "Run `receptionist connect`": ("Twilio does not yet pass all its calls and texts here.", _CONNECT),
    "^Its webhooks point": ("Twilio passes its calls and texts here.", ""),
    "^Trust Hub has an approved": ("It has been given.", ""),
    "^It needs ": ("It cannot be checked until what failed is put right.", ""),
    "^Callers cannot be put through": (None, f"Under Settings, fill in “{_KEY_LABELS['transfer_to']}”."),
    "CALENDAR_ secret": ("One of them cannot be read.", "See why, and change it, under More → Outside calendars."),
    "doctor --text": (None, "Texts leave by themselves once that is mended."),
}
_NO_FALLBACK = "If this server is ever down, callers will hear an error instead of ringing your own phone."
_FOR_THE_OPERATOR = re.compile(r"`|\w_\w|docs/|infra/|\.env|\[\w+\]|\(\w+Error\)|(?i:webhook|socket|proxy|TwiML)")
_ERROR_CODES = re.compile(r" \(\d{5}(?:, \d{5})*\)")


@dataclass(frozen=True)
class Told:
    verdict: str
    title: str
    text: str
    cure: str = ""
    for_the_operator: str = ""


def for_the_owner(findings: Iterable[tuple[str, Finding]]) -> list[Told]:
    told = dict.fromkeys(_told(topic, finding) for topic, finding in findings)
    return [each for each in told if each.text or each.verdict != "skipped"]


def with_labels(text: str) -> str:
    for name, label in SETTING_LABELS.items():
        text = text.replace(name, label)
    return text[:1].upper() + text[1:] if text.startswith("the ") else text


def _told(topic: str, finding: Finding) -> Told:
    verdict, title, whole = finding.verdict, _TITLES.get(topic, topic), f"{finding.text} {finding.cure}".strip()
    text, cure = _plain(finding.text), _plain(finding.cure)
    for pattern, (other_text, other_cure) in _REWORDED.items():
        if re.search(pattern, whole):
            return Told(verdict, title, other_text or text, other_cure)
    if topic not in _OPERATORS and not _FOR_THE_OPERATOR.search(f"{text} {cure}"):
        return Told(verdict, title, text, re.sub("^Set (?=“)", "Under Settings, set ", cure))
    if verdict in ("ok", "skipped"):
        return Told(verdict, title, "")
    if topic in _OPERATORS:
        text = _OPERATORS[topic][1]
    elif "no fallback" in text:
        text = _NO_FALLBACK
    elif _FOR_THE_OPERATOR.search(text):
        text = "Something here needs attention."
    return Told(verdict, title, text, "Send the details to whoever runs the server.", whole)


def _plain(text: str) -> str:
    for key, label in _KEY_LABELS.items():
        text = text.replace(key, f"“{label}”")
    return with_labels(_ERROR_CODES.sub("", text))
