"""An inbound text, from its arrival to our reply: keywords, machines, caps, and which conversation it joins."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import col, select

from calendar_core.tables import Booking, new_id
from receptionist.agent.inputs import Said
from receptionist.business import Business
from receptionist.conversations import opting_out
from receptionist.conversations.reactions import own_words
from receptionist.conversations.text_answers import Answer, bare_key, read_answer, route
from receptionist.conversations.turns import Turn, TurnTaker, new_conversation
from receptionist.language.en import text_replies
from receptionist.language.meaning import Danger
from receptionist.language.text_replies import TextReplies
from receptionist.notifications.sms import Received
from receptionist.notifications.wording import text_of
from receptionist.store import customers, limits, open_questions
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.open_questions import OpenQuestion
from receptionist.store.outbox import Delivery, OutboxRow
from receptionist.store.tables import Conversation, InboxItem, PhoneLine, TurnRecord
from receptionist.store.waitlist import WaitlistOffer
from receptionist.tools import deliveries, inbox, notifying, reminders, text_budgets
from receptionist.tools.card_numbers import without_cards
from receptionist.tools.deliveries import REPLY
from receptionist.tools.recalls import RECALL

REMEMBERED_FOR = timedelta(days=14)  # the id of each inbound text
_LONGEST_NOTE = 3500
_URGENT_ONCE_IN = timedelta(hours=1)  # for a number that is past its cap
_OPTING = text_replies.OPT_OUT_KEYWORDS | text_replies.OPT_IN_KEYWORDS
_CONVERSATION_RESTS_AFTER = timedelta(hours=24)

LONGEST_TEXT = 1600


@dataclass(frozen=True)
class Heard:
    words: str  # without what it quotes of the thread
    is_from_a_machine: bool  # a reaction, or an automatic reply
    answer: Answer
    stop: opting_out.Stop | None = None


def receive(turns: TurnTaker, phone: str, body: str, message_id: str) -> str | None:
    """The reply, if there is to be one."""
    business = turns.business()
    heard = hear(turns.database, business, phone, body)
    with turns.database.write() as work:
        work.lock(f"texting:{phone}")
        if (earlier := _earlier_reply(work, phone, message_id)) is not None:
            return earlier
        if _needs_no_reply(work, phone, heard, message_id) or not _may_reply(work, business, phone, heard):
            work.commit()
            return None
        conversation = _conversation_with(work, phone) or new_conversation(work, business, "sms", phone, vouched=True)
        if about_stopping := opting_out.respond(work, phone, heard.stop, heard.answer.accepts):
            routed: Turn | Said = turns.take_aside(work, conversation, heard.words, message_id, about_stopping)
        else:
            routed = route(work, turns, conversation, heard.words, heard.answer, message_id)
        work.commit()
    return (turns.take(conversation.id, routed, message_id) if isinstance(routed, Said) else routed).text


def hear(database: Database, business: Business, phone: str, body: str, is_late: bool = False) -> Heard:
    """It has no side effects. The dialogue reads a text for itself, so the reader runs only where it may not get to."""
    replies = TextReplies(business.languages)
    with database.read() as work:
        words = None if replies.is_reaction(body) else own_words(work, phone, body)
        if words is None or replies.is_automatic(words):
            return Heard(body, True, Answer())
        questions = open_questions.open_for(work, phone)
        about = _time_put_to_them(work, questions[0]) if len(questions) == 1 else None
        is_stopped = deliveries.why_not_textable(work, business, phone) or not text_budgets.has_room(
            work, business, "chatter", phone
        )
        language = customers.language_on(work, business, phone)
    needs_reading = questions or is_stopped or is_late
    answer = read_answer(words, business, language, work.now, about) if needs_reading else bare_key(words)
    return Heard(words, False, answer, opting_out.asked_in(words, replies))


def note_reply(database: Database, business: Business, phone: str, words: str, message_id: str) -> tuple[str, str]:
    """The text to send, and the key of its status callback. A message that comes twice gets the same.

    A reply leaves in the webhook's answer. It gets an outbox row all the same, so that its failure is seen.
    """
    key = f"{REPLY}:{message_id}"
    with database.write() as work:
        work.lock(f"texting:{phone}")
        same = select(Delivery).join(OutboxRow, col(OutboxRow.id) == Delivery.outbox_id).where(OutboxRow.key == key)
        if earlier := work.session.exec(same).first():
            return earlier.body or words, earlier.callback_key
        arrived = select(Delivery.outbox_id).where(
            Delivery.phone == phone, col(Delivery.status).not_in(("unsent", "undelivered", "failed"))
        )
        is_first = work.session.exec(arrived.limit(1)).first() is None
        if is_first and "STOP" not in words and not customers.why_not_textable(work, phone):
            opt_out = text_of(business.speaking(customers.language_on(work, business, phone)), "text.opt_out")
            words = f"{words[: LONGEST_TEXT - len(opt_out) - 1]} {opt_out}"
        row = OutboxRow(kind="text", key=key, payload={"notice": REPLY}, due_at=work.now, created_at=work.now)
        row.state, row.attempts, row.first_tried_at, row.finished_at = "done", 1, work.now, work.now
        work.session.add(row)
        work.session.flush()
        body, callback_key = words[:LONGEST_TEXT], new_id()
        sent = {"outbox_id": row.id, "phone": phone, "body": body, "callback_key": callback_key, "status": "queued"}
        work.session.add(Delivery.model_validate(sent | {"updated_at": work.now}))
        work.commit()
    return body, callback_key


def _time_put_to_them(work: UnitOfWork, question: OpenQuestion) -> datetime | None:
    subject = work.session.get(WaitlistOffer, question.subject_id) or work.session.get(Booking, question.subject_id)
    return subject.start_at if subject and question.kind != RECALL else None


def _needs_no_reply(work: UnitOfWork, phone: str, heard: Heard, message_id: str) -> bool:
    """Twilio answers its own keywords, and blocks whatever we send to someone who has opted out."""
    is_a_repeat = not limits.spend(work, f"text:{message_id}", 1, REMEMBERED_FOR)
    if heard.is_from_a_machine:
        return True
    word = _keyword(heard.words)
    line = work.session.get(PhoneLine, phone)
    opted_out = line is not None and line.opted_out_at is not None
    # The carrier takes YES for START, but it knows nothing of an opt-out that was put in other words.
    is_yes = word == text_replies.YES_KEYWORD and opted_out and not opting_out.was_our_last_word(work, phone)
    is_opt_in, is_help = word in text_replies.OPT_IN_KEYWORDS or is_yes, word in text_replies.HELP_KEYWORDS
    if not (word in text_replies.OPT_OUT_KEYWORDS or is_help or is_opt_in or opted_out):
        return False
    if is_a_repeat:
        return True
    if is_opt_in:
        notifying.record_opt_in(work, phone)
    elif word in text_replies.OPT_OUT_KEYWORDS:
        notifying.record_opt_out(work, phone)
        if word == text_replies.CANCEL_KEYWORD:
            _ask_staff_to_ring(work, phone)
    elif not is_help and (heard.stop is None or heard.stop.is_also_about_a_visit):
        _leave_unanswered(work, phone, "They have opted out of texts", heard, "opt_out")
    return True


def has_arrived(work: UnitOfWork, message_id: str) -> bool:
    return limits.used(work, f"text:{message_id}") > 0


def take_missed(work: UnitOfWork, text: Received, heard: Heard) -> None:
    """It is too old to act on, since our question may have changed meanwhile. But an opt-out holds."""
    line = work.session.get(PhoneLine, text.sender)
    is_about_texts = heard.stop or _keyword(text.body) in _OPTING
    if is_about_texts and line and line.consent == notifying.BY_START and line.consent_at and line.consent_at > text.at:
        return  # they have opted in again since
    if _needs_no_reply(work, text.sender, heard, text.id):
        if (line := work.session.get(PhoneLine, text.sender)) and line.consent_at == work.now:
            line.consent_at = text.at  # a missed START, which a missed STOP may follow
        return
    if heard.stop:
        opting_out.opt_out(work, text.sender, heard.stop)
    else:
        _leave_unanswered(work, text.sender, "It came while the receptionist could not be reached", heard, "message")


def _keyword(body: str) -> str:
    return body.strip(" \t\r\n.!").upper()


def _leave_unanswered(work: UnitOfWork, phone: str, why: str, heard: Heard, kind: inbox.Kind) -> None:
    """Further texts join the open item, so that none is lost and a flood is still one item."""
    opening, body = f"{why}, so it was not answered. They wrote: ", heard.words
    if (
        (danger := heard.answer.meaning.one(Danger))
        and danger.level != "possible"
        and limits.spend(work, f"urgent-from:{phone}", 1, _URGENT_ONCE_IN)
    ):
        opting_out.tell_staff(work, phone, opening + body, "urgent")
        return
    theirs = select(InboxItem).where(InboxItem.phone == phone, col(InboxItem.done_at).is_(None))
    item = work.session.exec(theirs.where(col(InboxItem.text).startswith(opening, autoescape=True))).first()
    words = without_cards(body.replace("\x00", "")[:_LONGEST_NOTE])
    if item is None:
        opting_out.tell_staff(work, phone, opening + body, kind)
    elif len(item.text) < _LONGEST_NOTE and words not in item.text.removeprefix(opening).splitlines():
        item.text += f"\n{words}"


def _ask_staff_to_ring(work: UnitOfWork, phone: str) -> None:
    """About each visit that they were reminded of, or else about their next."""
    coming = customers.coming_bookings(work, phone)
    reminded = {question.subject_id for question in open_questions.open_for(work, phone)}
    meant: list[Booking] = [booking for booking in coming if booking.id in reminded] or list(coming[:1])
    flagged = reminders.may_want_to_cancel(work, [booking.id for booking in meant])
    text = "Texted CANCEL, which stops all our texts. Nothing was cancelled. Ring them to ask what they meant."
    for booking in meant:
        booking.acknowledged_at = None
        if booking.id not in flagged:
            note = inbox.LeaveForStaff(
                kind="cancel_unclear", text=text, name=booking.name, phone=phone, booking_id=booking.id
            )
            inbox.add_item(work, note, "caller")


def _earlier_reply(work: UnitOfWork, phone: str, message_id: str) -> str | None:
    """What this message was told when it first came, even if that ended its conversation."""
    theirs = select(Conversation.id).where(Conversation.channel == "sms", Conversation.phone == phone)
    same = (col(TurnRecord.conversation_id).in_(theirs), TurnRecord.request_key == message_id)
    return work.session.exec(select(TurnRecord.reply_text).where(*same)).first()


def _may_reply(work: UnitOfWork, business: Business, phone: str, heard: Heard) -> bool:
    """Replies cost money like any text, and the other end may be a machine that answers every one."""
    if line := work.session.get(PhoneLine, phone):
        line.unreachable = None  # it has just sent one
    obstacle = deliveries.why_not_textable(work, business, phone)
    if obstacle in (None, customers.MAY_WANT_NO_TEXTS):
        is_expected = open_questions.open_for(work, phone) or customers.coming_bookings(work, phone)
        obstacle = text_budgets.spend(work, business, "reply" if is_expected else "chatter", phone)
    if obstacle and heard.stop:
        opting_out.opt_out(work, phone, heard.stop)  # there is no way to ask
    elif obstacle:
        _leave_unanswered(work, phone, obstacle, heard, "text_failed")
    return obstacle is None


def _conversation_with(work: UnitOfWork, phone: str) -> Conversation | None:
    """A number has one conversation by text at a time. It comes locked."""
    recent = select(Conversation).where(
        Conversation.channel == "sms",
        Conversation.phone == phone,
        Conversation.updated_at > work.now - _CONVERSATION_RESTS_AFTER,
        col(Conversation.ended_at).is_(None),
    )
    conversation = work.session.exec(recent.order_by(col(Conversation.updated_at).desc())).first()
    if conversation:
        work.lock(f"conversation:{conversation.id}")
        work.session.refresh(conversation)
    return conversation
