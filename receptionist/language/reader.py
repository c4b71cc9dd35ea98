"""The one way from words to `Meaning`.

The model splits a turn into clauses, and says what each does and what role each word would have. The language's grammar
resolves the values that count. This file makes typed acts of both, and knows no language.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from calendar_core.constraints import ANY_DAY
from receptionist.language.audiences import with_their_service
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
    Waitlist,
    When,
)
from receptionist.language.model.tagger import A_FEW_WORDS, FAINT, QUESTIONS, SURE, Tagged
from receptionist.language.owner_answers import with_its_answer
from receptionist.language.particulars import with_particulars
from receptionist.language.questions import about_the_need, with_plain_requests, with_questions
from receptionist.language.requests import TASKS, with_request

MOST_CHARACTERS = 2000
_SET_PHRASE_WORDS = 16
_WAIT_AT_START_SECONDS = 60.0
# An alarm needs good odds. A question costs the caller little, so it needs few.
_ALARM, _IS_THE_OWNERS_CASE = 0.6, 0.45
_BESIDE_AN_EXCUSE = 0.35
_FREE_TO_TELL = {*NOTHING_IN_HAND, Asked.SERVICE, Asked.INTAKE, Asked.MESSAGE, Asked.DANGER}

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
    meaning, language = (
        with_particulars(text, context, partial(with_classes, read=_read)),
        language_for(context.language),
    )
    words = meaning.words[:MOST_CHARACTERS]
    return replace(meaning, remarks=language.read_remarks(words), for_whom=language.for_whom(words))


def _read(text: str, context: Context) -> Meaning:
    language = language_for(context.language)
    whole = language.tidy(text)
    is_cut = len(whole) > MOST_CHARACTERS
    words = f"{whole[: MOST_CHARACTERS // 2]} {whole[-MOST_CHARACTERS // 2 :]}" if is_cut else whole
    if not language.plain(words):
        return Meaning(words=words, unfinished=bool(words))  # only "um", or marks
    wish, rest = language.lift_waitlist(words) if context.asked != Asked.MESSAGE else (None, words)
    turn = with_plain_requests(language.tagger.tag(rest, context.asked), language, context)
    if context.last_topic == "price" and len(turn.words) <= 2 * A_FEW_WORDS:
        turn = turn.relabelled(turn.labelled("complain"), "chat")  # a grumble at a price is no complaint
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
        meaning = with_questions(meaning, turn, language, context)
        meaning = with_their_service(with_request(meaning, turn, language, context), turn.text, language, context)
        meaning = about_the_need(meaning, language, context)
        meaning = meaning.plus(
            *(
                Message(each.label == "complain")
                for each in turn.labelled("complain", "tell")
                if each.confidence > (SURE if meaning.task == "cancel" else 0.5)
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


def is_foreign(text: str, context: Context) -> bool:
    return _NOT_FOR_US["foreign"] in read(text, context).acts


def warm(context: Context) -> None:
    """Loads the models and learns the business's own words, so that no caller waits for it."""
    language = language_for(context.language)
    language.sentences.get(_WAIT_AT_START_SECONDS)
    read("Hello", context)
    language.matcher.warm(context.services, context.faq)


def _is_doubtful(meaning: Meaning, turn: Tagged) -> bool:
    is_unmet = meaning.one(Need) is not None or any(each.unlisted for each in meaning.all(Question))
    return meaning.says_nothing or is_unmet or any(each.confidence < SURE for each in turn.clauses)


