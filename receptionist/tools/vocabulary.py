"""What the reader needs to know of the business."""

from datetime import datetime, time

from receptionist.business import Business
from receptionist.business.parts import Service, StaffMember, Variant
from receptionist.language.meaning import Context, OwnerAnswer, OwnerQuestion, Term


def language_context(business: Business, now: datetime) -> Context:
    """In the language that `Business.speaking` chose."""
    return Context(
        now=now.astimezone(business.zone),
        hours={
            weekday: tuple((_clock(start), _clock(end)) for start, end in shifts)
            for weekday, shifts in business.rules.hours.items()
        },
        country=business.country,
        language=business.language,
        services=tuple(
            Term(
                each.id,
                _names(business, each),
                each.description or "",
                not each.staff_only,
                each.add_ons,
                each.lead_only,
                is_a_class=bool(each.seats),
            )
            for each in business.services
        ),
        staff=tuple(Term(member.id, _names(business, member)) for member in business.staff),
        variants=tuple(
            Term(f"{s.id}:{each.id}", _names(business, each), s.ask_variant or "")
            for s in business.services
            for each in s.variants
        ),
        takes_addresses=business.takes_addresses,
        texts_recalls=business.texts.recalls,
        business_name=business.name,
        faq=tuple(OwnerAnswer((entry.question, *entry.also_asked_as), entry.answer) for entry in business.faq),
        urgent=tuple(entry.phrases for entry in business.urgent),
        advice=tuple(entry.advice for entry in business.urgent),
        intake=tuple(
            OwnerQuestion(q.label, q.ask, q.yes_no) for service in business.services for q in service.questions
        ),
    )


def _names(business: Business, named: Service | StaffMember | Variant) -> tuple[str, ...]:
    """Those of the other languages come last, since callers borrow them."""
    tables = filter(None, (getattr(named, language, None) for language in business.languages))
    borrowed = (name for table in tables for name in (table.name, *table.aliases) if name)
    return tuple(dict.fromkeys((named.name, *named.aliases, *borrowed)))


def _clock(minute: int) -> time:
    return time(*divmod(min(minute, 24 * 60 - 1), 60))
