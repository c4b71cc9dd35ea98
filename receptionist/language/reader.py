"""The one way from words to `Meaning`.

The model splits a turn into clauses, and says what each does and what role each word would have. The language's grammar
resolves the values that count. This file makes typed acts of both, and knows no language.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import cast

from calendar_core.constraints import ANY_DAY
from receptionist.language.classes import with_classes
from receptionist.language.interface import Language, language_for
from receptionist.language.meaning import (
    ASKING_A_NAME,
    NOTHING_IN_HAND,
    Act,
    Answer,
    Asked,
    Chat,
    Context,
    Danger,
    Details,
    Level,
    Meaning,
    Message,
    Move,
    Need,
    NotForUs,
    Question,
    Request,
    Steer,
    Task,
    Topic,
    Waitlist,
    When,
)
from receptionist.language.model.sentences import described
from receptionist.language.model.tagger import QUESTIONS, Tagged
from receptionist.language.particulars import with_particulars

MOST_CHARACTERS = 2000
_MOST_QUESTIONS = 3
_FAINT, _SURE, _CERTAIN = 0.4, 0.75, 0.9
_A_FEW_WORDS, _SET_PHRASE_WORDS = 4, 16
_WAIT_AT_START_SECONDS = 60.0
# An alarm needs good odds. A question costs the caller little, so it needs few.
_ALARM, _WORTH_ASKING, _IS_THE_OWNERS_CASE = 0.6, 0.25, 0.5
_FREE_TO_TELL = {*NOTHING_IN_HAND, Asked.SERVICE, Asked.INTAKE, Asked.MESSAGE, Asked.DANGER}

# In order of precedence: "I can't make it, could we move it?" is a move.
_TASKS: dict[str, Task] = {
    "move": "reschedule",
    "cancel": "cancel",
    "late": "late",
    "message": "message",
    "book": "book",
    "lookup": "lookup",
    "need": "book",
    "tell": "message",
}
_MOVES: dict[str, Move] = {
    "human": "human",
    "repeat": "repeat",
    "slower": "slower",
    "faster": "faster",
    "wait": "hold_on",
    "there": "presence",
    "restart": "start_over",
    "abandon": "abandon",
    "keep": "keep",
    "undo": "retraction",
    "bot": "are_you_a_bot",
    "hello": "greeting",
    "thanks": "thank_you",
    "bye": "goodbye",
}
_NOT_FOR_US = {
    "foreign": NotForUs("other_language"),
    "sales": NotForUs("sales"),
    "wrong": NotForUs("wrong_number"),
    "offtopic": NotForUs("off_topic"),
}


def read(text: str, context: Context) -> Meaning:
    return with_particulars(text, context, partial(with_classes, read=_read))


def _read(text: str, context: Context) -> Meaning:
    language = language_for(context.language)
    whole = language.tidy(text)
    is_cut = len(whole) > MOST_CHARACTERS
    words = f"{whole[: MOST_CHARACTERS // 2]} {whole[-MOST_CHARACTERS // 2 :]}" if is_cut else whole
    if not language.plain(words):
        return Meaning(words=words, unfinished=bool(words))  # only "um", or marks
    wish, rest = language.lift_waitlist(words) if context.asked != Asked.MESSAGE else (None, words)
    turn = language.tagger.tag(rest, context.asked)
    dangers = list(_danger(turn, whole, language, context))
    turn, further = _without_a_further_booking(turn, language, context)
    details, unfinished = language.read_details(turn, context)
    meaning = Meaning(words=words, unfinished=unfinished, may_be_misheard=len(words.split()) == 1).giving(
        **vars(details)
    )
    meaning = meaning.plus(*dangers, *further, *([Waitlist(wish)] if wish else []))
    if context.asked == Asked.MESSAGE:
        meaning = _while_taking_a_message(meaning, turn)
    elif not _is_just_a_name(meaning, turn, context):
        meaning = _with_questions(meaning, turn, language, context)
        meaning = _with_request(meaning, turn, language, context)
        meaning = meaning.plus(
            *(
                Message(each.label == "complain")
                for each in turn.labelled("complain", "tell")
                if each.confidence > (_SURE if meaning.task == "cancel" else 0.5)
            )
        )
    else:
        return meaning
    meaning = _with_steering(meaning, turn, language, context)
    if answer := language.read_answer(turn, meaning, context):
        # What was not read might have taken a yes back.
        meaning = meaning.plus(Answer("maybe", leans_to_yes=True) if is_cut and answer.value == "yes" else answer)
    meaning = _with_the_remainder(meaning, turn, language, context)
    return replace(meaning, doubtful=_is_doubtful(meaning, turn) and not language.named_task(turn.text))


def warm(context: Context) -> None:
    """Loads the models and learns the business's own words, so that no caller waits for it."""
    language = language_for(context.language)
    read("Hello", context)
    if model := language.sentences.get(_WAIT_AT_START_SECONDS):
        language.warm(context, model)
        for service in context.services:
            for words in (*map(str.lower, service.names), *described(service)):
                model.embed(words)


