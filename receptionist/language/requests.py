"""Which task a turn asks for."""

from dataclasses import replace

from receptionist.language.interface import Language
from receptionist.language.meaning import (
    NOTHING_IN_HAND,
    Asked,
    Chat,
    Context,
    Details,
    Meaning,
    Message,
    Need,
    Question,
    Request,
    Task,
    When,
)
from receptionist.language.model.tagger import A_FEW_WORDS, CERTAIN, QUESTIONS, SURE, Tagged
from receptionist.language.needs import corrected_need, with_need

# In order of precedence: "I can't make it, could we move it?" is a move.
TASKS: dict[str, Task] = {
    "move": "reschedule",
    "cancel": "cancel",
    "late": "late",
    "message": "message",
    "book": "book",
    "lookup": "lookup",
    "need": "book",
    "tell": "message",
}
_ASKING_FOR_TIMES = {"availability", "earliest", "another"}


def with_request(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    details, questions = meaning.details, meaning.all(Question)
    if context.asked == Asked.INTAKE and details.intake:
        return meaning
    which = language.points_at(language.plain(turn.text))
    if named := None if _is_settled(turn) else language.named_task(turn.text):
        meaning = meaning.without(Question).plus(*(each for each in questions if each.topic != "other"))
        holds_the_message = named == "message" and len(turn.words) > 7
        return meaning.plus(Request(named, None, *which), *([Message()] if holds_the_message else []))

    is_borne_out = bool(details.services or details.staff or details.cues) or language.speaks_of_appointments(turn.text)
    labels = _task_labels(turn, details, context, is_borne_out)
    task = next((task for label, task in TASKS.items() if label in labels), None)
    if context.asked in NOTHING_IN_HAND and task in (None, "message") and language.cannot_come(turn.text):
        return meaning.plus(Request("cancel", None, *which))
    if not is_borne_out and any(each.confidence > SURE for each in turn.labelled("sales", "wrong")):
        return meaning  # "do you have two minutes?" asks for no appointment
    if _is_a_wish_put_as_a_question(meaning, turn):
        task, meaning, questions = task or "book", meaning.without(Question), []
    if task == "lookup" and not (is_borne_out or meaning.one(Details) or language.speaks_of_people(turn.text)):
        return meaning  # "what's the time?" is about nobody's booking
    if task == "book" and not is_borne_out and _is_a_bare_time(details, turn):
        return meaning  # "Friday at two" may as well be about the booking just spoken of
    if task == "book" and any(question.words == turn.text for question in questions):
        return meaning  # "and what about Saturday?", after a question
    task = _new_or_moved(task, details, turn, context, points_at_a_booking=bool(which[0]))
    is_for_several = details.party and not questions
    if context.asked in NOTHING_IN_HAND and task in (None, "lookup") and (details.repeat or is_for_several):
        return meaning.plus(Request("book"))

    is_open = context.asked in NOTHING_IN_HAND or context.asked == Asked.SERVICE
    is_named = details.party and (details.services or all(guest.services for guest in details.party))
    if is_open and task in (None, "book") and not is_named:
        meaning = with_need(meaning, turn, language, context)
        if meaning.one(Need) and all(each.confidence < SURE for each in turn.labelled(*QUESTIONS)):
            # "Can't I just bring it in?" is part of the request.
            questions = [each for each in questions if each.topic != "other" or each.faq is not None]
            meaning = meaning.without(Question).plus(*questions)
        if meaning.all(Question) != questions:
            return meaning
    refuses_the_service = details.change == "service" and details.not_services and context.asked != Asked.SERVICE
    tells_another = turn.labelled("no") and turn.labelled("need") and not (is_open or details.services)
    if (refuses_the_service or tells_another) and (services := corrected_need(meaning, turn, language, context)):
        return meaning.giving(services=services, change=None)
    only_tells = not (labels & TASKS.keys() - {"need"} or "give" in labels or details.services or meaning.one(Need))
    if context.asked in NOTHING_IN_HAND and questions and only_tells and not details.when.from_days:
        when, cues = When(event=details.when.event), details.cues - _ASKING_FOR_TIMES
        mentioned = [Chat(details.when)] if details.when.is_named else []
        return meaning.giving(when=when, staff=None, party=(), seats=None, cues=cues).plus(*mentioned)
    if task is None or (not is_open and not turn.labelled(*TASKS.keys() - {"need"})):
        return meaning
    if labels & TASKS.keys() == {"need"} and not (meaning.one(Need) or meaning.one(Details)):
        return meaning
    request = Request(task, None, *which)
    if task == "book" and is_open and not details.repeat and (both := language.read_two_bookings(turn, context)):
        meaning, request = meaning.giving(**vars(both[0])), replace(request, then=both[1])
    return meaning.plus(request)


def _is_settled(turn: Tagged) -> bool:
    """The model is so sure of a question, a change or a complaint that no set phrase overrules it."""
    return any(each.confidence > CERTAIN for each in turn.labelled(*QUESTIONS, "move", "cancel", "complain"))


def _task_labels(turn: Tagged, details: Details, context: Context, is_borne_out: bool) -> set[str]:
    """A faint guess at a task needs some word of appointments, or a value, to bear it out."""
    enough = 0.0 if is_borne_out else 0.5 if context.services else SURE if details.when.is_named else CERTAIN
    surest = max((each.confidence for each in turn.labelled(*TASKS)), default=0)
    return {each.label for each in turn.clauses if each.confidence >= max(enough, min(surest, 0.6))}


def _is_a_wish_put_as_a_question(meaning: Meaning, turn: Tagged) -> bool:
    details, questions = meaning.details, meaning.all(Question)
    return (
        bool(questions and (details.repeat or (details.services and details.when.days)))
        and all(each.label == "ask.other" and each.confidence < 0.65 for each in turn.labelled(*QUESTIONS))
        and all(each.faq is None for each in questions)
    )


def _is_a_bare_time(details: Details, turn: Tagged) -> bool:
    is_short = len(turn.words) <= A_FEW_WORDS and not turn.text.endswith("?")
    return is_short and details.when.is_named and details == Details(when=details.when)


def _new_or_moved(
    task: Task | None, details: Details, turn: Tagged, context: Context, points_at_a_booking: bool
) -> Task | None:
    """The model confuses a new booking with a move, so the values that were given decide."""
    when = details.when
    is_of_theirs = when.from_days or when.from_times or points_at_a_booking or details.cues or details.shift
    if task == "reschedule" and details.services and not (is_of_theirs or _is_settled(turn)):
        task = "book"  # "an alignment, the 20th at two"
    names_both_ends = when.from_days and when.names_a_target and "another" not in details.cues
    may_be_a_move = task in ("cancel", "lookup", "book") and context.asked in NOTHING_IN_HAND
    return "reschedule" if may_be_a_move and names_both_ends and turn.labelled("book", "give") else task
