"""What a page says of itself in schema.org's terms, as JSON-LD or as microdata."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml.html import HtmlElement

from receptionist.drafting import amounts
from receptionist.drafting import service_names as names
from receptionist.drafting.draft import Draft, DraftAnswer, DraftService
from receptionist.drafting.lines import clean_lines
from receptionist.drafting.opening_hours import hours_in

Thing = dict[str, Any]

_SIGNS = {"USD": "$", "CAD": "$", "AUD": "$", "NZD": "$", "GBP": "£", "EUR": "€", "INR": "₹"}
_UNITS = {"HUR": "hour", "DAY": "day", "MON": "month"}
_OFFERED = {"Service", "Course", "MedicalProcedure", "MedicalTherapy", "MenuItem"}
_DEEPEST = 20


def described_by(page: HtmlElement) -> Draft:
    roots: list[Any] = [_microdata(each, 0) for each in page.xpath("//*[@itemscope][not(@itemprop)]")[:500]]
    for script in page.xpath("//script[contains(@type, 'ld+json')]"):
        with suppress(ValueError, RecursionError):
            roots.append(json.loads(script.text or "", strict=False))
    things = list(_things(roots, 0))
    by_id = {each["@id"]: each for each in things if isinstance(each.get("@id"), str) and len(each) > 1}
    marks = ("openingHours", "openingHoursSpecification", "address", "telephone", "hasOfferCatalog", "makesOffer")
    business = max(things, key=lambda each: sum(key in each for key in marks), default={})
    if not any(key in business for key in marks):
        business = {}
    questions = [each for each in things if "Question" in _all(each.get("@type"))]
    answers = [(_text(each.get("name")), _text(_one(each.get("acceptedAnswer")).get("text"))) for each in questions]
    services = [service for each in things for service in _services(each, by_id)]
    return Draft(
        name=_text(business.get("name"))[:100] or None,
        address=_address(business.get("address")),
        phone=_text(business.get("telephone")) or None,
        hours=_hours(business),
        staff=[name[:100] for each in _all(business.get("employee")) if (name := _text(each))][:200],
        answers=[DraftAnswer(question=q, answer=a) for q, a in answers if 0 < len(q) <= 600 and 0 < len(a) <= 600],
    ).filled_from(Draft(services=services))


def _services(thing: Thing, by_id: dict[str, Thing]) -> Iterator[DraftService]:
    kinds = {each for each in _all(thing.get("@type")) if isinstance(each, str)}
    if "Offer" in kinds:
        item = _one(thing.get("itemOffered"))
        item, offers = by_id.get(_text(item.get("@id")), item), [thing]
        if "Product" in _all(item.get("@type")):
            return
    elif kinds & _OFFERED and "hasOfferCatalog" not in thing:
        item, offers = thing, [each for each in _all(thing.get("offers")) if isinstance(each, dict)] or [{}]
    else:
        return
    for offer in offers:
        name, own = _text(item.get("name")), _text(offer.get("name"))
        if name and own and len(offers) > 1:
            name = own if name in own else f"{name} ({own})"
        name = name or own or _text(item.get("serviceType"))
        description = _text(item.get("description") or offer.get("description"))
        if name and len(name) <= 100 and not names.is_about_other_money(name):
            minutes = _minutes(item | offer, f"{name} {description}")
            yield DraftService(name=name, price=_price(offer), minutes=minutes, description=description[:600] or None)


def _price(offer: Thing) -> str | None:
    facts = offer | _one(offer.get("priceSpecification"))
    currency = _text(facts.get("priceCurrency")).upper()
    exact, low, high = (
        _text(next((facts[key] for key in keys if key in facts), None))
        for keys in (("price",), ("minPrice", "lowPrice"), ("maxPrice", "highPrice"))
    )
    words = f"{low}-{high}" if low and high and low != high else f"from {low}" if low and not high else exact or low
    words = re.sub(r"(\.\d)(?!\d)", r"\g<1>0", words)
    if re.fullmatch(r"0(?:\.00)?", words):
        return "free"
    found = amounts.prices_in(words) or amounts.bare_prices_in(words, _SIGNS.get(currency, currency and f"{currency} "))
    unit = _UNITS.get(_text(facts.get("unitCode"))) or _text(facts.get("unitText")).lower().removeprefix("per ")
    return f"{found[0].text}{f' per {unit[:20]}' * bool(unit)}" if found else None


def _minutes(thing: Thing, words: str) -> int | None:
    for key in ("duration", "timeRequired", "estimatedDuration"):
        if found := re.fullmatch(r"PT(?:(\d{1,2})H)?(?:(\d{1,3})M)?", _text(thing.get(key))):
            words = f"{int(found[1] or 0) * 60 + int(found[2] or 0)} min"
    return next((each.minutes for each in amounts.lengths_in(words[:1000])), None)


def _hours(business: Thing) -> dict[str, str]:
    """Each day's ranges are gathered first, since a split day comes as two entries."""
    lines = [_text(each)[:500] for each in _all(business.get("openingHours"))]
    for rule in _all(business.get("openingHoursSpecification")):
        if isinstance(rule, dict) and "validFrom" not in rule and rule.get("opens") != rule.get("closes"):
            days = ", ".join(_text(day).rpartition("/")[2] for day in _all(rule.get("dayOfWeek")))
            lines.append(
                f"{days} {_text(rule.get('opens'))[:5]}-{_text(rule.get('closes'))[:5].replace('23:59', '24:00')}"
            )
    hours: dict[str, str] = {}
    for line in lines[:50]:
        for day, shifts in hours_in(clean_lines(line)).items():
            hours[day] = f"{hours[day]}, {shifts}" if hours.get(day, shifts) != shifts else shifts
    return hours


