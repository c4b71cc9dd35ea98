"""A request to stop texting that is not one of the carrier's keywords, so that only we can honour it."""

from collections.abc import Callable
from functools import partial

from sqlmodel import col, select

from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.language.en import text_replies
from receptionist.language.meaning import Asked
from receptionist.store import people
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Conversation, PhoneLine, TurnRecord
from receptionist.tools import inbox, notifying
from receptionist.tools.card_numbers import without_cards

_OPTED_OUT, _ASKED = Asked.OPTED_OUT, Asked.STOP_TEXTS


def respond(work: UnitOfWork, phone: str, words: str, agrees: bool | None) -> Callable[[Scene], Reply] | None:
    """None unless the words ask us to stop, or answer our question whether to."""
    line, wish = work.session.get(PhoneLine, phone), text_replies.wish_to_stop(words)
    was_asked = line is not None and line.stop_asked_at is not None
    is_an_answer = was_asked and agrees is not None and _last_asked(work, phone) == _ASKED
    if wish == "plain" or (wish and was_asked) or (is_an_answer and agrees):
        return partial(_stop, phone, words)
    if wish:
        return partial(_ask, phone)
    return partial(_go_on, phone) if is_an_answer else None


def opt_out(work: UnitOfWork, phone: str, words: str) -> None:
    notifying.record_opt_out(work, phone)
    if text_replies.is_also_about_a_visit(words):
        tell_staff(
            work, phone, f"Asked us to stop texting, so the rest was not acted on. They wrote: {words}", "message"
        )


def is_nothing_but_stop(words: str) -> bool:
    return bool(text_replies.wish_to_stop(words)) and not text_replies.is_also_about_a_visit(words)


def was_our_last_word(work: UnitOfWork, phone: str) -> bool:
    return _last_asked(work, phone) == _OPTED_OUT


def tell_staff(work: UnitOfWork, phone: str, text: str, kind: inbox.Kind = "opt_out") -> None:
    """Of a text that could not be answered."""
    coming, owner = people.coming_bookings(work, phone), people.owner_of(work, phone)
    note = inbox.LeaveForStaff(
        kind=kind,
        urgent=kind == "urgent",
        text=without_cards(text.replace("\x00", "")[:2000]),
        name=owner.name if owner else coming[0].name if coming else None,
        phone=phone,
        booking_id=coming[0].id if coming else None,
    )
    inbox.add_item(work, note, "caller")


def _stop(phone: str, words: str, scene: Scene) -> Reply:
    opt_out(scene.tools.work, phone, words)
    return _say(scene, text_replies.OPTED_OUT, _OPTED_OUT)


def _ask(phone: str, scene: Scene) -> Reply:
    people.line_for_update(scene.tools.work, phone).stop_asked_at = scene.tools.work.now
    return _say(scene, text_replies.ASK_ABOUT_STOPPING, _ASKED)


def _go_on(phone: str, scene: Scene) -> Reply:
    notifying.resume_texts(scene.tools.work, phone)
    return _say(scene, text_replies.TEXTS_GO_ON, Asked.ANYTHING_ELSE)


def _say(scene: Scene, words: str, asked: Asked) -> Reply:
    """The dialogue lets go of its question, so that no later yes can be taken for an answer to it."""
    scene.drop_task()
    scene.state.paused, scene.state.menu, scene.state.last_reply = None, {}, None
    scene.say("owner_text", text=words.format(business=scene.business.name))
    return Reply(phrases=scene.phrases, asked=asked)


def _last_asked(work: UnitOfWork, phone: str) -> str | None:
    latest = (
        select(TurnRecord.reply)
        .join(Conversation, col(Conversation.id) == TurnRecord.conversation_id)
        .where(Conversation.channel == "sms", Conversation.phone == phone, TurnRecord.number == Conversation.revision)
    )
    reply = work.session.exec(latest.order_by(col(Conversation.updated_at).desc()).limit(1)).first()
    return reply["asked"] if reply else None
