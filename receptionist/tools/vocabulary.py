"""What the reader needs to know of the business."""

from datetime import datetime, time

from receptionist.business import Business
from receptionist.language.meaning import Context, OwnerAnswer, OwnerQuestion, Term


def language_context(business: Business, now: datetime) -> Context:
    return Context(
        now=now.astimezone(business.zone),
        hours={
            weekday: tuple((_clock(start), _clock(end)) for start, end in shifts)
            for weekday, shifts in business.rules.hours.items()
        },
        country=business.country,
        services=tuple(
            Term(each.id, (each.name, *each.aliases), each.description or "", not each.staff_only)
            for each in business.services
        ),
        staff=tuple(Term(member.id, (member.name, *member.aliases)) for member in business.staff),
        business_name=business.name,
        faq=tuple(OwnerAnswer((entry.question, *entry.also_asked_as), entry.answer) for entry in business.faq),
        urgent=tuple(entry.phrases for entry in business.urgent),
        intake=tuple(
            OwnerQuestion(q.label, q.ask, q.yes_no) for service in business.services for q in service.questions
        ),
    )


def _clock(minute: int) -> time:
    return time(*divmod(min(minute, 24 * 60 - 1), 60))
