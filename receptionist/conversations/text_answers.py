"""A yes or a no to a reminder, a recall, an offer or an alert: reading it, finding its question, and acting on it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from string import ascii_lowercase

from calendar_core.tables import Booking
from receptionist.agent import tasks
from receptionist.agent.context import context_for
from receptionist.agent.inputs import Said
from receptionist.agent.questions import answer_all
from receptionist.agent.reply import Phrase, Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Option, Search, State
from receptionist.business import Business
from receptionist.business.variants import Key
from receptionist.conversations.turns import Turn, TurnTaker, state_for
from receptionist.language.meaning import Asked, Danger, Meaning, Waitlist
from receptionist.language.phrasing import Words, words_of
from receptionist.language.reader import read
from receptionist.language.text_replies import TextReplies
from receptionist.store import customers, open_questions
from receptionist.store.database import UnitOfWork
from receptionist.store.open_questions import OpenQuestion
from receptionist.store.tables import Conversation
from receptionist.tools import recalls, reminders, waitlist
from receptionist.tools.alerting import URGENT, answer_alert
from receptionist.tools.context import ToolContext
from receptionist.tools.recalls import RECALL
from receptionist.tools.reminders import ACKNOWLEDGED, REMINDER
from receptionist.tools.waitlist import answer_offer

# (context, subject_id, accepted) -> the reply. It runs in the turn's transaction, as the number that texted.
Answerer = Callable[[ToolContext, str, bool], str]

ANSWERERS: dict[str, Answerer] = {waitlist.KIND: answer_offer, URGENT: answer_alert}  # by kind of question

_DECLINES = ("2", "two", "no", "n", "no thanks")  # in a question that an earlier release left open
_TAKE_NO_DIGIT = (Asked.SERVICE, Asked.STAFF, Asked.NAME, Asked.SPELL_NAME)
_STILL_TALKING = timedelta(minutes=15)
_LISTED_AT_ONCE = 5
_WHICH = "which"  # kept beside the dialogue's state, whose next save wipes it
_DIALOGUE = "dialogue"
_GREETING = ("greeting", "disclosure", "hello_by_name")

_KEY = re.compile(r"\W*([12])(?![\w:/]|[.-]\d)[\s\W]*?(?=\w|$)")


@dataclass(frozen=True)
class Answer:
    accepts: bool | None = None
    is_key: bool = False  # the 1 or 2 that we asked for, perhaps with a word of thanks
    meaning: Meaning = field(default_factory=Meaning)


def bare_key(words: str) -> Answer:
    found = _KEY.fullmatch(words)
    return Answer(found[1] == "1", is_key=True) if found else Answer()


def _key_in_words(wording: Words, key: str) -> str:
    return wording("reply.yes" if key == "1" else "reply.no")


def read_answer(words: str, business: Business, language: str, now: datetime, about: datetime | None) -> Answer:
    """It runs the reader, so never in a transaction. A yes may repeat `about`, the time that was put to them."""
    context = replace(context_for(business, State(language=language), now, words), asked=Asked.YES_NO)
    wording = words_of(business.speaking(context.language))
    keys = dict.fromkeys((*wording("reply.one").split(", "), "✅", "👌"), "1")
    keys |= dict.fromkeys(wording("reply.two").split(", "), "2")
    if (bare := bare_key(keys.get(words.strip(" .!").casefold(), words))).is_key:
        return bare
    if about:
        wall = about.astimezone(business.zone)
        context = replace(context, pending_date=wall.date(), pending_time=wall.time())
    key = _KEY.match(words)
    if key and TextReplies(business.languages).makes_a_time_or_count(words[key.end() :]):
        key = None
    # "1, thanks" is read as "yes, thanks", so that a condition after it counts as it does anywhere.
    meaning = read(f"{_key_in_words(wording, key[1])}, {words[key.end() :]}" if key else words, context)
    wants_more = meaning.one(Danger) or meaning.one(Waitlist) or "human" in meaning.moves
    if meaning.answer == "yes" and meaning.task in (None, "book") and not wants_more:
        return Answer(True, bool(key), meaning)
    # "No, move it to Friday" says what to do, and the dialogue does it.
    if meaning.answer == "no" and (meaning.task is None or key) and not (wants_more or meaning.details.services):
        return Answer(False, bool(key), meaning)
    return Answer(meaning=meaning)


def route(
    work: UnitOfWork, turns: TurnTaker, conversation: Conversation, body: str, answer: Answer, key: str
) -> Turn | Said:
    """The turn, if it was taken here; otherwise what the dialogue is to hear."""
    phone, accepts = conversation.phone or "", answer.accepts
    take = partial(turns.take_aside, work, conversation, body, key)
    questions = open_questions.open_for(work, phone)
    which = conversation.state.get(_WHICH)
    if which and (chosen := which["choices"].get(body.strip(" \t\r\n.,!()\"'“”").casefold())):
        if chosen == [_DIALOGUE]:
            return Said(which["word"])
        meant = [question for question in questions if _name(question) in chosen]
        return take(partial(_answer, meant, Answer(which.get("accepts", which["word"] not in _DECLINES))))
    state = state_for(conversation) or State()
    unanswered = [question for question in questions if question.kind != ACKNOWLEDGED]
    if accepts is None or not questions:
        return Said(body)
    is_fresh = not which and conversation.updated_at > work.now - _STILL_TALKING
    spoke_last = is_fresh and all(question.asked_at < conversation.updated_at for question in questions)
    # "Which service?" cannot be answered with a 1.
    is_waiting = _dialogue_waits(state) and not (answer.is_key and not state.menu and state.asked in _TAKE_NO_DIGIT)
    if is_waiting and (spoke_last or not unanswered):
        return Said(body)
    if not answer.is_key and (not unanswered or (spoke_last and _ends_a_chat(state, answer, body))):
        return Said(body)
    # A 2 may take back a 1, so it can also be about what has been confirmed.
    possible = (unanswered or questions) if accepts else questions
    if len(possible) == 1 and not is_waiting:
        return take(partial(_answer, possible, answer))
    wording = words_of(turns.business().speaking(state.language))
    choices, words = _which(wording, possible[:_LISTED_AT_ONCE], is_waiting, accepts)
    turn = take(partial(_tell, words, Asked.WHICH_TEXT))
    word = ("1" if accepts else "2") if answer.is_key else _key_in_words(wording, "1" if accepts else "2")
    conversation.state = conversation.state | {_WHICH: {"word": word, "accepts": accepts, "choices": choices}}
    return turn


def _ends_a_chat(state: State, answer: Answer, body: str) -> bool:
    """Such as "no", "yes" or "ok, thanks" after "anything else?"; but not "yes, book it"."""
    if state.last_reply is None:
        return False
    is_slight = len(body.split()) <= 2 and state.asked == Asked.ANYTHING_ELSE
    return not answer.accepts or is_slight or bool(answer.meaning.moves & {"thank_you", "goodbye"})


def _which(
    wording: Words, questions: Sequence[OpenQuestion], or_dialogue: bool, accepted: bool
) -> tuple[dict[str, list[str]], str]:
    """Letters, because another digit would be as doubtful as the first."""
    options = [(_name(question), question.label) for question in questions]
    options += [(_DIALOGUE, wording("reply.last_question"))] * or_dialogue
    lettered = list(zip(ascii_lowercase, options, strict=False))
    choices = {letter: [name] for letter, (name, _) in lettered}
    lines = [wording("reply.choice", letter=letter.upper(), label=label) for letter, (_, label) in lettered]
    if accepted and not or_dialogue and all(question.kind in (REMINDER, ACKNOWLEDGED) for question in questions):
        choices |= {word: [name for name, _ in options] for word in wording("reply.every_one").split(", ")}
        lines.append(wording("reply.confirm_all"))
    return choices, wording("reply.which", choices=", ".join(lines[:-1]), last=lines[-1])


def _answer(questions: Sequence[OpenQuestion], answer: Answer, scene: Scene) -> Reply:
    told: list[Phrase] = []
    accepted = bool(answer.accepts)
    if scene.state.asked == Asked.SERVICE and any(question.kind == waitlist.KIND for question in questions):
        scene.drop_task()  # it began as a try at taking the offer
    for question in questions:
        if question.kind == RECALL:
            return _answer_recall(scene, question, accepted)
        if question.kind not in (REMINDER, ACKNOWLEDGED):
            open_questions.withdraw(scene.tools.work, question.kind, question.subject_id)
            told.append(phrase("owner_text", text=ANSWERERS[question.kind](scene.tools, question.subject_id, accepted)))
        elif accepted:
            told.append(_confirm_visit(scene, question))
        elif reply := _offer_to_change(scene, question):
            return reply
    scene.phrases += told or [phrase("reply.no_longer_open")]
    answer_all(scene, answer.meaning)
    if _dialogue_waits(scene.state) and (last := scene.state.last_reply):
        # The next yes goes to the dialogue, so its question must be the last thing that they read.
        again = [said for said in last.phrases if said.key not in _GREETING]
        return last.model_copy(update={"phrases": [*scene.phrases, *again]})
    return Reply(phrases=scene.phrases, asked=Asked.ANYTHING_ELSE)


def _confirm_visit(scene: Scene, question: OpenQuestion) -> Phrase:
    work, visit = scene.tools.work, _take_up(scene, question)
    if not visit:
        return phrase("reply.no_longer_open")
    label = reminders.label_of(scene.business, visit[0])
    if any(booking.displacement not in (None, "kept") for booking in visit):
        return phrase("reply.cannot_keep", label=label)
    reminders.acknowledge(scene.tools, reminders.Acknowledge(booking_ids=tuple(booking.id for booking in visit)))
    open_questions.ask(
        work, question.phone, reminders.ACKNOWLEDGED, question.subject_id, question.label, question.expires_at
    )
    scene.reach("answered")
    return phrase("reply.confirmed", label=label)


def _offer_to_change(scene: Scene, question: OpenQuestion) -> Reply | None:
    """Hands the booking to the dialogue, where cut-offs and read-backs apply as ever."""
    visit = _take_up(scene, question)
    if not visit:
        return None
    for booking in visit:
        booking.acknowledged_at = None
    scene.drop_task()
    staff = scene.staff_names([booking.staff for booking in visit])
    scene.say("have_booking", what=scene.describe(visit), staff=staff, start=scene.promised(visit[0]))
    scene.say("reply.move_or_cancel")  # by key, because the word "cancel" on its own would unsubscribe them
    reply = scene.state.last_reply = scene.ask(Asked.OPEN, None)
    scene.state.paused = None
    scene.state.menu = {"1": Option(intent="reschedule"), "2": Option(intent="cancel")}
    return reply


def _take_up(scene: Scene, question: OpenQuestion) -> list[Booking]:
    """The visit, which "it" now refers to. Empty if it is no longer this number's."""
    work = scene.tools.work
    scene.tools.diary.begin_write()
    open_questions.withdraw(work, question.kind, question.subject_id)
    booking = work.session.get_one(Booking, question.subject_id)
    customer = customers.customer_of(work, booking)
    visit = next((each for each in reminders.visits_with(work, scene.business, booking) if booking in each), [])
    if customer is None or customer.phone != question.phone or booking.start_at != question.expires_at or not visit:
        return []
    scene.unlock(visit)
    scene.state.in_mind = [part.id for part in visit]
    owner = customers.owner_of(work, question.phone)
    if owner and not scene.business.privacy.discreet:
        scene.state.caller.name = scene.state.caller.name or owner.name
    return visit


