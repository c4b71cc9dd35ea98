"""A size, add-ons and an address in a staff request. They are lifted out, so that the rest reads as it always does."""

import re
from collections.abc import Iterable
from typing import Any

from receptionist.business import Business
from receptionist.business.variants import Key, base_of
from receptionist.language.addresses import lexicon_for, lift_place
from receptionist.language.staff_request import Draft, StaffRequest
from receptionist.staff_assistant import words
from receptionist.staff_assistant.outcomes import Ask


def lift(text: str, business: Business, draft: Draft | None) -> tuple[str, dict[str, Any]]:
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
        is_in_hand = draft and draft.request.service == service.id
        if is_in_hand or re.search(
            rf"(?i)\b(?:{_any_of((service.name, *service.aliases, service.name.split()[-1]))})", text
        ):
            for add_on in filter(None, map(business.service, service.add_ons)):
                names = _any_of((add_on.name, *add_on.aliases, add_on.id))
                rest = re.sub(rf"(?i)(?:\b(?:with|and|plus|add)|\+) (?:an? |the )?(?:{names})\b(?: too)?", "", text)
                if rest != text:
                    text, fields["add_ons"] = rest, (*fields.get("add_ons", ()), add_on.id)
    return " ".join(text.split()).strip(" ,") if fields else text, fields


def service_key(business: Business, service_id: str, request: StaffRequest) -> str:
    service = business.service(service_id)
    if service is None:
        return service_id
    variant = next((each.id for each in service.variants if each.id == request.variant), None)
    return str(Key(base_of(service_id), variant, tuple(each for each in request.add_ons if each in service.add_ons)))


def still_to_ask(business: Business, key: str, request: StaffRequest) -> Ask | None:
    service = business.service(key)
    if service and service.variants:
        return Ask("variant", f"Which {service.name}: {words.joined((each.name for each in service.variants), 'or')}?")
    if service and service.at_customer and not request.address:
        return Ask("address", "At what address?")
    return None


def _any_of(names: Iterable[str]) -> str:
    return "|".join(re.escape(name.lower()) for name in sorted(names, key=len, reverse=True))
