"""Recognising talk of the waitlist."""

import re
from typing import Literal

Request = Literal["join", "leave", "check", "refuse"]

_LIST = r"(?:wait(?:ing)?[ -]?list(?:ed)?|weight list|(?:cancell?ations?|stand-?by) list)"
_MENTION = re.compile(
    r"(?:\b(?:put|add|pop|stick|get|keep|take) (?:me|us|my name) )?"
    rf"(?:\b(?:on|onto|to|for|off) )?(?:\b(?:the|your|a) )?\b{_LIST}\b"
    r"|\b(?:let me know|text me|tell me|call me) (?:if|when) (?:\w+ ){1,3}"
    r"(?:cancels|(?:opens|frees|comes) up|comes free|becomes (?:free|available))"
    r"|\b(?:let me know|text me|tell me|call me) if (?:there's|there is|you get|you have) a cancell?ation",
    re.IGNORECASE,
)
_CUES: tuple[tuple[Request, str], ...] = (
    ("refuse", rf"\b(?:don'?t|do not|not|no need|rather not)\b(?! mind)[^,.;?]*{_LIST}|\bno {_LIST}"),
    ("leave", rf"\b(?:off|remove|leave(?! (?:me|my name) on)|delete|cancel|no longer)\b[^,.;?]*{_LIST}"),
    ("check", rf"\b(?:am i|are we|(?:if|whether) i'?m|i'?m (?:still |already )?on)\b[^,.;?]*{_LIST}"),
)


def read_waitlist_request(text: str) -> tuple[Request | None, str]:
    """What is asked, and the other words: "wait" and "cancellation" would mislead the other rules."""
    text = text.replace("\u2019", "'")
    rest, mentions = _MENTION.subn(" ", text)
    if not mentions:
        return None, text
    return next((request for request, cue in _CUES if re.search(cue, text, re.IGNORECASE)), "join"), rest.strip(" ,")
