"""The owner's words in another language: the `es` tables, the business as such a customer meets it, and the gaps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from receptionist.business.messaging import NOTICES
from receptionist.business.parts import ENGLISH
from receptionist.business.values import Section

if TYPE_CHECKING:
    from receptionist.business.document import Business

Part = TypeVar("Part", bound=Section)

_WORD = re.compile(r"\b(?![A-Z]{3}\b|[A-Z]{1,2}\$)[^\W\d_]{2,}")  # but not a currency, such as "MXN" or "US$"


@dataclass(frozen=True)
class Gap:
    """Something that the owner has not translated, and what a customer gets instead."""

    section: str
    item: str  # as the settings pages address it
    what: str
    instead: str


def is_written_in(business: "Business", language: str) -> bool:
    """The plain keys are English, unless the business speaks no English."""
    return language == (ENGLISH if ENGLISH in business.languages else business.languages[0])


def translated(business: "Business", language: str) -> dict[str, Any]:
    """The fields that differ for a customer of this language. A sentence with no translation is left empty."""
    is_own = is_written_in(business, language)

    def put(part: Part, *sentences: str, **more: Any) -> Part:
        given = _given(part, language)
        emptied = {} if is_own else dict.fromkeys(sentences, "")
        return part.model_copy(update=emptied | given | more)

    def named(part: Any, **more: Any) -> Any:
        """Callers borrow the English names, so those stay known."""
        given = _given(part, language)
        aliases = (*given.get("aliases", ()), *([part.name] if "name" in given else []), *part.aliases)
        return put(part, aliases=aliases, **more)

    services = []
    for service in business.services:
        questions = tuple(put(each, "ask", label=each.label) for each in service.questions)
        price = {} if is_own or not _lacks_a_price(business, service, language) else {"price": None}
        variants = tuple(named(each, **price) for each in service.variants)  # or one would cost what another does
        asking = _given(service, language).get("ask_variant", service.ask_variant if is_own else None)
        services.append(named(service, questions=questions, variants=variants, ask_variant=asking, **price))
    unpriced = {each.id for each in business.services if not is_own and _lacks_a_price(business, each, language)}
    own = _given(business, language)
    return {
        "greeting": own.get("greeting", business.greeting if is_own else None),
        "address": own.get("address", business.address),
        "texts": put(business.texts, *NOTICES),
        "closures": tuple(put(closure, "reason") for closure in business.closures),
        "services": tuple(services),
        "staff": tuple(
            named(member, prices={key: price for key, price in member.prices.items() if key not in unpriced})
            for member in business.staff
        ),
        "faq": tuple(put(entry, "answer", also_asked_as=_wordings(entry, language)) for entry in business.faq),
        "urgent": tuple(
            put(entry, "advice", phrases=(*_given(entry, language).get("phrases", ()), *entry.phrases))
            for entry in business.urgent
        ),
    }


def gaps(business: "Business", language: str) -> Iterator[Gap]:
    """The most serious first. The services' descriptions are never said, so they are not missed."""
    if is_written_in(business, language):
        return
    for index, entry in enumerate(business.urgent):
        given, what = _given(entry, language), f"Urgent calls about “{entry.phrases[0]}”"
        if "advice" not in given:
            yield Gap("urgent", str(index), what, "The alarm is raised, but your advice is not given.")
        if "phrases" not in given:
            yield Gap("urgent", str(index), what, "Your own phrases are known only in English.")
    for service in business.services:
        item = f"id-{service.id}"
        if "name" not in _given(service, language):
            yield Gap("services", item, f"The name of {service.name}", "Its English name is used.")
        if _lacks_a_price(business, service, language):
            instead = "It has English words, so whoever asks for it is passed to your inbox."
            yield Gap("services", item, f"The price of {service.name}", instead)
        if service.ask_variant and "ask_variant" not in _given(service, language):
            yield Gap("services", item, f"“{service.ask_variant}”", "The usual question is asked.")
        for variant in service.variants:
            if "name" not in _given(variant, language):
                yield Gap("services", item, f"The name of {service.name}, {variant.name}", "Its English name is used.")
        for question in service.questions:
            if "ask" not in _given(question, language):
                yield Gap("services", item, f"“{question.ask}”", "Callers are not asked, and /book asks in English.")
    for index, answer in enumerate(business.faq):
        if "answer" not in _given(answer, language):
            yield Gap("faq", str(index), f"The answer to “{answer.question}”", "The question goes to your inbox.")
        elif "question" not in _given(answer, language):
            yield Gap("faq", str(index), f"The question “{answer.question}”", "It may not be recognised.")
    if business.greeting and "greeting" not in _given(business, language):
        yield Gap("details", "", "Your greeting", "The usual one is said.")
    for notice in NOTICES:
        if business.texts.own(notice) and notice not in _given(business.texts, language):
            yield Gap("texts", "", f"Your {notice} text", "The usual one is sent.")
    for index, closure in enumerate(business.closures):
        if closure.reason and "reason" not in _given(closure, language):
            yield Gap("closures", str(index), f"The closure for “{closure.reason}”", "No reason is given.")


def _given(part: Section, language: str) -> dict[str, Any]:
    table: Section | None = getattr(part, language, None)
    return {key: value for key, value in table or () if value}


def _wordings(entry: Any, language: str) -> tuple[str, ...]:
    given = _given(entry, language)
    return (*given.get("also_asked_as", ()), *([] if "question" in given else entry.also_asked_as))


def _lacks_a_price(business: "Business", service: Any, language: str) -> bool:
    """ "$40" needs no translation, but "from $40" does. A person's own price has no table, so it must be bare."""
    prices = [member.prices.get(service.id) for member in business.staff]
    prices += [each.price for each in (service, *service.variants) if "price" not in _given(each, language)]
    return any(_WORD.search(price) for price in prices if price)