def _is_doubtful(meaning: Meaning, turn: Tagged) -> bool:
    is_unmet = Need() in meaning.acts or any(each.unlisted for each in meaning.all(Question))
    return meaning.says_nothing or is_unmet or any(each.confidence < _SURE for each in turn.clauses)


def _danger(turn: Tagged, whole: str, language: Language, context: Context) -> Iterator[Danger]:
    calm, _, urgent, life = turn.danger
    is_named = language.names_an_emergency(whole)
    # Where a day or a name was asked for, a faint sign is more often a mishearing.
    worth_asking = _WORTH_ASKING if context.asked in _FREE_TO_TELL else _ALARM
    level: Level | None = None
    if urgent + life >= _ALARM or (is_named and (calm < 0.8 or turn.labelled("foreign"))):
        level = "life" if life >= urgent or is_named else "urgent"
    elif 1 - calm >= worth_asking or is_named or language.names_a_warning_sign(whole):
        level = "possible"
    entries = (index for index, said in enumerate(context.urgent) if language.find_phrase(whole, said) is not None)
    if (advice := next(entries, None)) is not None:
        level = "life" if level == "life" else "urgent"
    elif level and context.urgent and (model := language.sentences.get()):
        said = model.embed(turn.text_of("life", "urgent", "possible") or turn.text)
        likeness = [max(float(model.embed(phrase) @ said) for phrase in entry) for entry in context.urgent]
        advice = likeness.index(max(likeness)) if max(likeness) >= _IS_THE_OWNERS_CASE + model.stricter_by else None
    if level:
        yield Danger(level, advice, language.is_about_a_vehicle(whole))


def _without_a_further_booking(turn: Tagged, language: Language, context: Context) -> tuple[Tagged, list[Request]]:
    """In "yes, and I'd like to book one for my son too", the son's booking changes nothing that was read back."""
    if context.asked != Asked.CONFIRM or not turn.labelled("book") or turn.clauses[0].label != "yes":
        return turn, []
    start = next(each.start for each in turn.clauses if each.label in ("book", "story", "need"))
    second, _ = language.read_details(turn.between(start, len(turn.words)), replace(context, asked=Asked.OPEN))
    is_further = "another" in second.cues or ("also" in second.cues and (second.for_name or second.for_relation))
    if not is_further or turn.labelled("no", "if", "fix", "undo", "maybe"):
        return turn, []
    return turn.between(0, start), [Request("book", then=second)]


def _is_just_a_name(meaning: Meaning, turn: Tagged, context: Context) -> bool:
    """A name can look like anything to the model: a price, a park or another language."""
    name = meaning.details.name
    return context.asked in ASKING_A_NAME and name is not None and len(turn.words) <= len(name.split())


def _while_taking_a_message(meaning: Meaning, turn: Tagged) -> Meaning:
    """All but an introduction, a filler or a remark to us is for staff, whatever it asks for."""
    details = meaning.details
    contact = Details(name=details.name, name_unsure=details.name_unsure, phone=details.phone, email=details.email)
    remarks = (*_MOVES, "yes", "no", "maybe", "chat", "message", *(["give"] if contact != Details() else []))
    is_for_staff = any(each.label not in remarks or each.end - each.start > 12 for each in turn.clauses)
    return meaning.giving(**vars(contact)).plus(*([Message()] if is_for_staff else []))


