"""Where the conversation stands, as the reader needs to know it."""

from dataclasses import replace
from datetime import datetime

from receptionist.agent.state import BookTask, FindTask, MoveTask, State
from receptionist.business import Business
from receptionist.business.variants import Key
from receptionist.language.meaning import Asked, Context, OwnerQuestion
from receptionist.language.reader import is_foreign
from receptionist.tools.vocabulary import language_context


def context_for(business: Business, state: State, now: datetime, words: str = "") -> Context:
    """In the conversation's language, unless `words` are clearly in another that the business speaks."""
    context = _context_in(business.speaking(state.language), state, now)
    if words and len(business.languages) > 1:
        from receptionist.language.detection import language_of  # noqa: PLC0415 - one language needs none

        if (spoken := language_of(words, context, business.languages, is_foreign)) != context.language:
            return _context_in(business.speaking(spoken), state, now)
    return context


def _context_in(business: Business, state: State, now: datetime) -> Context:
    task = state.task
    search = task.search if isinstance(task, BookTask | MoveTask) else None
    starts = [offer.start for offer in search.offered] if search and state.asked != Asked.DATE else []
    if isinstance(task, MoveTask | FindTask) and state.asked == Asked.WHICH_BOOKING:
        starts = task.finder.listed_starts
    days = search.days if search else None
    context = replace(
        language_context(business, now),
        asked=state.asked,
        pending_date=(days.single if days else search.near) if search else None,
        pending_time=search.times.single if search and search.times else None,
        pending_days=days if days and not days.single else None,
        event=state.event,
        last_topic=state.last_topic,
        offered=tuple(start.astimezone(business.zone).replace(tzinfo=None) for start in starts),
    )
    if isinstance(task, BookTask) and (not task.guests or state.asked == Asked.SERVICE):
        in_hand = task.services or (task.suggested if state.asked == Asked.SERVICE else [])
        services = tuple(Key.of(each).service for each in in_hand)
        context = replace(context, services_in_hand=services, is_for_a_child=task.for_a_child)
    if isinstance(task, BookTask) and task.refused:
        terms = (replace(each, meets_needs=False) if each.id in task.refused else each for each in context.services)
        context = replace(context, services=tuple(terms))
    if isinstance(task, BookTask) and state.asked == Asked.INTAKE and (question := task.open_question(business)):
        return replace(context, open_intake=OwnerQuestion(question.label, question.ask, question.yes_no))
    if state.asked != Asked.CONFIRM or (read := state.read_back) is None:
        return context
    start = read.start.astimezone(business.zone)
    return replace(
        context,
        pending_date=start.date(),
        pending_time=start.time(),
        pending_services=tuple(each for key in map(Key.of, read.services) for each in (key.service, *key.add_ons)),
        pending_staff=read.staff[0],
        pending_name=read.names[0],
        pending_change=task.kind if task else None,
        checks_a_yes=bool(state.last_reply and any(each.key == "was_that_a_yes" for each in state.last_reply.phrases)),
    )
