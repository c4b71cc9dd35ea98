"""Which task a turn asks for, and which service meets a need that names none."""

from dataclasses import replace

from receptionist.language.audiences import met_for_them
from receptionist.language.interface import Language
from receptionist.language.meaning import (
    NOTHING_IN_HAND,
    Asked,
    Context,
    Details,
    Meaning,
    Message,
    Need,
    Question,
    Request,
    Task,
)
from receptionist.language.model.tagger import A_FEW_WORDS, CERTAIN, QUESTIONS, SURE, Tagged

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
_IS_RELATED, _IS_CLOSELY_RELATED, _AHEAD_OF_THE_NEXT = 0.47, 0.65, 0.1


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
    if _is_a_wish_put_as_a_question(meaning, turn):
        task, meaning, questions = task or "book", meaning.without(Question), []
    if task == "book" and not is_borne_out and _is_a_bare_time(details, turn):
        return meaning  # "Friday at two" may as well be about the booking just spoken of
    if task == "book" and any(question.words == turn.text for question in questions):
        return meaning  # "and what about Saturday?", after a question
    task = _new_or_moved(task, details, turn, context, points_at_a_booking=bool(which[0]))
    if context.asked in NOTHING_IN_HAND and task in (None, "lookup") and (details.repeat or details.party):
        return meaning.plus(Request("book"))

    is_open = context.asked in NOTHING_IN_HAND or context.asked == Asked.SERVICE
    is_named = details.services or (details.party and all(guest.services for guest in details.party))
    if is_open and task in (None, "book") and not is_named:
        meaning = _with_need(meaning, turn, language, context)
        if meaning.one(Need) and all(each.confidence < SURE for each in turn.labelled(*QUESTIONS)):
            # "Can't I just bring it in?" is part of the request.
            questions = [each for each in questions if each.topic != "other" or each.faq is not None]
            meaning = meaning.without(Question).plus(*questions)
        if meaning.all(Question) != questions:
            return meaning
    if services := _corrected_need(details, turn, language, context):
        return meaning.giving(services=services, change=None)
    if task is None or (not is_open and not turn.labelled(*TASKS.keys() - {"need"})):
        return meaning
    if labels & TASKS.keys() == {"need"} and context.services and not (meaning.one(Need) or meaning.one(Details)):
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


def _corrected_need(details: Details, turn: Tagged, language: Language, context: Context) -> tuple[str, ...]:
    """The service in "No, not a cleaning, I broke a tooth"."""
    is_another_need = details.change == "service" and details.not_services and context.asked != Asked.SERVICE
    if not is_another_need or len(turn.words) <= A_FEW_WORDS:
        return ()
    found = need_in([turn.text_of("need", "story", "possible") or turn.text], language, context, details.not_services)
    return found.services if len(found.services) == 1 and not found.is_a_guess else ()


def _with_need(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    need, request = turn.text_of("need", "possible", "urgent"), turn.text_of("book", "give")
    whole = turn.text_of("need", "possible", "urgent", "book", "give", "story")
    names = language.plain(f"{meaning.details.name} {meaning.details.for_name} {meaning.details.unknown_staff}").split()
    names += [word for member in context.staff for name in member.names for word in language.plain(name).split()]
    unknown = [word for word in language.unknown_words(language.plain(need or request or whole)) if word not in names]
    is_only_a_story = not (need or request)
    if request and not (need or unknown) and context.asked in NOTHING_IN_HAND and (story := turn.text_of("story")):
        # "They're packed with wax, can you do it Friday?" asks for what its story tells.
        found = need_in([story], language, context, meaning.details.not_services, is_a_name=True)
        if found.services and not found.is_a_guess:
            return meaning.plus(found)
    if (
        not context.services
        or not (need or unknown or language.describes_a_job(request))
        or (is_only_a_story and len(turn.labelled("story", "hello", "chat")) < len(turn.clauses))
    ):
        return meaning
    wordings = [need or request or whole, whole, *([" ".join(unknown)] if unknown and not need else [])]
    is_a_name = not need and language.names_a_thing(request)
    found = need_in(wordings, language, context, meaning.details.not_services, is_a_name)
    # "I'm nearly out of her tablets" asks for no appointment, if the owner has said how to get more.
    is_met = found.services and not found.is_a_guess
    if not is_met and len(turn.words) <= A_FEW_WORDS and all(each.confidence < SURE for each in turn.clauses):
        return meaning  # more likely noise than a need
    if need and not is_met and not request and (entry := related_answer(wordings, language, context)) is not None:
        return meaning.plus(Question("other", need, related=entry))
    if not (found.services or unknown):
        return meaning
    if need or language.describes_a_job(request) or (found.services and not found.is_a_guess):
        return meaning.plus(found)
    if is_a_name:
        return meaning.plus(replace(language.read_question("services", request, context), unlisted=True))
    # One odd word may be noise, or only the "dog" of "I'd like to bring my dog in".
    return meaning.plus(found) if found.services and turn.labelled("book") and len(unknown) > 1 else meaning


def related_answer(wordings: list[str], language: Language, context: Context) -> int | None:
    """The entry that roundabout words are probably after, when none answers them outright."""
    entries = [entry.ways_to_put_it for entry in context.faq]
    if not (scores := language.questions.scores(wordings, entries) if entries and language.questions else []):
        return None
    best, runner_up = sorted([*scores, 0.0], reverse=True)[:2]
    if best < _IS_RELATED or best - runner_up < _AHEAD_OF_THE_NEXT:
        return None
    pick = (wordings[0], context.faq, scores.index(best))
    is_another_thing = best < _IS_CLOSELY_RELATED and language.swaps_a_word(*pick)
    return None if is_another_thing or language.is_near_miss(*pick, True) else scores.index(best)


def need_in(
    wordings: list[str], language: Language, context: Context, refused: tuple[str, ...] = (), is_a_name: bool = False
) -> Need:
    services = [each for each in context.services if each.meets_needs and each.id not in refused]
    found = language.needs.fitting(wordings, services, is_a_name)
    return found if refused else met_for_them(found, max(wordings, key=len), language, context)