def _with_questions(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    asked = []
    surest = max((each.confidence for each in turn.labelled(*QUESTIONS)), default=0)
    for clause in (each for each in turn.labelled(*QUESTIONS) if each.confidence >= min(surest, 0.5)):
        parts = language.split_questions(clause.text)[:_MOST_QUESTIONS]
        labels = [clause.label] if len(parts) == 1 else [_question_label(part, language) for part in parts]
        asked += [(cast(Topic, label.removeprefix("ask.")), part) for label, part in zip(labels, parts, strict=True)]
    for clause in turn.labelled("give", "yes", "chat"):
        # "Seven thirty, and can somebody run me to work?"
        for part in language.split_questions(clause.text)[1:2]:
            if all(each.chance(*QUESTIONS) > 0.6 for each in language.tagger.tag(part, Asked.OPEN).clauses):
                asked.append((cast(Topic, _question_label(part, language).removeprefix("ask.")), part))
    if not asked and (topic := language.implied_topic(turn.text, turn.text_of("if"), meaning.details, context)):
        asked = [(topic, turn.text if topic == context.last_topic else "")]
        meaning = meaning.without(Details) if topic == context.last_topic else meaning
    for topic, text in asked[:_MOST_QUESTIONS]:
        question = language.read_question(topic, text, context)
        if question.topic in ("price", "duration") and not question.about.services:
            # "How much to get a cat fixed?", or "and how long does it take?"
            found = _need_in([text], language, context) if question.unlisted else Need()
            earlier = [service for each in meaning.all(Question) for service in each.about.services]
            if services := (() if found.is_a_guess else found.services) if question.unlisted else tuple(earlier):
                question = replace(question, about=replace(question.about, services=services), unlisted=False)
        meaning = meaning.plus(question)
    return meaning


def _question_label(text: str, language: Language) -> str:
    clauses = language.tagger.tag(text, Asked.OPEN).clauses
    return max(QUESTIONS, key=lambda label: sum(each.chance(label) * (each.end - each.start) for each in clauses))


def _with_request(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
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
    task = next((task for label, task in _TASKS.items() if label in labels), None)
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
    if is_open and task in (None, "book") and not details.services and not any(g.services for g in details.party):
        meaning = _with_need(meaning, turn, language, context)
        if meaning.one(Need) and all(each.confidence < _SURE for each in turn.labelled(*QUESTIONS)):
            # "Can't I just bring it in?" is part of the request.
            questions = [each for each in questions if each.topic != "other" or each.faq is not None]
            meaning = meaning.without(Question).plus(*questions)
        if meaning.all(Question) != questions:
            return meaning
    if services := _corrected_need(details, turn, language, context):
        return meaning.giving(services=services, change=None)
    if task is None or (not is_open and not turn.labelled(*_TASKS.keys() - {"need"})):
        return meaning
    if labels & _TASKS.keys() == {"need"} and context.services and not (meaning.one(Need) or meaning.one(Details)):
        return meaning
    request = Request(task, None, *which)
    if task == "book" and is_open and not details.repeat and (both := language.read_two_bookings(turn, context)):
        meaning, request = meaning.giving(**vars(both[0])), replace(request, then=both[1])
    return meaning.plus(request)


def _is_settled(turn: Tagged) -> bool:
    """The model is so sure of a question, a change or a complaint that no set phrase overrules it."""
    return any(each.confidence > _CERTAIN for each in turn.labelled(*QUESTIONS, "move", "cancel", "complain"))


def _task_labels(turn: Tagged, details: Details, context: Context, is_borne_out: bool) -> set[str]:
    """A faint guess at a task needs some word of appointments, or a value, to bear it out."""
    enough = 0.0 if is_borne_out else 0.5 if context.services else _SURE if details.when.is_named else _CERTAIN
    surest = max((each.confidence for each in turn.labelled(*_TASKS)), default=0)
    return {each.label for each in turn.clauses if each.confidence >= max(enough, min(surest, 0.6))}


def _is_a_wish_put_as_a_question(meaning: Meaning, turn: Tagged) -> bool:
    details, questions = meaning.details, meaning.all(Question)
    return (
        bool(questions and (details.repeat or (details.services and details.when.days)))
        and all(each.label == "ask.other" and each.confidence < 0.65 for each in turn.labelled(*QUESTIONS))
        and all(each.faq is None for each in questions)
    )


def _is_a_bare_time(details: Details, turn: Tagged) -> bool:
    is_short = len(turn.words) <= _A_FEW_WORDS and not turn.text.endswith("?")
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
    if not is_another_need or len(turn.words) <= _A_FEW_WORDS:
        return ()
    found = _need_in([turn.text_of("need", "story", "possible") or turn.text], language, context, details.not_services)
    return found.services if len(found.services) == 1 and not found.is_a_guess else ()


def _with_need(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    need, request = turn.text_of("need", "possible", "urgent"), turn.text_of("book", "give")
    whole = turn.text_of("need", "possible", "urgent", "book", "give", "story")
    names = language.plain(f"{meaning.details.name} {meaning.details.for_name} {meaning.details.unknown_staff}").split()
    names += [word for member in context.staff for name in member.names for word in language.plain(name).split()]
    unknown = [word for word in language.unknown_words(language.plain(need or request or whole)) if word not in names]
    is_only_a_story = not (need or request)
    if (
        not context.services
        or not (need or unknown)
        or (is_only_a_story and len(turn.labelled("story", "hello", "chat")) < len(turn.clauses))
    ):
        return meaning
    wordings = [need or request or whole, whole, *([] if need else [" ".join(unknown)])]
    found = _need_in(wordings, language, context, meaning.details.not_services)
    if not (found.services or unknown):
        return meaning
    if need or language.describes_a_job(request) or (found.services and not found.is_a_guess):
        return meaning.plus(found)
    if language.names_a_thing(request):
        return meaning.plus(replace(language.read_question("services", request, context), unlisted=True))
    return meaning.plus(found) if found.services and turn.labelled("book") else meaning  # or perhaps only noise


def _need_in(wordings: list[str], language: Language, context: Context, refused: tuple[str, ...] = ()) -> Need:
    return language.needs.fitting(
        wordings, [each for each in context.services if each.meets_needs and each.id not in refused]
    )


def _with_steering(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    words = language.plain(turn.text)
    moves = [_MOVES[each.label] for each in turn.labelled(*_MOVES) if each.confidence > _FAINT]
    moves += language.certain_moves(words) if context.asked != Asked.MESSAGE else []
    # The longer the turn, the likelier it is that a set phrase in it is a chance.
    sure = [each for each in turn.clauses if each.confidence >= (_SURE if len(turn.words) < 2 * _A_FEW_WORDS else 0.5)]
    move = language.set_phrase(words, context.asked) if len(turn.words) <= _SET_PHRASE_WORDS else None
    # With no word of an appointment, "cancel that" drops what we are doing.
    rivals = {*_TASKS, *QUESTIONS, "complain", "human"}
    if move in ("abandon", "goodbye") and not language.speaks_of_appointments(words.replace("cancel", "")):
        rivals = {*QUESTIONS, "move", "message", "tell", *(["cancel", "need", "complain"] if move == "goodbye" else [])}
    has_business = meaning.one(Details) or language.named_task(turn.text) or any(each.label in rivals for each in sure)
    # "Bye" outranks the model's "hello", but a "thanks" somewhere does not outrank its "say that again".
    if move in ("thank_you", "greeting") and (moves or sure):
        moves += [] if has_business else [move]
    elif move == "backchannel" or (move and move not in moves and not has_business):
        moves = [move, *(each for each in moves if each in ("thank_you", "greeting", "goodbye", "retraction"))]
        meaning = meaning.without(Request, Need, Question, Message)
    if set(moves) == {"greeting"} and len(turn.words) == 1 and (turn.text.endswith("?") or context.asked != Asked.OPEN):
        moves.append("presence")
    return meaning.plus(*map(Steer, dict.fromkeys(moves)))


def _is_most_of(turn: Tagged, label: str) -> bool:
    """Nobody is turned away for a few odd words."""
    theirs = turn.labelled(label)
    share = sum(each.end - each.start for each in theirs) / len(turn.words)
    return len(turn.words) > 1 and max(each.confidence for each in theirs) > (0.45 if share > 0.5 else _SURE)


def _with_the_remainder(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    """A turn that asks for nothing may still be one that the owner has an answer to, or be meant for someone else."""
    when = meaning.details.when
    has_details = meaning.details not in (Details(), Details(when=When(event=when.event)))
    is_idle = all(isinstance(act, Details) or act == Steer("greeting") for act in meaning.acts)
    acts: list[Act] = []
    is_open = is_idle and not has_details and context.asked in NOTHING_IN_HAND
    if is_open and (faq := language.find_answer(turn.text, context)) is not None:
        return meaning.plus(Question("other", turn.text, faq=faq))
    if not (meaning.task or meaning.one(Danger) or "not_me" in meaning.details.cues):
        strays = [_NOT_FOR_US[each.label] for each in turn.labelled(*_NOT_FOR_US) if _is_most_of(turn, each.label)]
        acts += [act for act in strays if act.why != "off_topic" or is_idle][:1]
    if turn.labelled("story", "offtopic", "late"):
        is_all = is_idle or (meaning.task in (None, "late") and not (meaning.one(Message) or meaning.one(Need)))
        when = language.read_when(turn.text, context) if is_all and not when.is_named else When()
        if when.is_named or len(turn.words) > _A_FEW_WORDS:
            acts.append(Chat(When() if when.unclear == "past_date" else when))
    elif len(turn.clauses) == 1 and not when.is_named and not meaning.one(Question):
        # "Saturday" in a complaint may be last Saturday, but today is today in any tense.
        mentioned = language.read_when(turn.text, context)
        acts += [Chat(mentioned)] if mentioned.is_named and context.now.date() in (mentioned.days or ANY_DAY) else []
    return meaning.plus(*acts)