def _address(value: Any) -> str | None:
    if not (parts := _one(value)):
        return _text(value)[:200] or None
    region = f"{_text(parts.get('addressRegion'))} {_text(parts.get('postalCode'))}".strip()
    return (
        ", ".join(filter(None, (_text(parts.get("streetAddress")), _text(parts.get("addressLocality")), region)))[:200]
        or None
    )


def _things(value: Any, depth: int) -> Iterator[Thing]:
    """Every object, but for a service's or a product's own offers, which are read with it, and reviews."""
    for each in _all(value) if depth < _DEEPEST else ():
        if isinstance(each, dict):
            yield each
            yield from _things([part for key, part in each.items() if key not in ("offers", "review")], depth + 1)
        elif isinstance(each, list):
            yield from _things(each, depth + 1)


def _microdata(scope: HtmlElement, depth: int) -> Thing:
    thing: Thing = {"@type": scope.get("itemtype", "").rpartition("/")[2]}
    waiting = list(scope)[::-1]
    while waiting and depth < _DEEPEST:
        element = waiting.pop()
        if not isinstance(element.tag, str):
            continue
        is_scope = element.get("itemscope") is not None
        for key in element.get("itemprop", "").split():
            plain = (
                element.get("content")
                or element.get("datetime")
                or (element.get("href") if element.tag == "link" else None)
            )
            thing[key] = [
                *_all(thing.get(key)),
                _microdata(element, depth + 1) if is_scope else plain or element.text_content(),
            ]
        waiting += [] if is_scope else list(element)[::-1]
    return thing


def _all(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _one(value: Any) -> Thing:
    return next((each for each in _all(value) if isinstance(each, dict)), {})


def _text(value: Any) -> str:
    first = next(iter(_all(value)), "")
    first = first.get("name", "") if isinstance(first, dict) else first
    words = html.unescape(re.sub(r"<[^<>]*>", " ", str(first))) if isinstance(first, str | int | float) else ""
    return "".join(filter(str.isprintable, " ".join(words.split())))