def _answer_recall(scene: Scene, question: OpenQuestion, accepted: bool) -> Reply:
    """A yes hands the dialogue the same appointment again, where a read-back applies as ever. A no ends such texts."""
    work, business = scene.tools.work, scene.business
    open_questions.withdraw(work, question.kind, question.subject_id)
    last = work.session.get_one(Booking, question.subject_id)
    customer = customers.customer_of(work, last)
    if customer is None or customer.phone != question.phone:
        scene.say("reply.no_longer_open")
        return scene.ask(Asked.OPEN, None)
    if not accepted:
        customer.recalls_agreed_at = None
        scene.say("recall.ended")
        return scene.ask(Asked.ANYTHING_ELSE, None)
    base = business.service(Key.of(last.service).service)
    extras = [each for each in Key.of(last.service).add_ons if (s := business.service(each)) and recalls.interval_of(s)]
    services = [last.service] if base and recalls.interval_of(base) else extras
    owner = customers.owner_of(work, question.phone)
    is_other = owner is not None and owner.id != customer.id
    scene.drop_task()
    scene.state.caller.name = scene.state.caller.name or (owner or customer).name
    search = Search(browse="spread")
    scene.state.task = BookTask(
        services=services, search=search, for_other=is_other, for_name=customer.name if is_other else None
    )
    scene.state.last_reply = tasks.advance(scene)
    return scene.state.last_reply


def _tell(words: str, asked: Asked, scene: Scene) -> Reply:
    scene.say("owner_text", text=words)
    return Reply(phrases=scene.phrases, asked=asked)


def _dialogue_waits(state: State) -> bool:
    return state.task is not None or bool(state.menu)


def _name(question: OpenQuestion) -> str:
    return f"{question.kind}:{question.subject_id}"
