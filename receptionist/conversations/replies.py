"""A yes or a no in answer to a text of ours: which question it answers, and asking when that is in doubt."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from string import ascii_lowercase

from receptionist.agent.inputs import Said
from receptionist.agent.questions import answer_all
from receptionist.agent.reply import Phrase, Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import State
from receptionist.conversations import opting_out, recall_replies, reminder_replies
from receptionist.conversations.answers import Answer, key_in_words
from receptionist.conversations.texts import Heard
from receptionist.conversations.turn import Turn
from receptionist.conversations.turns import TurnTaker, state_for
from receptionist.language.meaning import Asked
from receptionist.language.phrasing import Words, words_of
from receptionist.store import open_questions
from receptionist.store.database import UnitOfWork
from receptionist.store.open_questions import OpenQuestion
from receptionist.store.tables import Conversation
from receptionist.tools import waitlist
from receptionist.tools.alerting import URGENT, answer_alert
from receptionist.tools.context import ToolContext
from receptionist.tools.recalls import RECALL
from receptionist.tools.reminders import ACKNOWLEDGED, REMINDER
from receptionist.tools.waitlist_offers import answer_offer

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


def route(work: UnitOfWork, turns: TurnTaker, conversation: Conversation, heard: Heard, key: str) -> Turn | Said:
    """The turn, if it was taken here; otherwise what the dialogue is to hear."""
    phone, body, answer, accepts = conversation.phone or "", heard.words, heard.answer, heard.answer.accepts
    take = partial(turns.take_aside, work, conversation, body, key)
    if about_stopping := opting_out.respond(work, phone, heard.stop, accepts):
        return take(about_stopping)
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
    word = ("1" if accepts else "2") if answer.is_key else key_in_words(wording, "1" if accepts else "2")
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
            return recall_replies.answer(scene, question, accepted)
        if question.kind not in (REMINDER, ACKNOWLEDGED):
            open_questions.withdraw(scene.tools.work, question.kind, question.subject_id)
            told.append(phrase("owner_text", text=ANSWERERS[question.kind](scene.tools, question.subject_id, accepted)))
        elif accepted:
            told.append(reminder_replies.confirm(scene, question))
        elif reply := reminder_replies.offer_to_change(scene, question):
            return reply
    scene.phrases += told or [phrase("reply.no_longer_open")]
    answer_all(scene, answer.meaning)
    if _dialogue_waits(scene.state) and (last := scene.state.last_reply):
        # The next yes goes to the dialogue, so its question must be the last thing that they read.
        again = [said for said in last.phrases if said.key not in _GREETING]
        return last.model_copy(update={"phrases": [*scene.phrases, *again]})
    return Reply(phrases=scene.phrases, asked=Asked.ANYTHING_ELSE)


def _tell(words: str, asked: Asked, scene: Scene) -> Reply:
    scene.say("owner_text", text=words)
    return Reply(phrases=scene.phrases, asked=asked)


def _dialogue_waits(state: State) -> bool:
    return state.task is not None or bool(state.menu)


def _name(question: OpenQuestion) -> str:
    return f"{question.kind}:{question.subject_id}"
