"""A size, add-ons and an address in a staff request. They are lifted out, so that the rest reads as it always does."""

import re
from collections.abc import Iterable
from typing import Any

from receptionist.business import Business
from receptionist.business.variants import Key, base_of
from receptionist.language.addresses import lexicon_for, lift_place
from receptionist.language.en.staff import read_request
from receptionist.language.meaning import Context
from receptionist.language.staff_request import Draft, StaffRequest
from receptionist.staff_assistant import words
from receptionist.staff_assistant.answer import Ask

_AMENDING = re.compile(
    r"(?i)^(?:(?:please|can you|could you) )*(?:add|remove|drop|take|change|switch|update|correct|set|make(?=.*'s))\b"
)
_STATING = re.compile(r"(?i)'s (?:\w+ ){0,4}?(?:is|should be)\b")
_OF_THE_CHANGE = re.compile(
    r"(?i)\b(?:(?:the )?(?:new )?(?:address|size|dog|seats)(?: (?:of|for|on))?|is|should be|actually|now|a|an)\b"
    r"|^ *(?:to|onto|from|off|on)\b|(?:\b(?:to|into|and|at|instead)\b[ ,.]*)+$"
)
_SEATS = re.compile(r"(?i)\b(?:to |for )?(\d{1,3}) (?:seats?|spots?|people)\b")


def read(text: str, business: Business, heard: Context, draft: Draft | None) -> StaffRequest:
    """By the rules. A change of size, add-ons, seats or address is a move that leaves the time alone."""
    rest, lifted = _lift(text, business, draft)
    is_worded_as_one = _AMENDING.search(text) or _STATING.search(text)
    if (
        is_worded_as_one
        and business.rules.classes
        and (seats := _SEATS.search(rest))
        and int(seats[1]) in range(1, 501)
    ):
        rest, lifted = rest.replace(seats[0], ""), lifted | {"seats": int(seats[1])}
    if draft and lifted and not re.sub(r"(?i)\b(?:make|it|no|actually|too|a)\b|\W", "", _AMENDING.sub("", rest)):
        return draft.request.model_copy(update=lifted)
    if lifted and is_worded_as_one and (draft is None or "'s" in text):
        whose = _OF_THE_CHANGE.sub("", _AMENDING.sub("", rest).strip()).strip(" ,.")
        # Read as a cancellation, every day and time in it points to the booking.
        request = read_request(f"{'move' if ' to ' in whose else 'cancel'} {whose}", heard, None)
        if "'s" in text or " for " not in text or "address" in text:
            return request.model_copy(update=lifted | {"action": "move"})
    return read_request(rest, heard, draft).model_copy(update=lifted)


def _lift(text: str, business: Business, draft: Draft | None) -> tuple[str, dict[str, Any]]:
    """The rest of the words, and the fields of a `StaffRequest` that the lifted ones give."""
    asked, fields = draft.asked if draft else None, dict[str, Any]()
    if business.takes_addresses:
        lexicon = lexicon_for("en")
        place = lift_place(text, lexicon, business.country, "address" if asked == "address" else "")
        if place.address:
            fields["address"] = ", ".join(filter(None, (place.address, place.postcode)))
            text = re.sub(rf",? ?(?:at )?{lexicon.table['home']}", "", place.rest)
    for service in business.services:
        for variant in service.variants:
            # With a capital, in the middle of a request, it may be somebody's name.
            names = _any_of((variant.name, *variant.aliases))
            pattern = rf"(?:(?:'s| for (?:an?|his|her|their)) )?\(?\b(?:{names})(?: dog)?\b\)?"
            rest = re.sub(pattern, "", text, flags=re.IGNORECASE if asked == "variant" else 0)
            if rest != text:
                text, fields["variant"] = rest, variant.id
        is_in_hand = draft and (draft.request.service == service.id or draft.request.action == "move")
        own_names = _any_of((service.name, *service.aliases, service.name.split()[-1]))
        is_meant = is_in_hand or re.search(rf"(?i)\b(?:{own_names})|'s (?:\w+ )?(?:appointment|booking)", text)
        for add_on in filter(None, map(business.service, service.add_ons)) if is_meant else ():
            named = rf" (?:an? |the )?(?:{_any_of((add_on.name, *add_on.aliases, add_on.id))})\b"
            ways = {
                "dropped": rf"(?i)\b(?:remove|drop|take(?: off)?|without|no|skip){named}",
                "add_ons": rf"(?i)(?:\b(?:with|and add|and|plus|add)|\+){named}(?: too)?",
            }
            for field, pattern in ways.items():
                if (rest := re.sub(pattern, "", text)) != text:
                    text, fields[field] = rest, (*fields.get(field, ()), add_on.id)
    return " ".join(text.split()).strip(" ,") if fields else text, fields


def service_key(business: Business, service_id: str, request: StaffRequest) -> str:
    service = business.service(service_id)
    if service is None:
        return service_id
    variant = next((each.id for each in service.variants if each.id == request.variant), None)
    add_ons = (each for each in request.add_ons if each in service.add_ons and each not in request.dropped)
    return str(Key(base_of(service_id), variant, tuple(add_ons)))


def amended_key(business: Business, key: str, request: StaffRequest) -> str:
    """What the request does not speak of stays."""
    own = Key.of(key)
    if not (request.variant or request.add_ons or request.dropped):
        return key
    whole = {"variant": request.variant or own.variant, "add_ons": (*own.add_ons, *request.add_ons)}
    return service_key(business, own.service, request.model_copy(update=whole))


def still_to_ask(business: Business, key: str, request: StaffRequest) -> Ask | None:
    service = business.service(key)
    if service and service.variants:
        return Ask("variant", f"Which {service.name}: {words.joined((each.name for each in service.variants), 'or')}?")
    if service and service.at_customer and not request.address:
        return Ask("address", "At what address?")
    return None


def _any_of(names: Iterable[str]) -> str:
    return "|".join(re.escape(name.lower()) for name in sorted(names, key=len, reverse=True))
