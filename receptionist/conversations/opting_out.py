"""A request to stop texting that is not one of the carrier's keywords, so that only we can honour it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sqlmodel import col, select

from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.language.meaning import Asked
from receptionist.language.text_replies import TextReplies
from receptionist.store import customers
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Conversation, PhoneLine, TurnRecord
from receptionist.tools import inbox, notifying
from receptionist.tools.card_numbers import without_cards

_OPTED_OUT, _ASKED = Asked.OPTED_OUT, Asked.STOP_TEXTS


@dataclass(frozen=True)
class Stop:
    words: str
    is_plain: bool
    is_also_about_a_visit: bool


def asked_in(words: str, replies: TextReplies) -> Stop | None:
    wish = replies.wish_to_stop(words)
    return Stop(words, wish == "plain", replies.is_also_about_a_visit(words)) if wish else None


def respond(work: UnitOfWork, phone: str, wish: Stop | None, agrees: bool | None) -> Callable[[Scene], Reply] | None:
    """None unless the words ask us to stop, or answer our question whether to."""
    line = work.session.get(PhoneLine, phone)
    was_asked = line is not None and line.stop_asked_at is not None
    is_an_answer = was_asked and agrees is not None and _last_asked(work, phone) == _ASKED
    if (wish and (wish.is_plain or was_asked)) or (is_an_answer and agrees):
        return partial(_stop, phone, wish)
    if wish:
        return partial(_ask, phone)
    return partial(_go_on, phone) if is_an_answer else None


def opt_out(work: UnitOfWork, phone: str, wish: Stop | None) -> None:
    notifying.record_opt_out(work, phone)
    if wish and wish.is_also_about_a_visit:
        tell_staff(
            work, phone, f"Asked us to stop texting, so the rest was not acted on. They wrote: {wish.words}", "message"
        )


def was_our_last_word(work: UnitOfWork, phone: str) -> bool:
    return _last_asked(work, phone) == _OPTED_OUT


def tell_staff(work: UnitOfWork, phone: str, text: str, kind: inbox.Kind = "opt_out") -> None:
    """Of a text that could not be answered."""
    coming, owner = customers.coming_bookings(work, phone), customers.owner_of(work, phone)
    note = inbox.LeaveForStaff(
        kind=kind,
        urgent=kind == "urgent",
        text=without_cards(text.replace("\x00", "")[:2000]),
        name=owner.name if owner else coming[0].name if coming else None,
        phone=phone,
        booking_id=coming[0].id if coming else None,
    )
    inbox.add_item(work, note, "caller")


def _stop(phone: str, wish: Stop | None, scene: Scene) -> Reply:
    opt_out(scene.tools.work, phone, wish)
    return _say(scene, "text.opted_out", _OPTED_OUT)


def _ask(phone: str, scene: Scene) -> Reply:
    customers.line_for_update(scene.tools.work, phone).stop_asked_at = scene.tools.work.now
    return _say(scene, "text.ask_about_stopping", _ASKED)


def _go_on(phone: str, scene: Scene) -> Reply:
    notifying.resume_texts(scene.tools.work, phone)
    return _say(scene, "text.texts_go_on", Asked.ANYTHING_ELSE)


def _say(scene: Scene, key: str, asked: Asked) -> Reply:
    """The dialogue lets go of its question, so that no later yes can be taken for an answer to it."""
    scene.drop_task()
    scene.state.paused, scene.state.menu, scene.state.last_reply = None, {}, None
    scene.say(key, business=scene.business.name)
    return Reply(phrases=scene.phrases, asked=asked)


def _last_asked(work: UnitOfWork, phone: str) -> str | None:
    latest = (
        select(TurnRecord.reply)
        .join(Conversation, col(Conversation.id) == TurnRecord.conversation_id)
        .where(Conversation.channel == "sms", Conversation.phone == phone, TurnRecord.number == Conversation.revision)
    )
    reply = work.session.exec(latest.order_by(col(Conversation.updated_at).desc()).limit(1)).first()
    return reply["asked"] if reply else None
