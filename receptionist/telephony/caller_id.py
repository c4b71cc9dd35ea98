"""What a caller ID is worth."""

import re
from collections.abc import Sequence

from receptionist.business import Business

# ANONYMOUS, RESTRICTED, BLOCKED, UNKNOWN and UNAVAILABLE, spelled on a keypad.
_WITHHELD = {"+266696687", "+7378742833", "+2562533", "+8656696", "+86282452253"}


def caller_number(caller_id: str) -> str | None:
    """None for a withheld or unusable one. Otherwise all anonymous callers would become one customer."""
    return caller_id if re.fullmatch(r"\+[1-9][0-9]{6,14}", caller_id) and caller_id not in _WITHHELD else None


def customer_number(caller_id: str, business: Business, own_numbers: Sequence[str | None]) -> str | None:
    """Some lines put their own number on every call that they forward, and those callers are not one customer."""
    ours = (business.phone, business.transfer_to, business.answering.ring, *own_numbers)
    return None if caller_id in ours else caller_number(caller_id)


def is_vouched_for(stir_verstat: str) -> bool:
    """Only at SHAKEN/STIR level A does the carrier say that the number is the caller's own."""
    return stir_verstat.startswith("TN-Validation-Passed-A")


def failed_validation(stir_verstat: str) -> bool:
    """The carrier checked the caller ID's signature and found it wrong, so the number is likely spoofed."""
    return stir_verstat.casefold().startswith("tn-validation-failed")
