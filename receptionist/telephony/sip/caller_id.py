"""Numbers as SIP writes them: who is calling, and how a number of ours is dialled."""

import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote

import phonenumbers
from phonenumbers import NumberParseException, PhoneNumberFormat, ValidationResult

HEADERS = ("From", "P-Asserted-Identity", "P-Attestation-Indicator", "Privacy")

_USER = re.compile(r"(?:sips?|tel):([^@;>]*)", re.IGNORECASE)
_VERSTAT = re.compile(r";\s*verstat=([\w-]+)", re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')  # a display name, which the caller may have typed
_NAMELESS = {"anonymous", "restricted", "private", "unknown", "unavailable", "withheld"}


def read_caller(peer: str, headers: Mapping[str, str], country: str, trusts_verstat: bool) -> tuple[str, str]:
    """The caller ID and the verdict on it, both as Twilio would give them. `peer` is the address in From."""
    header = {name.lower(): _QUOTED.sub("", value) for name, value in headers.items()}
    asserted = header.get("p-asserted-identity", "")
    if _user_of(peer).lower() in _NAMELESS or re.search(r"\b(id|user)\b", header.get("privacy", "").lower()):
        return "anonymous", ""  # the network may know the number, but the caller has withheld it
    number = _number_in(peer, country) or _number_in(asserted, country) or ""
    verdicts = [
        verdict.lower()
        for identity in (peer, header.get("from", ""), asserted)
        if _number_in(identity, country) == number
        for verdict in _VERSTAT.findall(identity)
    ]
    if any(verdict.startswith("tn-validation-failed") for verdict in verdicts):
        return number, "TN-Validation-Failed"
    is_level_a = header.get("p-attestation-indicator", "").strip().upper() == "A"
    passed = "tn-validation-passed-a" in verdicts or ("tn-validation-passed" in verdicts and is_level_a)
    # Nothing signs these words, so a line that does not write them itself may pass on a caller's own.
    return number, "TN-Validation-Passed-A" if passed and trusts_verstat else ""


def as_dialled(number: str, style: str, country: str) -> str:
    """`number` is in E.164."""
    if style == "national":
        written = phonenumbers.format_out_of_country_calling_number(parsed := phonenumbers.parse(number), country)
        is_home = parsed.country_code == phonenumbers.country_code_for_region(country)
        return re.sub(r"\D", "", phonenumbers.format_number(parsed, PhoneNumberFormat.NATIONAL) if is_home else written)
    return number.removeprefix("+") if style == "digits" else number


def _user_of(address: str) -> str:
    return unquote(found[1]) if (found := _USER.search(address)) else ""


def _number_in(address: str, country: str) -> str | None:
    """Lines write it with a plus, as it is dialled at home, or with the country's code alone. An extension is none."""
    user = _user_of(address)
    if not re.fullmatch(r"\+?[0-9().-]{7,24}", user) or not user.strip("+0"):  # some lines send zeros for none
        return None
    readings = []
    for written in (user, f"+{user}"):
        with suppress(NumberParseException):
            readings.append(phonenumbers.parse(written, country))
    valid = [number for number in readings if phonenumbers.is_valid_number(number)]
    # The library's list of area codes lags behind the world's.
    whole = [n for n in readings[:1] if phonenumbers.is_possible_number_with_reason(n) == ValidationResult.IS_POSSIBLE]
    best = next(iter(valid + whole), None)
    return phonenumbers.format_number(best, PhoneNumberFormat.E164) if best else None