def _danger(turn: Tagged, whole: str, language: Language, context: Context) -> Iterator[Danger]:
    calm, _, urgent, life = turn.danger
    is_named = language.names_an_emergency(whole)
    # Where a day or a name was asked for, a faint sign is more often a mishearing.
    worth_asking = language.danger_worth_asking if context.asked in _FREE_TO_TELL else _ALARM
    if turn.labelled("cancel", "move") and not turn.labelled("possible", "urgent", "life", "need"):
        worth_asking = max(worth_asking, _BESIDE_AN_EXCUSE)  # a reason for not coming often sounds dire
    level: Level | None = None
    if urgent + life >= _ALARM or (is_named and (calm < 0.6 or turn.labelled("foreign"))):
        # The emergency number sends no vet.
        level = "life" if life >= urgent or (is_named and not language.is_about_an_animal(whole)) else "urgent"
    elif 1 - calm >= worth_asking or is_named or language.names_a_warning_sign(whole):
        level = "possible"
    entries = (index for index, said in enumerate(context.urgent) if language.find_phrase(whole, said) is not None)
    if (advice := next(entries, None)) is not None:
        level = "life" if level == "life" else "urgent"
    elif level and context.urgent and (model := language.sentences.get()):
        said = model.embed(turn.text_of("life", "urgent", "possible") or turn.text)
        told = zip_longest(context.urgent, context.advice)
        likeness = [max(float(model.embed(each) @ said) for each in (*entry, its) if each) for entry, its in told]
        advice = likeness.index(max(likeness)) if max(likeness) >= _IS_THE_OWNERS_CASE + model.stricter_by else None
    if level:
        yield Danger(level, advice, language.is_about_a_vehicle(whole))


def _without_a_further_booking(turn: Tagged, language: Language, context: Context) -> tuple[Tagged, list[Request]]:
    """In "yes, and I'd like to book one for my son too", the son's booking changes nothing that was read back."""
    if context.asked != Asked.CONFIRM or not (turn.labelled("book", "fix") and turn.labelled("yes")):
        return turn, []
    after_the_yes = [each for each in turn.clauses if each.start > turn.labelled("yes")[0].start]
    start = next((each.start for each in after_the_yes if each.label in ("book", "fix", "story", "need")), None)
    if start is None or turn.labelled("no", "if", "undo", "maybe"):
        return turn, []
    second, _ = language.read_details(turn.between(start, len(turn.words)), replace(context, asked=Asked.OPEN))
    is_for_another = bool(second.for_name or second.for_relation) and bool(second.cues & {"also", "right_after"})
    corrections = [each for each in after_the_yes if each.label == "fix"]
    # The model may take the further booking itself for a correction, but nothing beside it may be one.
    is_further = ("another" in second.cues and len(corrections) + len(turn.labelled("book")) == 1) or (
        ("another" in second.cues or is_for_another) and not corrections
    )
    if not is_further:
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


