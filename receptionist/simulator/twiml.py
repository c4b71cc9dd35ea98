"""Reads TwiML, and refuses whatever Twilio would refuse or silently ignore."""

from collections.abc import Set
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element, ParseError, fromstring

import httpx

from receptionist.simulator.tunnel import CarrierError

CALL_VERBS = frozenset({"Say", "Pause", "Gather", "Connect", "Dial", "Redirect", "Hangup", "Reject"})
WHISPER_VERBS = frozenset({"Say", "Pause", "Gather", "Redirect", "Hangup"})
TEXT_VERBS = frozenset({"Message"})

# For each element: its attributes, then the elements that it may hold.
_GRAMMAR = {
    "Say": ("voice language loop", "prosody"),
    "prosody": ("rate pitch volume", ""),
    "Pause": ("length", ""),
    "Gather": (
        "input action method timeout speechTimeout speechModel hints actionOnEmptyResult finishOnKey numDigits "
        "language profanityFilter",
        "Say Pause",
    ),
    "Connect": ("action method", "Stream"),
    "Stream": ("url name statusCallback statusCallbackMethod", "Parameter"),
    "Parameter": ("name value", ""),
    "Dial": ("action method timeout callerId answerOnBridge", "Number"),
    "Number": ("url method", ""),
    "Redirect": ("method", ""),
    "Hangup": ("", ""),
    "Reject": ("reason", ""),
    "Message": ("to from action method statusCallback", "Body"),
    "Body": ("", ""),
}


def read_verbs(response: httpx.Response, allowed: Set[str]) -> list[Element]:
    if response.status_code != 200:
        raise CarrierError(f"11200: {response.url.path} answered {response.status_code}")
    _require(response.headers.get("content-type", "").startswith(("text/xml", "application/xml")), "not sent as XML")
    _require(len(response.content) <= 64_000, "over 64 KB")
    try:
        root = fromstring(response.content)  # noqa: S314 - written by our own server, on loopback
    except ParseError as error:
        raise CarrierError(f"12100: {error}") from None
    _require(root.tag == "Response", "the root is not <Response>")
    for verb in root:
        _check(verb, allowed)
    return list(root)


def words_in(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _check(element: Element, allowed: Set[str]) -> None:
    _require(element.tag in allowed, f"<{element.tag}> is not allowed here")
    attributes, children = _GRAMMAR[element.tag]
    for name in element.attrib:
        _require(name in attributes.split(), f"<{element.tag}> has no attribute {name}")
    _require(element.get("method", "POST") == "POST", "only POST is simulated")
    _check_values(element)
    for child in element:
        _check(child, set(children.split()))


def _check_values(element: Element) -> None:
    match element.tag:
        case "Say":
            _require(0 < len(words_in(element)) <= 4096, "<Say> takes 1 to 4096 characters")
        case "Message":
            _require(0 < len(words_in(element)) <= 1600, "<Message> takes 1 to 1600 characters")
        case "Connect":
            _require(len(element) == 1, "<Connect> takes one <Stream>")
        case "Stream":
            url = urlsplit(element.get("url", ""))
            _require(url.scheme == "wss" and not url.query, "a stream's url is wss, with no query")
        case "Parameter":
            _require(len(element.get("name", "") + element.get("value", "")) < 500, "<Parameter> is too long")
        case "Dial":
            timeout = element.get("timeout", "30")
            _require(timeout.isdigit() and 5 <= int(timeout) <= 600, "<Dial> waits 5 to 600 seconds")
        case "Reject":
            _require(element.get("reason", "rejected") in ("rejected", "busy"), "unknown reason")
        case "Gather":
            hints = element.get("hints", "").split(",")
            _require(len(hints) <= 500 and all(len(hint.strip()) <= 100 for hint in hints), "too many or long hints")
            _require(set(element.get("input", "dtmf").split()) <= {"dtmf", "speech"}, "unknown input")
            for name in ("timeout", "numDigits", "speechTimeout"):
                value = element.get(name, "1")
                automatic = (name, value) == ("speechTimeout", "auto") and "speechModel" not in element.attrib
                _require(automatic or (value.isdigit() and int(value) > 0), f"{name} is a positive whole number")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise CarrierError(f"12200: invalid TwiML: {fault}")