def _with_steering(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    words = language.plain(turn.text)
    if len(turn.words) > 1 and (lone := language.lone_pleasantry(words, context.asked)):
        return meaning.without(Request, Need, Question, Message, Details).plus(Steer(lone))
    moves = [_MOVES[each.label] for each in turn.labelled(*_MOVES) if each.confidence > FAINT]
    moves += language.certain_moves(words) if context.asked != Asked.MESSAGE else []
    # The longer the turn, the likelier it is that a set phrase in it is a chance.
    sure = [each for each in turn.clauses if each.confidence >= (SURE if len(turn.words) < 2 * A_FEW_WORDS else 0.5)]
    move = language.set_phrase(words, context.asked) if len(turn.words) <= _SET_PHRASE_WORDS else None
    # With no word of an appointment, "cancel that" drops what we are doing.
    rivals = {*TASKS, *QUESTIONS, "complain", "human"}
    if move in ("abandon", "goodbye") and not language.speaks_of_appointments(words.replace("cancel", "")):
        rivals = {*QUESTIONS, "move", "message", "tell", *(["cancel", "need", "complain"] if move == "goodbye" else [])}
    has_details = meaning.one(Details) and (move, meaning.details) != ("goodbye", Details(cues=frozenset({"later"})))
    has_business = has_details or language.named_task(turn.text) or any(each.label in rivals for each in sure)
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
    return len(turn.words) > 1 and max(each.confidence for each in theirs) > (0.45 if share > 0.5 else SURE)


def _name_out_of_turn(turn: Tagged, language: Language, context: Context) -> str | None:
    """A name is in no language. Capitals show one, and so does a caller who has been understood until now."""
    words = [word for word in turn.words if len(word) > 3 or word.istitle()]  # without "de la" or "van der"
    if not 1 < len(words) <= A_FEW_WORDS or set(turn.text) & set(",?!"):
        return None
    if all(map(str.istitle, words)):
        return turn.text.rstrip(".")
    if context.asked in NOTHING_IN_HAND or len(turn.words) > 2:
        return None
    return language.read_details(language.tagger.tag(turn.text, Asked.NAME), replace(context, asked=Asked.NAME))[0].name


def _mentioned(turn: Tagged, language: Language, context: Context) -> When:
    when = language.read_when(turn.text, context)
    return When() if when.unclear == "past_date" else when


def _with_the_remainder(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    """A turn that asks for nothing may still be one that the owner has an answer to, or be meant for someone else."""
    when = meaning.details.when
    has_details = meaning.details not in (Details(), Details(when=When(event=when.event)))
    is_idle = all(isinstance(act, Details) or act == Steer("greeting") for act in meaning.acts)
    acts: list[Act] = []
    is_open = is_idle and not has_details and context.asked in NOTHING_IN_HAND
    if is_open and context.faq:
        question = with_its_answer(Question("other", turn.text), turn, range(len(turn.words)), language, context)
        if question.faq is not None:
            return meaning.plus(question)
    if not (meaning.task or meaning.one(Danger) or "not_me" in meaning.details.cues):
        strays = [_NOT_FOR_US[each.label] for each in turn.labelled(*_NOT_FOR_US) if _is_most_of(turn, each.label)]
        if _NOT_FOR_US["foreign"] in strays and (name := _name_out_of_turn(turn, language, context)):
            return meaning.giving(name=name)
        has_found_us = context.asked == Asked.ANYTHING_ELSE and len(turn.words) > 2 * A_FEW_WORDS
        strays = [act for act in strays if not (act.why == "wrong_number" and has_found_us)]
        acts += [act for act in strays if act.why != "off_topic" or is_idle][:1]
    unnamed = replace(meaning.details, name=None, name_unsure=False, staff=None, cues=frozenset(), when=When())
    only_a_name = unnamed == Details() and not when.is_named
    asks_nothing = all(isinstance(act, Details) or act in (Steer("greeting"), Answer("yes")) for act in meaning.acts)
    if asks_nothing and only_a_name and not acts and context.asked in NOTHING_IN_HAND:
        # With nothing else to go on, even a faint guess that the words are for staff is better than "pardon?".
        if for_staff := [each for each in turn.labelled("tell", "complain") if each.end - each.start > A_FEW_WORDS]:
            return meaning.plus(Message(for_staff[0].label == "complain" and for_staff[0].confidence > FAINT))
        told = [each for each in turn.clauses if each.label not in ("hello", "chat", "give", "yes", "no", "offtopic")]
        if sum(each.end - each.start for each in told) > A_FEW_WORDS * (1 if turn.labelled("need") else 2) - 1:
            return meaning.plus(Chat(_mentioned(turn, language, context), may_be_business=True))
    if turn.labelled("story", "offtopic", "late") or (is_idle and turn.labelled("need")):
        is_all = is_idle or (meaning.task in (None, "late") and not (meaning.one(Message) or meaning.one(Need)))
        when = _mentioned(turn, language, context) if is_all and not when.is_named else When()
        if when.is_named or len(turn.words) > A_FEW_WORDS:
            acts.append(Chat(when))
    elif len(turn.clauses) == 1 and not when.is_named and not meaning.one(Question):
        # "Saturday" in a complaint may be last Saturday, but today is today in any tense.
        mentioned = language.read_when(turn.text, context)
        acts += [Chat(mentioned)] if mentioned.is_named and context.now.date() in (mentioned.days or ANY_DAY) else []
    return meaning.plus(*acts)
